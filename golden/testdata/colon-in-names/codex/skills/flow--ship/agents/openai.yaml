interface:
  display_name: "flow:ship (colon-in-names)"
