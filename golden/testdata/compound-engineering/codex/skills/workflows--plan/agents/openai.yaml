interface:
  display_name: "workflows:plan (compound-starter)"
policy:
  allow_implicit_invocation: false
