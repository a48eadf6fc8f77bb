interface:
  display_name: "sorting (listed)"
