interface:
  display_name: "update-project (compound-starter)"
policy:
  allow_implicit_invocation: false
