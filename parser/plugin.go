package parser

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/internal/claude/spans"
	"github.com/ceconv/ceconv/model"
)

const (
	manifestFile = ".claude-plugin/plugin.json"
	hooksFile    = "hooks/hooks.json"
	serversFile  = ".mcp.json"
	skillFile    = "SKILL.md"
)

// A reader reads one plugin.
type reader struct {
	*source
	findings
	plugin *model.Plugin
	err    error

	folder string   // the name of the plugin's folder
	entry  *entry   // nil outside a marketplace
	others []string // folders within it that are plugins of their own
	skip   []string // the names of the hosts' folders
	named  []string // the paths in hidden folders that belong to it

	// These are set for all that a .claude folder holds.
	scope    Scope
	home     string // that folder
	settings *settings
	opts     *Options

	manifest node
	hidden   []string // the hidden folders that the walk met
	links    []string // the paths that are symbolic links
	found    []*found
	claimed  map[string]bool // the paths in found
	values   atomic.Int64    // parsed so far
}

func (l *loader) newReader(dir string, e *entry) *reader {
	r := &reader{source: l.source, entry: e, folder: path.Base(dir), skip: l.opts.Skip}
	if dir == "." {
		r.folder = cmp.Or(l.opts.Name, "plugin")
	}
	r.plugin = &model.Plugin{Dir: dir, At: model.Pos{File: dir}, FS: l.fsys}
	return r
}

// pos returns the place of one of the plugin's paths.
func (r *reader) pos(name string) model.Pos { return model.Pos{File: join(r.plugin.Dir, name)} }

// listed returns the value of key in the plugin's marketplace entry.
func (r *reader) listed(key string) node {
	if r.entry == nil {
		return node{}
	}
	return r.entry.node.get(key)
}

// declared returns the items under key in the manifest and in the entry. A
// path that is given again is left out.
func (r *reader) declared(key string) []node {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(r.manifest.get(key).items(), r.listed(key).items()), func(n node) bool {
		name := path.Clean(n.text())
		again := seen[name] && n.text() != ""
		seen[name] = n.text() != "" || seen[name]
		return again
	})
}

func (r *reader) load() error {
	dir, err := r.locate()
	if err != nil {
		return err
	}
	before := len(r.diagnostics)
	if err := r.readParts(dir); err != nil {
		return err
	}
	// What a plugin keeps in hidden folders is known only once it is read.
	if r.named = r.namedHidden(); r.named != nil {
		r.diagnostics = r.diagnostics[:before]
		if err := r.readParts(dir); err != nil {
			return err
		}
	}
	return r.finish()
}

// readParts reads the plugin, from the start, out of the folder whose real name is dir.
func (r *reader) readParts(dir string) error {
	p := r.plugin
	*p = model.Plugin{
		Dir: p.Dir, At: p.At, FS: p.FS, Loose: p.Loose,
		Agents: []*model.Agent{}, Commands: []*model.Prompt{}, Skills: []*model.Prompt{},
		Hooks: []*model.Hook{}, MCPServers: []*model.MCPServer{},
	}
	r.links, r.found, r.claimed = nil, nil, map[string]bool{}
	r.values.Store(0)
	if dir != "" {
		if err := r.walk(dir); err != nil {
			return err
		}
	}
	if err := r.readManifest(); err != nil {
		return err
	}
	r.findCommands()
	r.findAgents()
	r.findSkills()
	if len(r.found) > maxComponents {
		return r.tooManyComponents()
	}
	if err := r.readComponents(); err != nil {
		return err
	}
	if r.plugin.Loose {
		r.readLooseSettings()
		r.readSetup()
	} else {
		r.readHooks()
		r.readServers()
		r.readSettings()
	}
	if r.spent() {
		return overLimit.at(r.pos("."), "the plugin's headers, hooks and servers expand past the limit of 500,000 values")
	}
	r.findExtras()
	return nil
}

// finish checks the plugin as a whole, and finds the spans in what is switched on.
func (r *reader) finish() error {
	p := r.plugin
	count := len(r.found) + len(p.Hooks) + len(p.MCPServers)
	if count > maxComponents {
		return r.tooManyComponents()
	}
	if count+len(p.Extras)+len(p.Workflows)+len(r.diagnostics) == 0 && r.entry == nil && !p.Loose && r.manifest.value == nil {
		return r.notAPlugin()
	}
	if r.settings != nil {
		r.switchOff()
	}
	for _, w := range p.Workflows {
		r.extra("workflow", w.Name, w.At)
	}
	if !spans.Find(p) {
		return overLimit.at(r.pos("."), "the plugin's text has more than the limit of 200,000 references and placeholders")
	}
	if r.settings != nil {
		r.switchOffInline()
	}
	return nil
}

func (r *reader) tooManyComponents() error {
	return overLimit.at(r.pos("."), "the plugin has more than the limit of 5,000 components")
}

// locate returns the real name of the plugin's folder. It looks for a sign of a
// plugin first, so that a wrong folder, however large, is not walked.
func (r *reader) locate() (string, error) {
	dir, info, err := r.resolve(".", r.plugin.Dir)
	if errors.Is(err, fs.ErrNotExist) && r.plugin.Loose && r.scope == ProjectScope {
		return "", nil // a project may have a CLAUDE.md or servers, and no such folder
	}
	if err == nil && !info.IsDir() {
		err = errors.New("it is not a folder")
	} else if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("it does not exist")
	}
	switch {
	case err != nil && r.entry != nil:
		return "", noFolder.at(r.listed("source").at, "the folder %s of the plugin %q cannot be read: %v", r.plugin.Dir, r.entry.Name, err)
	case err != nil:
		return "", cannotRead(r.plugin.Dir, err)
	case r.entry != nil || r.plugin.Loose:
		return dir, nil
	}
	for _, sign := range []string{
		manifestFile, "agents", "commands", "skills", skillFile, hooksFile, serversFile,
		".lsp.json", "output-styles", "workflows", "monitors/monitors.json",
	} {
		if r.exists(join(dir, sign)) {
			return dir, nil
		}
	}
	return "", r.notAPlugin()
}

// notAPlugin points to a plugin near the folder, if there is one.
func (r *reader) notAPlugin() error {
	d := noPlugin.at(r.pos("."), "the folder %q holds no plugin", r.folder)
	if r.exists(join(r.plugin.Dir, "plugin.json")) {
		d.Fix = "Move plugin.json into a folder named .claude-plugin, and give the folder that holds that one."
		return d
	}
	for _, pattern := range []string{".claude", "*/.claude-plugin", "plugins/*/.claude-plugin"} {
		if sub, err := fs.Sub(r.fsys, r.plugin.Dir); err == nil {
			if names, _ := fs.Glob(sub, pattern); len(names) > 0 {
				d.Fix = "Give the folder itself, such as " + strings.TrimSuffix(names[0], "/.claude-plugin") + " within this one."
				break
			}
		}
	}
	return d
}

// ownName returns the plugin's name without loading it.
func (r *reader) ownName() string {
	name := r.pos(manifestFile).File
	var doc node
	if file, err := r.open(name); err == nil {
		doc, _ = r.readJSON(name, file, &findings{}) // loading reports any fault
	}
	return r.nameFrom(doc)
}

func (r *reader) nameFrom(manifest node) string {
	name := cmp.Or(strings.TrimSpace(manifest.get("name").text()), r.listed("name").text(), r.folder)
	return cmp.Or(strings.Join(strings.Fields(name), "-"), "plugin")
}

func (r *reader) readManifest() error {
	p := r.plugin
	if r.entry != nil {
		p.At, p.Entry = r.entry.At, &r.entry.Entry
	}
	if file := r.file(manifestFile); file != nil {
		doc, err := r.readJSON(r.pos(manifestFile).File, file, &r.findings)
		if err != nil {
			return err
		}
		if !doc.isObject() {
			return badJSON.at(doc.at, "the manifest is not a JSON object")
		}
		r.manifest, p.Manifest, p.At = doc, doc.fields(), doc.at
		r.checkManifest()
	}
	p.Name = r.nameFrom(r.manifest)
	p.Version = cmp.Or(header.Text(r.manifest.get("version").value), r.listed("version").text())
	p.Description = cmp.Or(r.manifest.get("description").text(), r.listed("description").text())
	return nil
}

// checkManifest reports what Claude Code refuses in a manifest, paths apart.
func (r *reader) checkManifest() {
	switch name := r.manifest.get("name"); {
	case strings.TrimSpace(name.text()) == "":
		r.add(refused(`Add a "name", such as "my-plugin".`).at(cmp.Or(name.at, r.manifest.at), "the manifest has no name"))
	case strings.Contains(name.text(), " "):
		r.add(refused("Join the words with hyphens.").at(name.at, "the plugin's name %q has a space", name.text()))
	}
	if r.listed("strict").value != false {
		return
	}
	for _, key := range []string{"commands", "agents", "skills", "hooks"} {
		if n := r.listed(key); n.value != nil {
			r.add(refused(`Remove "strict": false, or list the components in plugin.json alone.`).
				at(n.at, `the entry has "strict": false and lists %s, but the plugin has a manifest too`, key))
			return
		}
	}
}

// declaredPath checks a path that the manifest or the entry gives under key, and
// returns it from the plugin's folder if something is there.
func (r *reader) declaredPath(key string, n node) (string, bool) {
	written, ok := n.value.(string)
	if !ok || written == "" {
		r.add(refused("Give a path that starts with ./, or a list of them.").at(n.at, "a value under %q is not a path", key))
		return "", false
	}
	name := cleanPath(written)
	switch {
	case !fs.ValidPath(name):
		r.add(badPath.at(n.at, "the path %q under %q leaves the plugin", written, key))
		return "", false
	case r.file(name) == nil && len(r.under(name)) == 0:
		if !r.exists(r.pos(name).File) {
			r.add(badPath.at(n.at, "the path %q under %q does not exist", written, key))
		}
		return "", false
	case written != "." && !strings.HasPrefix(written, "./"):
		r.add(refused("Start the path with ./").at(n.at, "the path %q under %q does not start with ./", written, key))
	}
	return name, true
}

// cleanPath returns a path of a manifest as seen from the plugin's folder.
func cleanPath(written string) string {
	return path.Clean(strings.TrimPrefix(strings.ReplaceAll(written, `\`, "/"), "${CLAUDE_PLUGIN_ROOT}/"))
}

// documents returns the JSON under key: the default file, then each file or
// inline object that is declared. A file that is named twice is read once.
func (r *reader) documents(key, standard string, use func(doc node, inline bool)) {
	done := map[string]bool{}
	read := func(name string) {
		file := r.file(name)
		if file == nil || done[file.Source] || r.spent() {
			return
		}
		done[file.Source] = true
		if doc, err := r.readJSON(r.pos(name).File, file, &r.findings); err != nil {
			r.addError(err)
		} else {
			r.values.Add(countValues(doc.value))
			use(doc, false)
		}
	}
	read(standard)
	for _, n := range r.declared(key) {
		if n.isObject() {
			use(n, true)
		} else if isBundle(n.text()) {
			r.extra("MCP bundle", path.Base(n.text()), n.at)
		} else if name, ok := r.declaredPath(key, n); ok && r.file(name) == nil {
			r.add(refused("Name the JSON file.").at(n.at, "the path %q under %q is a folder", n.text(), key))
			read(join(name, path.Base(standard)))
		} else if ok {
			read(name)
		}
	}
}

func isBundle(name string) bool { return path.Ext(name) == ".mcpb" || path.Ext(name) == ".dxt" }
