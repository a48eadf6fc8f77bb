interface:
  display_name: "bare (loose-frontmatter)"
