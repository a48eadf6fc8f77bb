package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// Installed is a place and the plugins in it.
type Installed struct {
	Place
	Plugins []install.Status
}

// Status returns the places that hold any of the named plugins, or any at all.
func Status(places []Place, names []string) ([]Installed, error) {
	r := &Run{Places: places, ReadOnly: true}
	defer r.Close()
	var all []Installed
	err := r.eachPlace(names, nil, func(place Place, dest *install.Dest, _ []*install.Record) error {
		plugins, err := dest.Status()
		all = append(all, Installed{place, slices.DeleteFunc(plugins, func(s install.Status) bool {
			return len(names) > 0 && !slices.Contains(names, s.Record.Plugin)
		})})
		return err
	})
	return all, err
}

// eachPlace opens the places, and calls do for each that has any of the named
// plugins; no names means all. A name that no place has is an error.
func (r *Run) eachPlace(names, sources []string, do func(Place, *install.Dest, []*install.Record) error) error {
	var known, roots []string
	for _, place := range r.Places {
		dest, err := r.open(place, sources)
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

// Uninstall plans to remove the named plugins from every place that has them.
func (r *Run) Uninstall(names []string) error {
	return r.eachPlace(names, nil, func(place Place, dest *install.Dest, records []*install.Record) error {
		request := install.Request{Version: r.Version}
		for _, record := range records {
			request.Remove = append(request.Remove, record.Plugin)
		}
		plan, err := dest.Plan(request)
		if err == nil {
			r.Changes = append(r.Changes, &Change{Place: place, Plan: plan})
		}
		return err
	})
}

// An Update is the recorded sources of some plugins, as they now are. Each is
// read once, however many places have it.
type Update struct {
	opener  *source.Opener
	names   []string
	loaded  source.Loaded
	plugins map[source.Origin]*source.Plugin // nil for one that failed
	folders []string
}

// Fetch reads the sources of the named plugins, or of all. It is slow, so it
// takes no lock.
func (r *Run) Fetch(ctx context.Context, opener *source.Opener, names []string) (*Update, error) {
	u := &Update{opener: opener, names: names, plugins: map[source.Origin]*source.Plugin{}}
	look := &Run{Places: r.Places, ReadOnly: true}
	defer look.Close()
	return u, look.eachPlace(names, nil, func(place Place, _ *install.Dest, records []*install.Record) error {
		u.load(ctx, place, records)
		return ctx.Err()
	})
}

// Update plans to convert what was fetched, with the recorded options. A plugin
// whose source failed is left as it is, with an error.
func (r *Run) Update(u *Update) error {
	err := r.eachPlace(u.names, u.folders, func(place Place, dest *install.Dest, records []*install.Record) error {
		if jobs := u.jobs(place, records); len(jobs) > 0 {
			return r.plan(place, dest, jobs)
		}
		return nil
	})
	r.Diagnostics = append(r.Diagnostics, u.loaded.Diagnostics...)
	return err
}

func (u *Update) load(ctx context.Context, place Place, records []*install.Record) {
	var order []source.Origin
	wanted := map[source.Origin][]string{}
	for _, record := range records {
		rec, err := place.recipe(record)
		if _, tried := u.plugins[rec.From]; err != nil || tried {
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

func (u *Update) reopen(ctx context.Context, from source.Origin, names []string) {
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

func (u *Update) jobs(place Place, records []*install.Record) []job {
	var jobs []job
	for _, record := range records {
		rec, err := place.recipe(record)
		switch p := u.plugins[rec.From]; {
		case err != nil:
			u.loaded.Fail(err)
		case p == nil: // it failed, or another run has installed it since the fetch
		case p.Name != record.Plugin:
			u.loaded.Fail(model.Diagnostic{
				Rule: "plugin-renamed", Severity: model.Error, Pos: place.recordPos(record.Plugin), Subject: record.Plugin,
				What: fmt.Sprintf("the source of %q now calls it %q", record.Plugin, p.Name),
				Why:  "Under another name it is another plugin. What is installed stays as it is.",
				Fix:  "Uninstall the old name, then install the source again.",
			})
		default:
			jobs = append(jobs, job{p, rec.Choices})
		}
	}
	return jobs
}
