interface:
  display_name: "triage (commented-opencode-config)"
