package planner

import (
	"maps"
	"os"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/deploy/install"
)

// addGains adds to a plan's new effects what shows only beside the installed
// files: an agent's new tools and a server's new environment. Neither is
// recorded, so a record of any age will do, and it holds no value.
func addGains(place install.Place, dest *install.Destination, plan *install.Plan, jobs []job, converted []Converted) {
	for i := range plan.Plugins {
		p := &plan.Plugins[i]
		at := slices.IndexFunc(converted, func(c Converted) bool { return c.Name == p.Name })
		if p.Previous == nil || !p.Changed || at < 0 {
			continue
		}
		p.NewEffects = append(p.NewEffects, gainsOf(place, dest, p.Previous, jobs[at], converted[at])...)
	}
}

func gainsOf(place install.Place, dest *install.Destination, previous *install.Record, j job, c Converted) []emit.Effect {
	if previous == nil {
		return nil
	}
	servers := c.Bundle
	if len(j.secrets.Names) > 0 && previous.Schema == 1 {
		servers = withSecretsWritten(place, j, c.Bundle)
	}
	gains := dest.ServerChanges(previous, servers)
	if place.Host.Gains != nil {
		gains = append(gains, place.Host.Gains(os.DirFS(place.Root), c.Plugin.Plugin, c.Bundle)...)
	}
	return gains
}

// withSecretsWritten converts a job again with its secrets where a record of
// schema 1 has them, so that moving them out is not taken for a change. The result
// is only compared.
func withSecretsWritten(place install.Place, j job, b *emit.Bundle) *emit.Bundle {
	target, err := place.Host.New(j.choices.settingsFor(place.Host))
	if err != nil {
		return b
	}
	o := emit.Options{Names: new(emit.Names), Prefix: j.choices.Prefix, Only: j.choices.Only, Settings: map[string]string{}}
	o.Names.Add(b.Items...)
	maps.Copy(o.Settings, j.choices.Settings)
	for _, name := range j.secrets.Names {
		o.Settings[name.Setting] = j.secrets.Values[name.Variable]
	}
	if place.Project == "" {
		o.UserRoot = place.Root
	}
	return target.Emit(j.written, o)
}
