interface:
  display_name: "unnamed (loose-frontmatter)"
