interface:
  display_name: "lfg (compound-starter)"
policy:
  allow_implicit_invocation: false
