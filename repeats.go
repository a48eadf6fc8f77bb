package ceconv

import (
	"github.com/ceconv/ceconv/internal/deploy/told"
	"github.com/ceconv/ceconv/model"
)

// Repeats returns the warnings and notes about plugins and their sources that this
// user's last run in the same place had too. Call it before [Plan.Apply].
func (p *Plan) Repeats() map[model.Diagnostic]bool {
	repeats := map[model.Diagnostic]bool{}
	for _, c := range p.Changes {
		notes := told.Read(p.c.env, c.Root)
		// If nothing changes, then a teammate or an earlier release was told.
		mark := func(plugin string, changes bool, all []model.Diagnostic) {
			for _, d := range all {
				if !isError(d) && (!changes || notes.Has(plugin, d)) {
					repeats[d] = true
				}
			}
		}
		mark(told.Sources, p.Drift(), p.Diagnostics)
		for _, plugin := range c.Plugins {
			mark(plugin.Name, plugin.Changed, plugin.Diagnostics)
		}
	}
	return repeats
}

func (p *Plan) remember(c *Change) {
	notes, installs := told.Read(p.c.env, c.Root), false
	for _, plugin := range c.Plugins {
		if notes.Forget(plugin.Name); !plugin.Removed {
			notes.Add(plugin.Name, plugin.Diagnostics)
			installs = true
		}
	}
	if installs {
		notes.Add(told.Sources, p.Diagnostics)
	}
	notes.Save()
}
