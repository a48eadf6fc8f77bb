interface:
  display_name: "changelog-command (command-and-skill-same-name)"
