interface:
  display_name: "workflows:compound (compound-starter)"
policy:
  allow_implicit_invocation: false
