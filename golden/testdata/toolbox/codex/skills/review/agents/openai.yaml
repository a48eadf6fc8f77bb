interface:
  display_name: "review (toolbox)"
