interface:
  display_name: "chosen (from-entry)"
