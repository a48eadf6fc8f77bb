interface:
  display_name: "quick (agent-color-and-model)"
