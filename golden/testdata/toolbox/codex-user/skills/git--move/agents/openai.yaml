interface:
  display_name: "git:move (toolbox)"
