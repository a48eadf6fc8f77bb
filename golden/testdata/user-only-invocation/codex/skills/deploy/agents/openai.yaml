interface:
  display_name: "deploy (user-only-invocation)"
policy:
  allow_implicit_invocation: false
