interface:
  display_name: "changelog (command-and-skill-same-name)"
