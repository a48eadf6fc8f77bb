package planner

import (
	"context"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/personal"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// halves are a set-up as one place gets it, and its personal part.
type halves struct{ shared, own job }

// applySetups gives each enabled plugin the switches and the variables of its set-up, which an
// update of that plugin alone has to read again. read holds the set-ups among the jobs, by scope.
func (p *Plan) applySetups(ctx context.Context, place install.Place, dest *install.Destination, jobs []job, read map[string]*halves) {
	for i, j := range jobs {
		scope := j.plugin.Origin.EnabledBy
		if _, known := read[scope]; scope != "" && !known {
			read[scope] = p.reopenSetup(ctx, place, dest, dest.Record(scope))
		}
		if setup := read[scope]; setup != nil {
			jobs[i] = j.with(func(m *model.Plugin) {
				for _, d := range personal.Switch(m, setup.shared.plugin.Setup, setup.own.plugin.Setup) {
					p.reportOnce(d)
				}
			})
			jobs[i].env = setup.shared.env
		}
	}
	if setup := read[hookdata.ProjectSetup]; setup != nil && place.Project != "" && !place.Host.SwitchesServers {
		for i, j := range jobs {
			jobs[i].env.Off, jobs[i].env.Root = setup.own.plugin.Setup.Off[j.plugin.Name], place.Host.Layout.Project
		}
	}
}

// reopenSetup returns an installed set-up as it now is, or nil if it cannot be read.
func (p *Plan) reopenSetup(ctx context.Context, place install.Place, dest *install.Destination, record *install.Record) *halves {
	if record == nil {
		return nil
	}
	rec, _ := recipeOf(place, record) // then it cannot be opened
	loaded, err := p.c.Opener.Reopen(ctx, rec.From, rec.From.Name)
	if err != nil || len(loaded.Plugins) == 0 || loaded.Plugins[0].Setup == nil {
		return nil
	}
	shared, own := (&Plan{c: p.c}).split(place, asShared(place, dest, []job{{plugin: loaded.Plugins[0]}})[0])
	shared.env.Shared = slices.DeleteFunc(slices.Clone(shared.env.Shared), func(v model.Variable) bool {
		return place.Project == "" && !slices.Contains(record.Effects, emit.VariableEffect(v, true))
	})
	return &halves{shared, own}
}
