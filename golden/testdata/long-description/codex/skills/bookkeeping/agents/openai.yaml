interface:
  display_name: "bookkeeping (long-description)"
