package parser

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// isLooseFolder reports whether a name in a .claude folder holds components or
// their scripts. The rest is history, credentials and other private state.
func isLooseFolder(name string) bool {
	return slices.Contains([]string{"agents", "commands", "skills", "hooks", "scripts", "output-styles", "workflows"}, name)
}

// isPrivate reports whether a link leads to Claude Code's own state.
func (r *reader) isPrivate(target string) bool {
	if rel, inside := within(r.home, target); inside {
		top, _, _ := strings.Cut(rel, "/")
		return !isLooseFolder(top) && top != "plugins"
	}
	return path.Base(target) == ".claude.json"
}

// planLoose returns a reader for a .claude folder, and one for each whole plugin
// among its skills.
func (l *loader) planLoose() []*reader {
	dir := cmp.Or(l.opts.Dir, dotClaude)
	loose := l.newReader(dir, nil)
	loose.plugin.Loose = true
	loose.folder = cmp.Or(l.opts.Name, string(l.opts.Scope))
	jobs := []*reader{loose}
	if skills, info, err := l.resolve(".", join(dir, "skills")); err == nil && info.IsDir() {
		items, _ := l.list(skills) // the walk reports a failure
		for _, it := range items {
			if it.err == nil && l.exists(join(it.source, manifestFile)) {
				whole := join(dir, "skills/"+it.name)
				loose.others = append(loose.others, whole)
				jobs = append(jobs, l.newReader(whole, nil))
			}
		}
	}
	l.settings = l.loadSettings(dir)
	loose.diagnostics, l.diagnostics = l.diagnostics, nil // they stay when plugins are chosen by name
	for _, j := range jobs {
		j.scope, j.home, j.settings, j.opts = l.opts.Scope, dir, l.settings, &l.opts
	}
	return jobs
}

// readLooseSettings reads the hooks and servers of a .claude folder.
func (r *reader) readLooseSettings() {
	p, s := r.plugin, r.settings
	if events := s.own.get("hooks"); events.value != nil {
		p.Hooks = append(p.Hooks, r.hooks(events)...)
	}
	shared := s.userServers
	if r.scope != UserScope {
		shared = unwrapServers(r.optionalJSON(join(path.Dir(p.Dir), serversFile), &r.findings))
	}
	for _, servers := range []node{s.own.get("mcpServers"), shared} {
		if servers.value != nil {
			r.addServers(servers)
		}
	}
}
