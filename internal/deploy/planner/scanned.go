package planner

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/links"
)

// One host may load the skills in another's root. Where both have a plugin, it
// would get each skill twice, and once unconverted. A link may also give two hosts one folder.

func scans(h, other *emit.Host) bool {
	return other.HideSkills != nil && slices.Contains(h.Layout.OtherSkills, other.Layout.Project+"/skills")
}

// beside returns a host's place in the same project, or else in the user's config.
func (c *Planner) beside(place install.Place, h *emit.Host) (install.Place, error) {
	if place.Project == "" {
		return install.UserPlace(c.Env, h)
	}
	return install.ProjectPlace(c.Env, h, place.Project), nil
}

func hasRecord(place install.Place, plugin string) bool {
	return ondisk.Exists(place.RecordPos(plugin).File)
}

// hideScanned hides the skills of each plugin that a host which scans this place
// has too, or gets from the plan.
func (p *Plan) hideScanned(place install.Place, converted []Converted) {
	for i := range p.c.Hosts {
		scanner, err := p.c.beside(place, &p.c.Hosts[i])
		if err != nil || !scans(scanner.Host, place.Host) {
			continue
		}
		for _, c := range converted {
			if hasRecord(scanner, c.Name) || p.installs(scanner.Host, c.Name) {
				place.Host.HideSkills(c.Bundle)
			}
		}
	}
}

func (p *Plan) installs(h *emit.Host, plugin string) bool {
	return slices.ContainsFunc(p.Steps, func(s *Step) bool {
		return s.Host == h && slices.ContainsFunc(s.Converted, func(c Converted) bool { return c.Name == plugin })
	})
}

// refreshScanned converts plugins again, with their recorded choices, for a host
// that the run does not name, if one that scans its skills now gets them too.
func (p *Plan) refreshScanned(ctx context.Context, places []install.Place, jobs []job) error {
	for i := range p.c.Hosts {
		h := &p.c.Hosts[i]
		at := slices.IndexFunc(places, func(place install.Place) bool { return scans(place.Host, h) })
		if at < 0 || slices.ContainsFunc(places, func(place install.Place) bool { return place.Host == h }) {
			continue
		}
		scanned, err := p.c.beside(places[at], h)
		if err != nil {
			continue // with no home there is no such place
		}
		arriving := slices.DeleteFunc(slices.Clone(jobs), func(j job) bool {
			return len(j.plugin.Skills) == 0 || !hasRecord(scanned, j.plugin.Name) || hasRecord(places[at], j.plugin.Name)
		})
		if len(arriving) > 0 {
			if err := p.reinstall(ctx, scanned, arriving); err != nil {
				return err
			}
		}
	}
	return nil
}

// reinstall converts those jobs again that a place has from the same source.
func (p *Plan) reinstall(ctx context.Context, place install.Place, jobs []job) error {
	dest, err := p.openPlace(ctx, place, localFolders(jobs))
	if err != nil {
		return err
	}
	var again []job
	for _, j := range jobs {
		record := dest.Record(j.plugin.Name)
		if record == nil || record.Source != originOf(place.Resolved(), j, j.plugin.Origin.Remote).Source {
			continue
		}
		if old, err := recipeOf(place, record); err == nil {
			j.choices = old.Choices
			again = append(again, j)
		}
	}
	if len(again) == 0 {
		return nil
	}
	return p.convert(ctx, place, dest, again)
}

// sharedItems returns the paths at which another host has the same plugins' items,
// in a folder that is this host's too, with that host's title.
func (p *Plan) sharedItems(ctx context.Context, place install.Place, plugins []string) map[string]string {
	shared := map[string]string{}
	for i := range p.c.Hosts {
		other, err := install.UserPlace(p.c.Env, &p.c.Hosts[i])
		if err != nil || place.Project != "" || other.Host.Name == place.Host.Name || other.Host.Verbatim {
			continue
		}
		for _, top := range place.Host.Layout.Owned {
			if !links.Joined(filepath.Join(place.Root, top), filepath.Join(other.Root, top)) {
				continue
			}
			for _, item := range p.itemsIn(ctx, other) {
				if strings.HasPrefix(item.Path, top+"/") && slices.Contains(plugins, item.Plugin) {
					shared[item.Path] = other.Host.Title
				}
			}
		}
	}
	return shared
}

// itemsIn returns what a place has, and what this plan gives it.
func (p *Plan) itemsIn(ctx context.Context, place install.Place) (items []emit.Item) {
	for _, step := range p.Steps {
		for _, c := range step.Converted {
			if step.Root == place.Root {
				items = append(items, c.Bundle.Items...)
			}
		}
	}
	dest, err := install.Open(ctx, install.Options{Env: p.c.Env, Host: *place.Host, Root: place.Root, ReadOnly: true})
	if err != nil {
		return items // a fault there is not this place's
	}
	for _, r := range dest.Records() {
		items = append(items, r.Items...)
	}
	return items
}
