interface:
  display_name: "dated (loose-frontmatter)"
