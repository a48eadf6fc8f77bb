interface:
  display_name: "flow:plan (colon-in-names)"
