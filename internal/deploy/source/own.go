package source

// IsOwn reports whether a plugin is part of the user's own Claude Code set-up.
func (p *Plugin) IsOwn() bool { return p.Origin.Scope != "" }

// IsLocal reports whether a plugin is a folder on disk. All that a fetched one
// holds is published, and so no secret of the user's.
func (p *Plugin) IsLocal() bool { return p.Commit == "" }
