interface:
  display_name: "fix (loose-frontmatter)"
