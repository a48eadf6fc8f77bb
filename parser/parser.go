// Package parser reads Claude Code plugins into the model.
//
// [Load] takes a plugin, a marketplace or a .claude folder. It reads what Claude
// Code reads, in the same way. Where Claude Code would drop something whose
// meaning is plain, it recovers that and says so. One bad file costs its
// component, and one bad plugin does not cost the marketplace. Nothing in the
// source is ever run.
package parser

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/model"
)

// Options say what to read. The zero value reads every plugin in the source.
type Options struct {
	// Name is the name of the source's own folder. It names a plugin that has
	// neither a manifest nor a marketplace entry.
	Name string

	// Root is the source's absolute path, if it is on disk. Without it, every
	// symbolic link to an absolute path counts as leaving the source.
	Root string

	// Dir is the folder of the one plugin to read. If the source is a
	// marketplace, the plugin's entry applies, and its links may reach the
	// whole marketplace.
	Dir string

	// Plugins limits a marketplace to the plugins with these names. A remote
	// entry may be named, but only its caller can fetch it: see Entry.
	// A list that is empty but not nil reads the marketplace's entries alone.
	Plugins []string

	// Entry is the marketplace entry from which the source was fetched. The
	// source is then one plugin, to which the entry's fields apply.
	Entry *model.Entry

	// Scope, if set, reads Dir (".claude" by default) as Claude Code's own
	// folder. The source is then the project or home folder that holds it.
	// What Claude Code's settings switch off is left out, with a note.
	Scope Scope

	// Machine adds the settings from outside the source, when Scope is set.
	Machine Machine

	// Ignored, if not nil, reports whether git ignores a file or a folder of the
	// source. What a project keeps in such a file is personal.
	Ignored func(name string) bool

	// Skip names the folders, at any depth, in which hosts keep converted
	// output. They are no part of a plugin unless its manifest names a path in
	// one. Nil means ".opencode", ".codex" and ".pi".
	Skip []string
}

// A Scope says whose .claude folder is read.
type Scope string

// The scopes.
const (
	ProjectScope Scope = "project" // with the servers in .mcp.json
	UserScope    Scope = "user"    // with the servers in .claude.json
)

// Load reads the plugins in fsys, which must be safe for concurrent use.
// Symbolic links are followed if fsys implements [fs.ReadLinkFS].
//
// Faults that leave something to use are in the result's Diagnostics. The error
// is a [model.Diagnostic]: there is no plugin, a wanted one is unknown, or the
// only one cannot be read or exceeds a limit.
func Load(fsys fs.FS, opts Options) (*model.Source, error) {
	l := newLoader(fsys, opts)
	src, err := l.load()
	if err == nil && opts.Scope == ProjectScope && l.hasPersonalSwitch() {
		err = addShared(src, l.settings, fsys, opts)
	}
	return src, err
}

func newLoader(fsys fs.FS, opts Options) *loader {
	if opts.Dir != "" {
		opts.Dir = path.Clean(opts.Dir)
	}
	if opts.Skip == nil {
		opts.Skip = []string{".opencode", ".codex", ".pi"}
	}
	return &loader{source: &source{fsys: fsys, root: opts.Root}, opts: opts}
}

func (l *loader) load() (*model.Source, error) {
	jobs, err := l.plan()
	if err != nil {
		return nil, err
	}
	if jobs, err = l.choose(jobs); err != nil {
		return nil, err
	}
	parallel.Each(len(jobs), func(i int) { jobs[i].err = jobs[i].load() })

	src := &model.Source{Marketplace: l.market}
	for _, j := range jobs {
		var failure model.Diagnostic
		switch {
		case j.err == nil:
			src.Plugins = append(src.Plugins, j.plugin)
			l.diagnostics = append(l.diagnostics, j.diagnostics...)
		case len(jobs) > 1 && errors.As(j.err, &failure):
			l.add(failure)
		default:
			return nil, j.err
		}
	}
	src.Diagnostics = l.sorted()
	return src, nil
}

// A loader decides which plugins a source holds.
type loader struct {
	*source
	findings
	opts   Options
	market *model.Marketplace

	settings *settings // of a .claude folder
	shared   bool      // only the settings that a team commits apply
}

// plan returns a reader for each plugin that the options cover.
func (l *loader) plan() ([]*reader, error) {
	dir := cmp.Or(l.opts.Dir, ".")
	switch {
	case l.opts.Scope != "":
		return l.planLoose(), nil
	case l.opts.Entry != nil:
		return []*reader{l.newReader(dir, entryOf(l.opts.Entry))}, nil
	case !l.exists(marketplaceFile):
		return []*reader{l.newReader(dir, nil)}, nil
	}
	entries, err := l.readMarketplace()
	if l.opts.Dir != "" {
		l.diagnostics = nil // the rest of the marketplace was not asked for
		entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.Dir != dir })
	} else if err != nil {
		var failure model.Diagnostic
		if !l.exists(manifestFile) || !errors.As(err, &failure) {
			return nil, err
		}
		l.add(failure)
	}
	var jobs []*reader
	for _, e := range entries {
		jobs = append(jobs, l.newReader(e.Dir, e))
	}
	listed := slices.ContainsFunc(entries, func(e *entry) bool { return e.Dir == dir })
	if !listed && (l.opts.Dir != "" || l.exists(manifestFile)) {
		own := l.newReader(dir, nil)
		for _, e := range entries {
			own.others = append(own.others, e.Dir)
		}
		jobs = append(jobs, own)
	}
	return jobs, nil
}

// choose keeps the plugins that are wanted by name.
func (l *loader) choose(jobs []*reader) ([]*reader, error) {
	if l.opts.Plugins == nil {
		return jobs, nil
	}
	var names []string
	if l.market != nil && l.opts.Dir == "" {
		for _, e := range l.market.Entries {
			names = append(names, e.Name)
		}
	}
	var chosen []*reader
	for _, want := range l.opts.Plugins {
		i := slices.IndexFunc(jobs, func(j *reader) bool { return j.entry != nil && j.entry.Name == want })
		if i < 0 && !slices.Contains(names, want) {
			if i = slices.IndexFunc(jobs, func(j *reader) bool { return j.ownName() == want }); i < 0 {
				return nil, unknownPlugin(want, names, jobs)
			}
		}
		if i >= 0 && !slices.Contains(chosen, jobs[i]) {
			chosen = append(chosen, jobs[i])
		}
	}
	// A fault in another plugin's entry is no reason to fail these.
	l.diagnostics = slices.DeleteFunc(l.diagnostics, func(d model.Diagnostic) bool {
		return !slices.Contains(l.opts.Plugins, d.Subject)
	})
	return chosen, nil
}

func unknownPlugin(want string, names []string, jobs []*reader) error {
	for _, j := range jobs {
		if j.entry == nil || len(names) == 0 {
			names = append(names, j.ownName())
		}
	}
	const shown = 12
	list := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return model.Diagnostic{
		Rule: "plugin-unknown", Severity: model.Error,
		What: fmt.Sprintf("the source has no plugin named %q%s", want, nearest.Hint(want, names)),
		Why:  "A plugin is chosen by its exact name in the marketplace or in its manifest.",
		Fix:  "Choose among: " + list + ".",
	}
}
