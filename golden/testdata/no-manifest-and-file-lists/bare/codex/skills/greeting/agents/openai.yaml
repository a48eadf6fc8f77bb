interface:
  display_name: "greeting (bare)"
