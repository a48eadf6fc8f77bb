interface:
  display_name: "pick (listed)"
