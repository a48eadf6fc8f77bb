package planner

import (
	"context"
	"fmt"
	"slices"

	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/personal"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// The plugins that a set-up enables are converted with it, and leave with it.

// addEnabled adds a job for each plugin that a set-up enables. It also returns the
// installed plugins that it enables no more.
func (p *Plan) addEnabled(ctx context.Context, place install.Place, dest *install.Destination, jobs []job, setup job) ([]job, []string) {
	from := setup.plugin.Origin
	installed := map[string]*install.Record{} // by its name in its marketplace
	var gone []string
	for _, record := range dest.Records() {
		rec, _ := recipeOf(place, record) // a damaged record is left alone
		installed[rec.From.Name] = record
		if rec.From.EnabledBy == from.Scope && !slices.ContainsFunc(setup.plugin.Setup.Plugins, func(e model.EnabledPlugin) bool { return e.Name == rec.From.Name }) {
			gone = append(gone, record.Plugin)
		}
	}
	jobs = slices.DeleteFunc(jobs, func(j job) bool {
		return j.plugin.Origin.EnabledBy != "" && slices.Contains(gone, j.plugin.Name)
	})
	for _, enabled := range setup.plugin.Setup.Plugins {
		if slices.ContainsFunc(jobs, func(j job) bool { return j.plugin.Origin.Name == enabled.Name && j.plugin.Setup == nil }) ||
			isUsersOwn(place, installed[enabled.Name]) || !p.mayOpen(from, enabled, installed[enabled.Name]) {
			continue
		}
		for _, plugin := range p.openEnabled(ctx, setup.plugin, enabled) {
			record, choices := dest.Record(plugin.Name), setup.choices
			if isUsersOwn(place, record) || slices.ContainsFunc(jobs, func(j job) bool { return j.plugin.Name == plugin.Name }) {
				p.reportOnce(model.Diagnostic{
					Rule: "plugin-name-twice", Severity: model.Warning, Subject: plugin.Name,
					What: fmt.Sprintf("the enabled plugin %s@%s is skipped: another plugin is called %q", enabled.Name, enabled.Marketplace, plugin.Name),
					Why:  "A destination holds one plugin of each name.",
					Fix:  "Uninstall or disable one of the two.",
				})
				continue
			}
			if choices.Settings = map[string]string{}; record != nil {
				old, _ := recipeOf(place, record)
				choices.Settings = old.Settings
			}
			jobs = append(jobs, job{plugin: plugin, choices: choices.withSettings(plugin.Settings, enabled.Options)})
		}
	}
	return jobs, gone
}

// isUsersOwn reports whether a plugin is installed because the user asked ceconv for it.
func isUsersOwn(place install.Place, record *install.Record) bool {
	if record == nil {
		return false
	}
	rec, _ := recipeOf(place, record)
	return rec.From.EnabledBy == ""
}

// openEnabled reads a plugin once, however many places want it. A failure is only a
// warning, since the rest of the set-up is still worth having.
func (p *Plan) openEnabled(ctx context.Context, setup *source.Plugin, enabled model.EnabledPlugin) []*source.Plugin {
	key := setup.Origin.Path + "\x00" + enabled.Name + "@" + enabled.Marketplace
	if plugins, done := p.enabled[key]; done {
		return plugins
	}
	loaded, err := p.c.Opener.OpenEnabled(ctx, setup.Origin, enabled)
	if err != nil {
		loaded = &source.Loaded{Diagnostics: secrets.DiagnosticsOf(err)}
	}
	for _, d := range secrets.Masked(loaded.Diagnostics) {
		if d.Severity == model.Error && len(loaded.Plugins) == 0 {
			d.Severity, d.What = model.Warning, fmt.Sprintf("the enabled plugin %s is not installed or updated: %s", enabled.Name, d.What)
		}
		p.Diagnostics = append(p.Diagnostics, d)
	}
	if p.enabled == nil {
		p.enabled = map[string][]*source.Plugin{}
	}
	p.enabled[key] = loaded.Plugins
	return loaded.Plugins
}

// withDependents adds to the records of set-ups those of what came with them.
func (p *Plan) withDependents(place install.Place, dest *install.Destination, records []*install.Record) []*install.Record {
	for _, record := range records {
		setup, _ := recipeOf(place, record)
		if setup.From.Scope == "" || setup.From.Within != "" || record.Plugin != setup.From.Scope {
			continue
		}
		own := personal.Name(place, setup.From)
		if place.Project != "" {
			p.personal = append(p.personal, personalJob{place.Host, job{plugin: &source.Plugin{Plugin: &model.Plugin{Name: own, Setup: &model.Setup{}}}}})
		}
		for _, other := range dest.Records() {
			if rec, _ := recipeOf(place, other); (rec.From.EnabledBy == setup.From.Scope || other.Plugin == own) && !slices.Contains(records, other) {
				records = append(records, other)
			}
		}
	}
	return records
}
