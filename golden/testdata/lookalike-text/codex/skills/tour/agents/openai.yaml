interface:
  display_name: "tour (lookalike-text)"
