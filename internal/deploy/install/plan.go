package install

import (
	"errors"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/deploy/needs"
	"github.com/ceconv/ceconv/internal/private"
	"github.com/ceconv/ceconv/model"
)

// A Request is what a run wants of a destination. Other plugins stay as they are.
type Request struct {
	Install []Install
	Remove  []string // plugins, by name

	// Runtime is the program that hooks are to run, if there is one to copy.
	Runtime Program

	// Private gives new config files and records mode 0600.
	Private bool
}

// An Install is a converted plugin, and where it came from.
type Install struct {
	Origin
	Bundle *emit.Bundle
	Needs  []needs.Need

	// Private lists the values that the bundle gets at run time, and Values holds
	// those that this run knows, by variable. The others stay as they are stored.
	Private []PrivateValue
	Values  map[string]string

	// Broken lists the source's files that fail to parse.
	Broken []string

	// Crippled is set if they hold what the bundle cannot show the lack of, such as
	// deny rules. All that is installed then stays.
	Crippled bool

	// Moved says that the recorded source is this one, under another name.
	Moved bool
}

// An Action is what a plan does to a file.
type Action string

// The actions.
const (
	Unchanged Action = "unchanged"
	Create    Action = "create"
	Update    Action = "update"
	Remove    Action = "remove"
	Keep      Action = "keep" // it is not as wanted, but the user edited it
)

// A Plan is what a request would change. Making one writes nothing.
type Plan struct {
	Plugins     []PluginPlan
	Files       []FileChange   // sorted by path; records are not among them
	Configs     []ConfigChange // those that change
	Diagnostics []model.Diagnostic

	// Backup is the folder that gets what Force replaces, or empty.
	Backup string

	// Runtime is nil unless a bundle needs it.
	Runtime *Runtime

	dest    *Destination
	request Request
	next    map[string]*Record // by plugin; nil for one that is removed
	made    map[string]bool    // see [Destination.made]
	tree    *tree
	records *tree           // the record files, which are written last
	evicted map[string]bool // paths that move to the backup
	sparing map[string]bool // plugins of which nothing is removed
	edits   []*config
	stores  []*private.Store // those that change
	drift   bool
}

// A PluginPlan sums up what happens to one plugin.
type PluginPlan struct {
	Name     string
	Previous *Record // nil if it is not installed
	Removed  bool
	Changed  bool // a file, an entry or the record is written or removed

	// NewEffects are those that Previous does not have.
	NewEffects []emit.Effect
}

// A FileChange is what happens to one file.
type FileChange struct {
	Plugin string `json:"plugin"`
	Path   string `json:"path"` // from the root, with slashes
	Action Action `json:"action"`
	Backup bool   `json:"backup,omitempty"` // what is there goes to [Plan.Backup]
}

// Blocked reports whether a diagnostic is an error, so that Apply refuses.
func (p *Plan) Blocked() bool { return p.refusal() != nil }

func (p *Plan) refusal() error {
	var errs []error
	for _, d := range p.Diagnostics {
		if d.Severity == model.Error {
			errs = append(errs, d)
		}
	}
	return errors.Join(errs...)
}

// Drift reports whether the destination differs from what is wanted. The
// runtime does not count: it is no part of what a team commits.
func (p *Plan) Drift() bool {
	return p.drift || p.Blocked() || slices.ContainsFunc(p.Plugins, func(pp PluginPlan) bool { return pp.Changed })
}

// Plan compares a request with the records and the disk. A clash is among the
// plan's diagnostics; the error is for what cannot be read.
func (d *Destination) Plan(request Request) (*Plan, error) {
	p := &Plan{
		dest: d, request: request, next: map[string]*Record{}, made: d.made(),
		tree: newTree(), records: newTree(), evicted: map[string]bool{}, sparing: map[string]bool{},
	}
	p.request.Install = slices.Clone(request.Install)
	for i := range p.request.Install {
		p.spareBroken(&p.request.Install[i])
	}
	for _, step := range []func() error{
		p.planPlugins, p.planTakeover, p.planFiles, p.planEntries, p.recordSpared, p.planPrivate, p.planRecords, p.planRuntime,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	p.protectSources()
	p.checkWritable()
	p.warnOfGlobalNames()
	p.sumUp()
	return p, nil
}

func (p *Plan) report(d model.Diagnostic) { p.Diagnostics = append(p.Diagnostics, d) }

func (p *Plan) planPlugins() error {
	d := p.dest
	for _, name := range p.request.Remove {
		if d.records[name] == nil {
			return notInstalled(name, d)
		}
		if _, twice := p.next[name]; !twice {
			p.next[name] = nil
			p.Plugins = append(p.Plugins, PluginPlan{Name: name, Previous: d.records[name], Removed: true})
		}
	}
	folders := map[string]string{}
	for name := range d.records {
		folders[filename.Fold(layout.Plugin(name))] = name
	}
	for _, in := range p.request.Install {
		folder := filename.Fold(layout.Plugin(in.Plugin))
		other, taken := folders[folder]
		if _, twice := p.next[in.Plugin]; twice || taken && other != in.Plugin {
			return sameName(in.Plugin, other)
		}
		folders[folder] = in.Plugin
		accepted := d.records[in.Plugin]
		if old := d.stored[in.Plugin]; old != nil && old.Source != in.Source && !in.Moved {
			p.report(otherSource(d, old, in.Source))
			accepted = nil // the same line runs another author's script
		}
		b, previous := in.Bundle, d.records[in.Plugin]
		p.next[in.Plugin] = &Record{Schema: schema, Origin: in.Origin, NeedsRuntime: b.NeedsRuntime, Items: b.Items, Effects: b.Effects, Needs: in.Needs, Private: in.Private}
		p.Plugins = append(p.Plugins, PluginPlan{Name: in.Plugin, Previous: previous, NewEffects: newEffects(accepted, b.Effects)})
	}
	return nil
}

func newEffects(previous *Record, effects []emit.Effect) []emit.Effect {
	known := map[emit.Effect]bool{}
	if previous != nil {
		for _, e := range previous.Effects {
			known[e] = true
			e.Detail = secret.MaskValue("", e.Detail) // the first release recorded secrets
			known[e] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(effects), func(e emit.Effect) bool { return known[e] })
}

// stays reports whether a plugin is installed and no part of the request.
func (p *Plan) stays(plugin string) bool {
	_, asked := p.next[plugin]
	return !asked
}

// planRecords completes the new records and plans their files.
func (p *Plan) planRecords() error {
	files := make([]*file, len(p.Plugins))
	for i, plugin := range p.Plugins {
		files[i] = p.records.file(layout.Record(plugin.Name))
	}
	return parallel.NewPool().Each(len(files), func(i int) error {
		f, name := files[i], p.Plugins[i].Name
		r, old := p.next[name], p.dest.stored[name]
		if r == nil {
			f.action = Remove
			return nil
		}
		for dir := range r.folders() {
			if p.tree.folders[dir].onDisk && !p.made[dir] && !p.isEvicted(dir) && !strings.HasPrefix(dir+"/", layout.Own+"/") {
				r.Found = append(r.Found, dir)
			}
		}
		slices.Sort(r.Found)
		r.Found = slices.Compact(r.Found)
		if old != nil && old.equals(r) {
			f.action = Unchanged
			return nil
		}
		text := string(jsontext.File(r))
		f.wants, f.action, f.mode = []*want{{File: emit.File{Content: text}}}, Update, p.newConfigMode()
		if old != nil && old.reads(text) {
			f.action = Unchanged
		}
		return nil
	})
}

func (p *Plan) sumUp() {
	changed := map[string]bool{}
	for _, f := range p.Files {
		changed[f.Plugin] = changed[f.Plugin] || f.Action != Unchanged && f.Action != Keep
		p.drift = p.drift || f.Action == Keep
		if f.Backup && p.Backup == "" {
			p.Backup = p.dest.newBackupFolder()
		}
	}
	for _, c := range p.edits {
		for plugin := range c.editors {
			changed[plugin] = changed[plugin] || c.action != Unchanged
		}
		if c.backup && p.Backup == "" {
			p.Backup = p.dest.newBackupFolder()
		}
	}
	for i, plugin := range p.Plugins {
		p.Plugins[i].Changed = changed[plugin.Name] || p.records.files[layout.Record(plugin.Name)].action != Unchanged
	}
	slices.SortStableFunc(p.Files, func(a, b FileChange) int { return strings.Compare(a.Path, b.Path) })
}
