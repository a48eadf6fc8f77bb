package parser

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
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
	dir := cmp.Or(l.opts.Dir, ".claude")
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
	for _, j := range jobs {
		j.scope, j.home = l.opts.Scope, dir
	}
	return jobs
}

// readLooseSettings reads the hooks and servers of a .claude folder. Their files
// hold private values too, so they are not among the plugin's Files.
func (r *reader) readLooseSettings() {
	p := r.plugin
	settings := r.optionalJSON(join(p.Dir, "settings.json"))
	if events := settings.get("hooks"); events.value != nil {
		p.Hooks = append(p.Hooks, r.hooks(events)...)
	}
	if n := settings.get("permissions"); len(n.members()) > 0 {
		r.extra("setting", n.key, n.at)
	}
	if n := r.optionalJSON(join(p.Dir, "settings.local.json")).get("hooks"); len(n.members()) > 0 {
		r.extra("personal setting", n.key, n.at)
	}
	if servers := settings.get("mcpServers"); servers.value != nil {
		r.addServers(servers)
	}
	if r.scope == UserScope {
		r.readUserServers()
	} else if doc := r.optionalJSON(join(path.Dir(p.Dir), serversFile)); doc.value != nil {
		r.addServers(unwrapServers(doc))
	}
}

func (r *reader) optionalJSON(name string) (doc node) {
	if !r.exists(name) {
		return doc
	}
	file, err := r.open(name)
	if err == nil {
		doc, err = r.readJSON(name, file, &r.findings)
	}
	r.addError(err)
	return doc
}

// readUserServers takes one key of .claude.json. The file also holds the state
// of every project, and outgrows the limit on parsed files in ordinary use.
func (r *reader) readUserServers() {
	name := join(r.plugin.Dir, ".claude.json") // where CLAUDE_CONFIG_DIR puts it
	if !r.exists(name) {
		if name = join(path.Dir(r.plugin.Dir), ".claude.json"); !r.exists(name) {
			return
		}
	}
	file, err := r.open(name)
	if err != nil {
		r.addError(err)
		return
	}
	data, err := fs.ReadFile(r.fsys, file.Source)
	if err != nil {
		r.add(cannotRead(name, err))
		return
	}
	var state struct {
		MCPServers any `json:"mcpServers"`
	}
	at := model.Pos{File: name}
	if err := json.Unmarshal(data, &state); err != nil {
		r.add(badJSON.at(at, "the file is not valid JSON: %v", err))
	} else if state.MCPServers != nil {
		r.addServers(nodeOf("", state.MCPServers, at))
	}
}
