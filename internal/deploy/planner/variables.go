package planner

import (
	"context"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/setupenv"
	"github.com/ceconv/ceconv/model"
)

// shareEnv gives each enabled plugin the variables of its set-up, which an update
// of that plugin alone has to read again.
func (p *Plan) shareEnv(ctx context.Context, place install.Place, dest *install.Destination, jobs []job) {
	known := map[string]setupenv.Env{}
	for _, j := range jobs {
		if j.plugin.Setup != nil {
			known[j.plugin.Name] = j.env
		}
	}
	for i, j := range jobs {
		scope := j.plugin.Origin.EnabledBy
		if scope == "" || len(j.plugin.MCPServers) == 0 {
			continue
		}
		if _, ok := known[scope]; !ok {
			known[scope] = p.installedEnv(ctx, place, dest.Record(scope))
		}
		jobs[i].env = known[scope]
	}
}

func (p *Plan) installedEnv(ctx context.Context, place install.Place, record *install.Record) setupenv.Env {
	if record == nil {
		return setupenv.Env{}
	}
	rec, _ := recipeOf(place, record) // then it cannot be opened
	loaded, err := p.c.Opener.Reopen(ctx, rec.From, rec.From.Name)
	if err != nil || len(loaded.Plugins) == 0 || loaded.Plugins[0].Setup == nil {
		return setupenv.Env{}
	}
	shared, _ := (&Plan{c: p.c}).split(place, job{plugin: loaded.Plugins[0]})
	shared.env.Shared = slices.DeleteFunc(slices.Clone(shared.env.Shared), func(v model.Variable) bool {
		return place.Project == "" && !slices.Contains(record.Effects, emit.VariableEffect(v, true))
	})
	return shared.env
}
