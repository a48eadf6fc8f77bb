interface:
  display_name: "release (loose-frontmatter)"
