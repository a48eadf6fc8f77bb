interface:
  display_name: "workflows:review (compound-starter)"
policy:
  allow_implicit_invocation: false
