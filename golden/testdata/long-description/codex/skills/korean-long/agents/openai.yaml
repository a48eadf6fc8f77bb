interface:
  display_name: "korean-long (long-description)"
