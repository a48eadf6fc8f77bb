interface:
  display_name: "hello (bare)"
