interface:
  display_name: "close-month (long-description)"
