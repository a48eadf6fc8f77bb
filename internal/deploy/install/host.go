package install

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/model"
)

// A host is what the writer knows of one host's root.
type host struct {
	folders []string            // where a record may own files, beside layout.Own
	tables  map[string][]string // where it may own entries, by config file

	config   string                // the file that names the user's servers
	declares map[string]model.Kind // the tables in it whose keys are names
	places   []place               // where the user's components are

	// skillRoots are scanned by the host too, from the project or the home.
	skillRoots []string
}

// A place is a folder of components, one in each file with that ending.
type place struct {
	kind        model.Kind
	folder, ext string
}

const (
	openCodeConfig = "opencode.json"
	codexConfig    = "config.toml"
	codexHooks     = "hooks.json"
	gitIgnore      = ".gitignore"
	skillFile      = "SKILL.md"
)

func hostNamed(name string) (host, bool) {
	switch name {
	case "opencode":
		return host{
			folders: []string{"agents", "commands", "skills", "plugins"},
			tables:  map[string][]string{openCodeConfig: {"mcp", "permission"}},
			config:  openCodeConfig,
			declares: map[string]model.Kind{
				"mcp": model.KindServer, "agent": model.KindAgent, "command": model.KindCommand,
			},
			places: []place{
				{model.KindAgent, "agents", ".md"}, {model.KindAgent, "agent", ".md"},
				{model.KindCommand, "commands", ".md"}, {model.KindCommand, "command", ".md"},
				{model.KindSkill, "skills", ""}, {model.KindSkill, "skill", ""},
			},
			skillRoots: []string{".claude/skills", ".agents/skills"},
		}, true
	case "codex":
		return host{
			folders:    []string{"agents", "skills"},
			tables:     map[string][]string{codexConfig: {"mcp_servers"}, codexHooks: {"hooks"}},
			config:     codexConfig,
			declares:   map[string]model.Kind{"mcp_servers": model.KindServer},
			places:     []place{{model.KindAgent, "agents", ".toml"}, {model.KindSkill, "skills", ""}},
			skillRoots: []string{".agents/skills"},
		}, true
	case "claude": // a vendored plugin keeps its own namespace
		return host{folders: []string{"skills"}, tables: map[string][]string{gitIgnore: nil}}, true
	}
	return host{}, false
}

// mayOwnFile reports whether a record may own the file at a path from the root.
func (h host) mayOwnFile(name string) bool {
	top, rest, ok := strings.Cut(name, "/")
	if !ok || !fs.ValidPath(name) || !filepath.IsLocal(name) || filepath.ToSlash(name) != name || strings.Contains(name, "\x00") {
		return false
	}
	folded := filename.Fold(name)
	if path.Base(folded) == tempName || strings.Contains(folded+"/", "/.git/") {
		return false
	}
	if top == layout.Own {
		return strings.Count(rest, "/") != 1 || path.Base(folded) != path.Base(layout.Record("_"))
	}
	return slices.Contains(h.folders, top) && rest[0] != '.' // skills/.system is Codex's
}

// mayOwnEntry reports whether a record may own the entry.
func (h host) mayOwnEntry(e OwnedEntry) bool {
	tables, ok := h.tables[e.File]
	if !ok || e.Append != (e.File == codexHooks) {
		return false
	}
	if e.File == gitIgnore {
		return len(e.Key) == 1
	}
	nested := e.File == openCodeConfig && len(e.Key) == 3 && e.Key[0] == "permission"
	return (len(e.Key) == 2 || nested) && slices.Contains(tables, e.Key[0])
}
