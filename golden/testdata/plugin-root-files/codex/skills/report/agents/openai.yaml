interface:
  display_name: "report (plugin-root-files)"
