interface:
  display_name: "korean-fits (long-description)"
