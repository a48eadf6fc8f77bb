package planner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// eachPlace opens the places, and calls do for each that has any of the named
// plugins; no names means all. A name that no place has is an error.
func (p *Plan) eachPlace(ctx context.Context, places []install.Place, names, sources []string, do func(install.Place, *install.Destination, []*install.Record) error) error {
	var known, roots []string
	for _, place := range places {
		dest, err := p.openPlace(ctx, place, sources)
		if err != nil {
			return err
		}
		var records []*install.Record
		for _, record := range dest.Records() {
			known = append(known, record.Plugin)
			if len(names) == 0 || slices.Contains(names, record.Plugin) {
				records = append(records, record)
			}
		}
		roots = append(roots, place.Root)
		if len(records) > 0 {
			if err := do(place, dest, records); err != nil {
				return err
			}
		}
	}
	var errs []error
	for _, name := range names {
		if !slices.Contains(known, name) {
			errs = append(errs, model.Diagnostic{
				Rule: "not-installed", Severity: model.Error, Subject: name,
				What: fmt.Sprintf("%q is not installed%s", name, nearest.Hint(name, known)),
				Why:  "There is no record of it in " + strings.Join(roots, " or ") + ".",
				Fix:  "For a plugin in a project, add -o with the project's folder. ceconv status lists what is installed.",
			})
		}
	}
	return errors.Join(errs...)
}

// Visit is eachPlace for a caller that only reads, and so takes no lock.
func (c *Planner) Visit(ctx context.Context, places []install.Place, names []string, do func(install.Place, *install.Destination, []*install.Record) error) error {
	p := &Plan{c: c, options: Options{ReadOnly: true}}
	defer p.Close()
	return p.eachPlace(ctx, places, names, nil, do)
}

// Uninstall plans to remove the named plugins from every place that has them.
func (c *Planner) Uninstall(ctx context.Context, places []install.Place, names []string, options Options) (*Plan, error) {
	return c.plan(options, func(p *Plan) error {
		err := p.eachPlace(ctx, places, names, nil, func(place install.Place, dest *install.Destination, records []*install.Record) error {
			return p.remove(place, dest, p.withDependents(place, dest, records))
		})
		if err != nil {
			return err
		}
		return p.planPersonal(ctx)
	})
}

func (p *Plan) remove(place install.Place, dest *install.Destination, records []*install.Record) error {
	var request install.Request
	for _, record := range records {
		request.Remove = append(request.Remove, record.Plugin)
	}
	plan, err := dest.Plan(request)
	if err == nil {
		p.Steps = append(p.Steps, &Step{Place: place, Plan: plan})
	}
	return err
}

// Update plans to convert the named plugins again from their recorded sources, with
// the recorded choices and some further settings.
func (c *Planner) Update(ctx context.Context, places []install.Place, names []string, settings map[string]string, options Options) (*Plan, error) {
	// Fetching is slow, so it takes no lock.
	u := &update{opener: c.Opener, plugins: map[source.Origin]*source.Plugin{}}
	err := c.Visit(ctx, places, names, func(place install.Place, _ *install.Destination, records []*install.Record) error {
		u.load(ctx, place, records)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return c.plan(options, func(p *Plan) error {
		var keys []string
		err := p.eachPlace(ctx, places, names, u.folders, func(place install.Place, dest *install.Destination, records []*install.Record) error {
			if jobs := u.jobs(place, records); len(jobs) > 0 {
				for i := range jobs {
					keys = append(keys, jobs[i].set(settings)...)
				}
				return p.convert(ctx, place, dest, jobs)
			}
			return nil
		})
		if err == nil {
			err = p.planPersonal(ctx)
		}
		if err == nil && !slices.ContainsFunc(u.loaded.Diagnostics, isError) {
			err = checkSettings(settings, keys)
		}
		p.Diagnostics = append(p.Diagnostics, secrets.Masked(u.loaded.Diagnostics)...)
		for _, step := range p.Steps {
			for _, plugin := range step.Plan.Plugins {
				p.require(step.Plan, plugin)
			}
		}
		return err
	})
}

// An update is the recorded sources of some plugins, as they now are. Each is
// read once, however many places have it.
type update struct {
	opener  *source.Opener
	loaded  source.Loaded
	plugins map[source.Origin]*source.Plugin // nil for one that failed
	folders []string
}

func (u *update) load(ctx context.Context, place install.Place, records []*install.Record) {
	var order []source.Origin
	wanted := map[source.Origin][]string{}
	for _, record := range records {
		rec, err := recipeOf(place, record)
		if _, tried := u.plugins[rec.From]; err != nil || tried || rec.From.Within != "" { // a personal part comes with its set-up
			continue
		}
		u.plugins[rec.From] = nil
		shared := rec.From
		shared.Name = ""
		if wanted[shared] == nil {
			order = append(order, shared)
		}
		wanted[shared] = append(wanted[shared], rec.From.Name)
	}
	for _, from := range order {
		if from.Path != "" {
			u.folders = append(u.folders, filepath.Join(from.Path, from.Dir))
		}
		u.reopen(ctx, from, wanted[from])
	}
}

func (u *update) reopen(ctx context.Context, from source.Origin, names []string) {
	loaded, err := u.opener.Reopen(ctx, from, names...)
	d, _ := errors.AsType[model.Diagnostic](err)
	switch {
	case err == nil:
		u.loaded.Add(loaded)
		for _, p := range loaded.Plugins {
			from.Name = p.Origin.Name
			if len(names) == 1 {
				from.Name = names[0]
			}
			u.plugins[from] = p
		}
	case d.Rule == "plugin-unknown" && len(names) > 1: // the others may still be there
		for _, name := range names {
			u.reopen(ctx, from, []string{name})
		}
	case d.Rule == "plugin-unknown" || d.Rule == "source-missing":
		d.What = fmt.Sprintf("cannot update %s: %s", strings.Join(names, ", "), d.What)
		d.Why = "Its source has moved or has dropped it. What is installed stays as it is."
		d.Fix = "Install it from where it now is, with --force, or uninstall it."
		u.loaded.Fail(d)
	default:
		u.loaded.Fail(err)
	}
}

func (u *update) jobs(place install.Place, records []*install.Record) []job {
	var jobs []job
	for _, record := range records {
		rec, err := recipeOf(place, record)
		switch p := u.plugins[rec.From]; {
		case err != nil:
			u.loaded.Fail(err)
		case rec.From.Within != "" && !slices.ContainsFunc(records, func(r *install.Record) bool { return r.Plugin == hookdata.ProjectSetup }):
			u.loaded.Diagnostics = slice.AppendNew(u.loaded.Diagnostics, model.Diagnostic{
				Rule: "personal-part", Severity: model.Note, Subject: record.Plugin,
				What: fmt.Sprintf("%s is updated with its project, by ceconv update -o %s", record.Plugin, rec.From.Within),
				Why:  "It is the personal part of that project's set-up.",
				Fix:  "If the project has gone, uninstall it.",
			})
		case p == nil: // it failed, or another run has installed it since the fetch
		case p.Name != record.Plugin:
			u.loaded.Fail(model.Diagnostic{
				Rule: "plugin-renamed", Severity: model.Error, Pos: place.RecordPos(record.Plugin), Subject: record.Plugin,
				What: fmt.Sprintf("the source of %q now calls it %q", record.Plugin, p.Name),
				Why:  "Under another name it is another plugin. What is installed stays as it is.",
				Fix:  "Uninstall the old name, then install the source again.",
			})
		case lacksMore(p, rec) != nil:
			u.loaded.Fail(lacksMore(p, rec))
		default:
			jobs = append(jobs, job{plugin: p, choices: rec.Choices})
		}
	}
	return jobs
}
