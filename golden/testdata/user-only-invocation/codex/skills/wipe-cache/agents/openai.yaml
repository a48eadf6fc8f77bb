interface:
  display_name: "wipe-cache (user-only-invocation)"
policy:
  allow_implicit_invocation: false
