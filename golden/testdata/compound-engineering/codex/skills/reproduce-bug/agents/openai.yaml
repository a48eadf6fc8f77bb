interface:
  display_name: "reproduce-bug (compound-starter)"
policy:
  allow_implicit_invocation: false
