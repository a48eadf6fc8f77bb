interface:
    display_name: Publish
policy:
    allow_implicit_invocation: false
