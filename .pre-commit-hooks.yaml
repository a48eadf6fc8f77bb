- id: ceconv-validate
  name: Validate Claude Code plugins
  description: Finds the faults in a plugin or marketplace that Claude Code does not report.
  entry: ceconv validate
  args: [.]
  language: golang
  # One deleted file can break a link in another, so the whole plugin is checked.
  pass_filenames: false
  always_run: true
