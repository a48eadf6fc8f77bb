interface:
  display_name: "workflows:work (compound-starter)"
policy:
  allow_implicit_invocation: false
