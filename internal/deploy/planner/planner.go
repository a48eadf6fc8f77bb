// Package planner decides what each place is to get. It turns plugins and the user's
// choices into jobs, converts them, and asks the writer for its plan. One set-up may
// lead to several jobs, in several places.
package planner

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// A Planner holds the surroundings that all plans share.
type Planner struct {
	Env     env.Env
	Hosts   []emit.Host
	Opener  *source.Opener
	Runtime install.Program

	// Locked, if not nil, is called before waiting for another run to finish with a place.
	Locked func(install.Place)
}

// Options say how a plan is made.
type Options struct {
	Force, ReadOnly bool

	// Accepted holds what the user has accepted of an earlier plan's Waiting.
	Accepted  []emit.Effect
	AcceptAll bool
}

// A Plan is what a run would change. It holds a lock on each place until Close.
type Plan struct {
	Steps       []*Step
	Diagnostics []model.Diagnostic // those that concern no one place
	Behind      []model.Extra      // the parts of a set-up that no host gets

	// Waiting lists what would newly run, be allowed or be fetched. MustAccept is set if
	// that could not be left out.
	Waiting    []emit.Effect
	MustAccept bool

	setups
	required []emit.Effect // what waits and cannot be left out

	c       *Planner
	options Options
	open    []*install.Destination
}

// A Step is a plan's part for one place.
type Step struct {
	install.Place
	Plan      *install.Plan
	Converted []Converted

	// ServersOff names, by plugin, the servers that stay for the team but are off for this user.
	ServersOff map[string][]string
}

// plan makes a plan with fill, and releases its locks if that fails.
func (c *Planner) plan(options Options, fill func(*Plan) error) (*Plan, error) {
	p := &Plan{c: c, options: options}
	if err := fill(p); err != nil {
		p.Close()
		return nil, err
	}
	if len(p.required) > 0 {
		p.Waiting, p.MustAccept = p.required, true
	}
	return p, nil
}

// Close lets other runs at the places.
func (p *Plan) Close() {
	for _, dest := range p.open {
		dest.Close()
	}
	p.open = nil
}

// Install plans to put plugins in every place.
func (c *Planner) Install(ctx context.Context, plugins []*source.Plugin, places []install.Place, choices Choices, options Options) (*Plan, error) {
	return c.plan(options, func(p *Plan) error {
		jobs, err := p.choose(plugins, choices)
		p.checkShared(choices.Models, places)
		for i := 0; i < len(places) && len(jobs) > 0 && err == nil; i++ {
			err = p.install(ctx, places[i], slices.Clone(jobs))
		}
		if err != nil {
			return err
		}
		if err := p.refreshScanned(ctx, places, jobs); err != nil {
			return err
		}
		return p.planPersonal(ctx)
	})
}

func (p *Plan) install(ctx context.Context, place install.Place, jobs []job) error {
	if err := checkApart(place, jobs); err != nil {
		return err
	}
	dest, err := p.openPlace(ctx, place, localFolders(jobs))
	if err != nil {
		return err
	}
	for i, j := range jobs {
		j.choices = p.c.For(place.Host, j.choices)
		if record := dest.Record(j.plugin.Name); record != nil {
			if old, err := recipeOf(place, record); err == nil && len(j.choices.Only) > 0 {
				j.choices = j.choices.addedTo(old.Choices, place.Host)
			} else if err == nil {
				p.reportDropped(place.Host, j, old.Choices)
			}
		}
		jobs[i] = j
	}
	return p.convert(ctx, place, dest, jobs)
}

func (p *Plan) openPlace(ctx context.Context, place install.Place, sources []string) (*install.Destination, error) {
	d := install.Options{
		Env: p.c.Env, Host: *place.Host, Root: place.Root, Project: place.Project,
		Force: p.options.Force, ReadOnly: p.options.ReadOnly, Sources: sources,
	}
	if user, err := install.UserPlace(p.c.Env, place.Host); err == nil && place.Project != "" { // with no home there is nothing to clash with
		d.UserRoot = user.Root
	}
	if locked := p.c.Locked; locked != nil {
		d.Waiting = func() { locked(place) }
	}
	dest, err := install.Open(ctx, d)
	if err == nil {
		p.open = append(p.open, dest)
	}
	return dest, err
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
func checkApart(place install.Place, jobs []job) error {
	for _, j := range jobs {
		if from := j.plugin.Origin; from.Scope != "" && filename.Same(from.Path, place.Root) {
			return model.Diagnostic{
				Rule: "source-is-destination", Severity: model.Error, Pos: model.Pos{File: place.Root},
				What: "the source is also the destination",
				Why:  place.Host.Title + " would load everything in it twice.",
				Fix:  "Choose another host with --to, or another project with -o.",
			}
		}
	}
	return nil
}

func isError(d model.Diagnostic) bool { return d.Severity == model.Error }
