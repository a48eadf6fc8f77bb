interface:
  display_name: "delegating (crew)"
