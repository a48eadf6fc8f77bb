package parser

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync/atomic"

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
		return overLimit.at(r.pos("."), "the plugin's frontmatter, hooks and servers expand past the limit of 500,000 values")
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
