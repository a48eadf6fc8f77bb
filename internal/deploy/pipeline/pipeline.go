// Package pipeline joins sources, targets and the writer: it plans a convert, an
// update or an uninstall for several hosts at once, and applies it. It prints
// nothing.
package pipeline

import (
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// A Run is the work of one command. Set its options, call one of Convert,
// Update and Uninstall, look at the result, then Apply it or not, and Close it.
type Run struct {
	Places   []Place // in the same order in every run, since each is locked
	Force    bool
	ReadOnly bool
	Version  string      // of ceconv
	Waiting  func(Place) // called when another run holds a place's lock

	Changes     []*Change
	Diagnostics []model.Diagnostic // those that concern no one place

	unlock []func()
}

// A Change is the plan for one place. Every file in its diagnostics is absolute.
type Change struct {
	Place
	*install.Plan

	Converted []Converted

	secrets []secret
}

// PlanOf returns the named plugin's part of the plan, which is zero if nothing
// is written for it.
func (c *Change) PlanOf(plugin string) install.PluginPlan {
	if i := slices.IndexFunc(c.Plugins, func(p install.PluginPlan) bool { return p.Name == plugin }); i >= 0 {
		return c.Plugins[i]
	}
	return install.PluginPlan{}
}

// Converted is one plugin's output.
type Converted struct {
	*source.Plugin
	Bundle *emit.Bundle
}

// Close lets other runs at the places.
func (r *Run) Close() {
	for _, unlock := range r.unlock {
		unlock()
	}
	r.unlock = nil
}

func (r *Run) open(p Place, sources []string) (*install.Dest, error) {
	d := p.destination()
	d.Force, d.ReadOnly, d.Sources = r.Force, r.ReadOnly, sources
	if r.Waiting != nil {
		d.Waiting = func() { r.Waiting(p) }
	}
	dest, err := install.Open(d)
	if err == nil {
		r.unlock = append(r.unlock, func() { dest.Close() })
	}
	return dest, err
}

// Convert plans to put the loaded plugins in every place.
func (r *Run) Convert(loaded *source.Loaded, choices Choices) error {
	r.Diagnostics = append(r.Diagnostics, loaded.Diagnostics...)
	if len(loaded.Plugins) == 0 && !slices.ContainsFunc(r.Diagnostics, func(d model.Diagnostic) bool { return d.Severity == model.Error }) {
		r.Diagnostics = append(r.Diagnostics, model.Diagnostic{
			Rule: "nothing-chosen", Severity: model.Error,
			What: "the marketplace holds no plugin of its own, so nothing was converted",
			Why:  "An entry in another repository is fetched only when it is named.",
			Fix:  "Name one with --plugin. ceconv list shows the entries.",
		})
	}
	jobs, err := r.choose(loaded.Plugins, choices)
	if err != nil || len(jobs) == 0 {
		return err
	}
	for _, place := range r.Places {
		if err := place.checkApart(jobs); err != nil {
			return err
		}
		dest, err := r.open(place, localFolders(jobs))
		if err != nil {
			return err
		}
		jobs := slices.Clone(jobs)
		for i, j := range jobs {
			if record := dest.Record(j.plugin.Name); record != nil && len(j.choices.Only) > 0 {
				if old, err := place.recipe(record); err == nil {
					jobs[i].choices = j.choices.addedTo(old.Choices)
				}
			}
		}
		if err := r.plan(place, dest, jobs); err != nil {
			return err
		}
	}
	return nil
}

func localFolders(jobs []job) []string {
	var dirs []string
	for _, j := range jobs {
		if from := j.plugin.Origin; from.Path != "" {
			dirs = append(dirs, filepath.Join(from.Path, from.Dir))
		}
	}
	return dirs
}

// checkApart refuses to copy a .claude folder into itself.
func (p Place) checkApart(jobs []job) error {
	for _, j := range jobs {
		if from := j.plugin.Origin; from.Scope != "" && filename.Real(from.Path) == filename.Real(p.Root) {
			return model.Diagnostic{
				Rule: "source-is-destination", Severity: model.Error, Pos: model.Pos{File: p.Root},
				What: "the source is also the destination",
				Why:  p.Host.Title + " would load everything in it twice.",
				Fix:  "Choose another host with --to, or another project with -o.",
			}
		}
	}
	return nil
}

// plan converts the jobs for one place and adds the change.
func (r *Run) plan(place Place, dest *install.Dest, jobs []job) error {
	var plugins []string
	for _, j := range jobs {
		plugins = append(plugins, j.plugin.Name)
	}
	names, err := dest.Names(plugins...)
	if err != nil {
		return err
	}
	change, request := &Change{Place: place}, install.Request{Version: r.Version}
	for i, bundle := range emitAll(place, jobs, names) {
		j := jobs[i]
		change.guardSecrets(j, bundle)
		bundle.Diagnostics = j.plugin.Tree.Located(bundle.Diagnostics)
		change.Converted = append(change.Converted, Converted{j.plugin, bundle})
		if len(bundle.Files)+len(bundle.Entries) == 0 && dest.Record(j.plugin.Name) == nil {
			continue // the target has said that there is nothing to carry
		}
		origin, err := place.origin(j)
		if err != nil {
			return err
		}
		request.Install = append(request.Install, install.Install{Origin: origin, Bundle: bundle})
	}
	request.Private = len(change.secrets) > 0
	if change.Plan, err = dest.Plan(request); err != nil {
		return err
	}
	r.Changes = append(r.Changes, change)
	r.Diagnostics = append(r.Diagnostics, change.checkPrefix()...)
	return nil
}

// emitAll gives out names one plugin at a time, then converts them all at once.
func emitAll(place Place, jobs []job, names *emit.Names) []*emit.Bundle {
	options := func(c Choices) emit.Options {
		o := emit.Options{Names: names, Prefix: c.Prefix, Only: c.Only, Models: c.Models, Settings: c.Settings}
		if place.Project == "" {
			o.UserRoot = place.Root
		}
		return o
	}
	for _, j := range jobs {
		names.Add(place.Host.Target(j.choices).Items(j.plugin.Plugin, options(j.choices))...)
	}
	bundles := make([]*emit.Bundle, len(jobs))
	parallel.Each(len(jobs), func(i int) {
		j := jobs[i]
		bundles[i] = place.Host.Target(j.choices).Emit(j.plugin.Plugin, options(j.choices))
	})
	return bundles
}

// All returns every diagnostic of the run.
func (r *Run) All() []model.Diagnostic {
	lists := [][]model.Diagnostic{r.Diagnostics}
	for _, c := range r.Changes {
		lists = append(lists, c.lists()...)
	}
	return slices.Concat(lists...)
}

// All returns the diagnostics of the plugins and of the plan.
func (c *Change) All() []model.Diagnostic { return slices.Concat(c.lists()...) }

func (c *Change) lists() [][]model.Diagnostic {
	var lists [][]model.Diagnostic
	for _, p := range c.Converted {
		lists = append(lists, p.Bundle.Diagnostics)
	}
	return append(lists, c.Diagnostics)
}

// Blocked reports whether any place refuses its plan. None is then applied.
func (r *Run) Blocked() bool {
	return slices.ContainsFunc(r.Changes, func(c *Change) bool { return c.Blocked() })
}

// Drift reports whether applying the run would change anything.
func (r *Run) Drift() bool {
	return slices.ContainsFunc(r.Changes, func(c *Change) bool { return c.Drift() })
}

// Apply writes every change.
func (r *Run) Apply() error {
	for _, c := range r.Changes {
		if err := c.Apply(); err != nil {
			return err
		}
	}
	return nil
}

func (p Place) recordPos(plugin string) model.Pos {
	return model.Pos{File: filepath.Join(p.Root, layout.Record(plugin))}
}
