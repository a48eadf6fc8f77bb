package codex

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/rewrite"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

const (
	marketplaceFile = ".agents/plugins/marketplace.json"
	manifestFile    = ".codex-plugin/plugin.json"

	// peerFolder starts the path of another plugin's item. Codex keeps a marketplace's
	// plugins side by side, each in a folder that is named after its version.
	peerFolder = "CECONV_PEERS"
)

// A packer makes a Codex marketplace. Each plugin's folder is the root that a loose
// install would have, and its hooks go in a companion beside it.
type packer struct{ Target }

// packedName returns a name that Codex accepts for a plugin or a marketplace.
func packedName(name string) string { return rewrite.Plain(name, 64, convert.IsWord) }

// packedDialect differs from the loose one in its names. Codex itself puts a plugin's
// name before its skills. An agent is only a role, which a task's name selects.
func packedDialect(p *model.Plugin) *emit.Dialect {
	d, prefix := codex, packedName(p.Name)+":"
	d.Legal = func(kind model.Kind, name string) string {
		switch kind {
		case model.KindAgent:
			return strings.ReplaceAll(rewrite.Plain(strings.ToLower(name), 100, convert.IsWord), "-", "_")
		case model.KindServer:
			return legal(kind, name)
		}
		own, ok := strings.CutPrefix(name, p.Name+":")
		if !ok {
			own = strings.TrimPrefix(name, prefix)
		}
		return prefix + legal(kind, own)
	}
	d.Path = func(kind model.Kind, stem string) string {
		return itemPath(kind, strings.TrimPrefix(stem, filename.Stem(prefix)))
	}
	d.AgentKey, d.AgentNote = "task_name", roleNote
	return &d
}

// Items implements [emit.Target]. The paths are those by which other plugins reach the items.
func (packer) Items(p *model.Plugin, o emit.Options) []emit.Item {
	items := rewrite.Items(packedDialect(p), p, o)
	for i, item := range items {
		items[i].Path = path.Join(peerFolder, packedName(p.Name), "*", item.Path)
	}
	return items
}

// Emit implements [emit.Target].
func (packer) Emit(p *model.Plugin, o emit.Options) *emit.Bundle {
	b := emitAs(packedDialect(p), p, o)
	b.Diagnostics = slices.DeleteFunc(b.Diagnostics, func(d model.Diagnostic) bool {
		return d.Rule == "name-changed" && strings.HasPrefix(d.What, string(model.KindAgent)) // every role's name is
	})
	agentsToRoles(p, b)
	return b
}

// A manifest has all four keys for parts, since Codex would otherwise look for Claude Code's files.
type manifest struct {
	Name        string `json:"name"`
	Version     string `json:"version,omitempty"`
	Description string `json:"description,omitempty"`

	Skills   string                     `json:"skills"`
	Commands []string                   `json:"commands"`
	Hooks    hookFile                   `json:"hooks"`
	Servers  map[string]json.RawMessage `json:"mcpServers"`
}

type hookFile struct {
	Events map[string][]json.RawMessage `json:"hooks"`
}

// A native is one Codex plugin, with its paths from its own folder.
type native struct {
	manifest
	files []emit.File
}

func newNative(name string) *native {
	return &native{manifest: manifest{
		Name: name, Skills: "./skills", Commands: []string{}, Hooks: hookFile{map[string][]json.RawMessage{}}, Servers: map[string]json.RawMessage{},
	}}
}

// An assembly is the making of one marketplace.
type assembly struct {
	emit.Release
	*emit.Package
	market  string
	taken   map[string]bool // the plugins' names
	entries []any
}

// Assemble implements [emit.Packer].
func (packer) Assemble(r emit.Release) *emit.Package {
	a := &assembly{Release: r, Package: &emit.Package{}, market: packedName(r.Name), taken: map[string]bool{}, entries: []any{}}
	a.Install = []string{shell.Join("codex", "plugin", "marketplace", "add", r.URL)}
	for _, p := range r.Plugins {
		a.taken[filename.Fold(packedName(p.Name))] = true
	}
	for _, p := range r.Plugins {
		a.plugin(p)
	}
	if len(a.Reviewed) > 0 {
		a.Install = append(a.Install, "# Then start Codex and review the hooks with /hooks. Until you do, no guard or limit holds.")
	}
	list := map[string]any{"name": a.market, "plugins": a.entries}
	a.Files = append(a.Files, emit.File{Path: marketplaceFile, Content: string(jsontext.File(list))})
	return a.Package
}

func (a *assembly) plugin(p emit.Packed) {
	name := packedName(p.Name)
	main := newNative(name)
	main.Description = p.Description
	main.Version = rewrite.Plain(cmp.Or(p.Version, "local"), 64, func(r rune) bool { return convert.IsWord(r) || r == '.' || r == '+' })
	if !needsCompanion(p) {
		withoutHooks(p)
		a.fillMain(p, main, nil)
		a.add(main)
		return
	}
	// It has neither the version nor the author's description, since a change of either would void the review.
	companion := newNative(name)
	companion.Description = "The hooks of " + name + "."
	if len(p.Bundle.Items) == 0 { // it is nothing but hooks, and a first plugin would be empty
		fillCompanion(p, companion, nil)
	} else {
		for companion.Name += "-hooks"; a.taken[filename.Fold(companion.Name)]; {
			companion.Name += "-2"
		}
		a.taken[filename.Fold(companion.Name)] = true
		main.Description = strings.TrimSpace(p.Description + " Its guards and limits need the plugin " + companion.Name + ".")
		a.fillMain(p, main, companion)
		fillCompanion(p, companion, main)
		a.add(main)
	}
	dir := a.add(companion)
	a.Reviewed, a.Runtimes = append(a.Reviewed, dir), append(a.Runtimes, emit.Runtime{Dir: dir + "/" + hookdata.RuntimeDir, Whole: p.CallsCeconv})
}

// withoutHooks makes a bundle's reports true of a package that does not carry its hook for inline commands.
func withoutHooks(p emit.Packed) {
	b := p.Bundle
	b.Effects = slices.DeleteFunc(b.Effects, func(e emit.Effect) bool { return e.Kind == "hook" })
	for i, d := range b.Diagnostics {
		if d.Rule == textInline.Rule {
			d.Rule, d.Why, d.Fix = packageInline.Rule, packageInline.Why, packageInline.Fix
			d.What = strconv.Quote(d.Subject) + " has inline commands, which the model runs"
			b.Diagnostics[i] = d
		}
	}
}

// add lists a plugin in the marketplace, and returns its folder.
func (a *assembly) add(n *native) string {
	dir := a.Dir + "/" + filename.Stem(n.Name)
	for _, f := range append(n.files, emit.File{Path: manifestFile, Content: string(jsontext.File(n.manifest))}) {
		f.Path = dir + "/" + f.Path
		a.Files = append(a.Files, f)
	}
	a.entries = append(a.entries, map[string]any{"name": n.Name, "source": map[string]string{"source": "local", "path": "./" + dir}})
	a.Install = append(a.Install, "codex plugin add "+n.Name+"@"+a.market)
	return dir
}

// fillMain gives the main plugin its skills, roles and servers, and the plugin's own files if those use them.
func (a *assembly) fillMain(p emit.Packed, main, companion *native) {
	own, usesRoot := layout.Plugin(p.Name)+"/", false
	for _, e := range p.Bundle.Entries {
		switch {
		case e.File == configFile && e.Key[0] == "mcp_servers":
			main.Servers[e.Key[1]] = packedServer(e.Value, a.market, main.Name)
			usesRoot = usesRoot || strings.Contains(string(e.Value), own)
		case e.File != hooksFile:
			setting := strings.Join(e.Key, ".")
			p.Bundle.Diagnostics = append(p.Bundle.Diagnostics, model.Diagnostic{
				Rule: "package-setting", Severity: model.Warning, Pos: p.At, Subject: setting,
				What: "the setting " + setting + " of " + e.File + " is not carried",
				Why:  "A Codex plugin cannot change the user's config.", Fix: "Tell users who need it to run ceconv install instead.",
			})
		}
	}
	notes := newNotes(p, main.Name, a.market, companion)
	usesRoot = usesRoot || notes.programs != ""
	for _, f := range p.Bundle.Files {
		if !strings.HasPrefix(f.Path, own) {
			usesRoot = usesRoot || f.FS == nil && strings.Contains(f.Content, own)
			main.files = append(main.files, notes.add(f))
		}
	}
	for _, f := range p.Bundle.Files {
		name, inRoot := strings.CutPrefix(f.Path, layout.Files(p.Name)+"/")
		if usesRoot && strings.HasPrefix(f.Path, own+"root/") || inRoot && convert.IsLicence(name) {
			main.files = append(main.files, f)
		}
	}
}
