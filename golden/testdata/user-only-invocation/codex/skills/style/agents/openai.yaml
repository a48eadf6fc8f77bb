interface:
  display_name: "style (user-only-invocation)"
