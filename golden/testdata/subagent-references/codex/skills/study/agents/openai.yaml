interface:
  display_name: "study (crew)"
