interface:
  display_name: "workflows:brainstorm (compound-starter)"
policy:
  allow_implicit_invocation: false
