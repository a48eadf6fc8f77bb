interface:
  display_name: "research (toolbox)"
