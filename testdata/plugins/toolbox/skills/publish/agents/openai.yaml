interface:
  display_name: Publish
