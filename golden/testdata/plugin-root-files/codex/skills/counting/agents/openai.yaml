interface:
  display_name: "counting (plugin-root-files)"
