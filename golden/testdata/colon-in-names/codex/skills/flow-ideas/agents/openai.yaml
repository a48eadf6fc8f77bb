interface:
  display_name: "flow-ideas (colon-in-names)"
