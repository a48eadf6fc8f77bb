interface:
  display_name: "build (lookalike-text)"
