interface:
  display_name: "setup-project (compound-starter)"
policy:
  allow_implicit_invocation: false
