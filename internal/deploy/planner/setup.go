package planner

import (
	"context"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/personal"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// A set-up is one job that leads to others: its personal part, and each plugin that
// it enables.

// setups is what a plan keeps track of for them.
type setups struct {
	personal []personalJob
	enabled  map[string][]*source.Plugin // those that were opened
	accepted []emit.Effect               // in this run
	vetted   []string                    // the plugins whose new effects were accepted or held back
}

// expandSetups returns the jobs with those that their set-ups lead to, and the
// plugins that came with a set-up and are no longer part of it.
func (p *Plan) expandSetups(ctx context.Context, place install.Place, dest *install.Destination, jobs []job) (all []job, gone []string) {
	jobs = asShared(place, dest, jobs)
	all, read := slices.Clone(jobs), map[string]*halves{}
	for i, j := range jobs {
		for _, d := range p.c.Opener.UnreadSetup(j.plugin.Origin) {
			p.reportOnce(d)
		}
		if j.plugin.Setup == nil || j.plugin.Origin.Within != "" || len(j.choices.Only) > 0 {
			continue
		}
		p.noteBehind(j.plugin)
		if place.Host.Verbatim {
			p.reportVerbatim(place, j.plugin)
			continue
		}
		shared, own := p.split(place, j)
		p.holdSettings(place, dest.Record(j.plugin.Name), &shared)
		shared.env.Shared = shared.plugin.Setup.Env
		read[j.plugin.Origin.Scope] = &halves{shared, own}
		if all[i] = shared; lacksSettings(j.plugin) && dest.Record(j.plugin.Name) != nil {
			continue // what it enables, and its personal part, stay as they are
		}
		if place.Project != "" {
			p.personal = append(p.personal, personalJob{place.Host, own})
		} else if p.holdImports(dest.Record(own.plugin.Name), &own); personal.HasParts(own.plugin.Plugin) {
			all = append(all, own)
		} else if dest.Record(own.plugin.Name) != nil {
			gone = append(gone, own.plugin.Name)
		}
		all[i].anchors = personal.HasParts(own.plugin.Plugin) || len(shared.plugin.Setup.Plugins) > 0
		var dropped []string
		all, dropped = p.addEnabled(ctx, place, dest, all, shared)
		gone = append(gone, dropped...)
		keepSwitches(place, dest, all, own.plugin.Setup)
	}
	p.applySetups(ctx, place, dest, all, read)
	return all, gone
}

// lacksSettings reports whether a set-up has a settings file that cannot be read.
func lacksSettings(p *source.Plugin) bool {
	return p.Setup != nil && slices.ContainsFunc(p.Tree.Diagnostics, func(d model.Diagnostic) bool {
		return isError(d) && (d.File == p.Dir+"/settings.json" || d.File == p.Dir+"/settings.local.json")
	})
}

func (p *Plan) noteBehind(setup *source.Plugin) {
	for _, e := range setup.Setup.Behind {
		e.At.File = setup.Tree.Locate(e.At.File)
		p.Behind = slice.AppendNew(p.Behind, e)
	}
}

func (p *Plan) reportVerbatim(place install.Place, setup *source.Plugin) {
	if s := setup.Setup; len(s.Instructions)+len(s.Deny)+len(s.Ask)+len(s.Allow)+len(s.Env)+len(s.Plugins) > 0 {
		p.reportOnce(model.Diagnostic{
			Rule: "setup-lost", Severity: model.Warning, Pos: model.Pos{File: setup.Tree.Locate(setup.Dir)}, Subject: setup.Name,
			What: "the instructions, permission rules, variables and enabled plugins are not carried",
			Why:  "The copy for " + place.Host.Title + " is a plugin, and a plugin cannot hold them.",
			Fix:  "Copy CLAUDE.md, the rules and the settings yourself.",
		})
	}
}

func (p *Plan) reportOnce(d model.Diagnostic) { p.Diagnostics = slice.AppendNew(p.Diagnostics, d) }
