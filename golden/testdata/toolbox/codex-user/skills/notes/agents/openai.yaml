interface:
  display_name: "notes (toolbox)"
