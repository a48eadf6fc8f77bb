package ceconv

import (
	"context"
	"fmt"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/personal"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// A set-up is one job that leads to others: its personal part, and each plugin that
// it enables. What of it would newly run or be allowed waits for the user's word.

// setups is what a plan keeps track of for them.
type setups struct {
	personal []personalJob
	enabled  map[string][]*source.Plugin // those that were opened
	accepted []emit.Effect               // in this run
	vetted   []string                    // the plugins whose new effects were accepted or held back
}

// expandSetups returns the jobs with those that their set-ups lead to, and the
// plugins that came with a set-up and are no longer part of it.
func (p *Plan) expandSetups(ctx context.Context, place Place, dest *install.Destination, jobs []job) (all []job, gone []string) {
	jobs = asShared(place, dest, jobs)
	all = slices.Clone(jobs)
	for i, j := range jobs {
		if j.plugin.Setup == nil || j.plugin.loaded.Origin.Within != "" || len(j.choices.Only) > 0 {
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
		if all[i] = shared; j.plugin.lacksSettings() && dest.Record(j.plugin.Name) != nil {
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
		for n, enabled := range all {
			if enabled.plugin.loaded.Origin.EnabledBy == j.plugin.loaded.Origin.Scope {
				all[n] = enabled.with(func(m *model.Plugin) {
					for _, d := range personal.Switch(m, j.plugin.Plugin, own.plugin.Setup) {
						p.reportOnce(d)
					}
				})
			}
		}
		keepSwitches(place, dest, all, own.plugin.Setup)
	}
	p.shareEnv(ctx, place, dest, all)
	if own := p.switchesIn(place); own != nil && !place.Host.SwitchesServers {
		for i, j := range all {
			all[i].env.Off, all[i].env.Root = own.Off[j.plugin.Name], place.Host.Layout.Project
		}
	}
	return all, gone
}

// lacksSettings reports whether a set-up has a settings file that cannot be read.
func (p *Plugin) lacksSettings() bool {
	return p.Setup != nil && slices.ContainsFunc(p.loaded.Tree.Diagnostics, func(d model.Diagnostic) bool {
		return isError(d) && (d.File == p.Dir+"/settings.json" || d.File == p.Dir+"/settings.local.json")
	})
}

// accepts reports whether the user has accepted an effect: now, or when the record
// was made. If not, it is listed as waiting.
func (p *Plan) accepts(installed *install.Record, e emit.Effect) bool {
	if installed != nil && slices.Contains(installed.Effects, e) {
		return true
	}
	if p.options.AcceptAll || slices.Contains(p.options.Accept, e) {
		p.accepted = append(p.accepted, e)
		return true
	}
	p.Waiting = slice.AppendNew(p.Waiting, e)
	return false
}

// holdSettings takes out the user's variables and allow rules that have to wait.
func (p *Plan) holdSettings(place Place, installed *install.Record, j *job) {
	if place.Project != "" {
		return
	}
	*j = j.with(func(plugin *model.Plugin) {
		s := plugin.Setup
		s.Env = slices.DeleteFunc(slices.Clone(s.Env), func(v model.Variable) bool { return !p.accepts(installed, emit.VariableEffect(v, true)) })
		if len(s.Allow) == 0 {
			return
		}
		// Only the target knows which of them the host has a rule for.
		target, err := place.Host.New(j.choices.settingsFor(place.Host))
		if err != nil {
			return // the conversion reports it
		}
		trial := model.Plugin{Name: plugin.Name, Loose: true, FS: plugin.FS, Setup: &model.Setup{Allow: s.Allow}}
		carried := target.Emit(&trial, emit.Options{UserRoot: place.Root}).Effects
		s.Allow = slices.DeleteFunc(slices.Clone(s.Allow), func(r model.Permission) bool {
			return slices.Contains(carried, emit.AllowEffect(r)) && !p.accepts(installed, emit.AllowEffect(r))
		})
	})
}

// holdImports takes out what a project imports from outside itself, unless the user agrees.
func (p *Plan) holdImports(installed *install.Record, j *job) {
	*j = j.with(func(plugin *model.Plugin) {
		plugin.Setup.Instructions = slices.DeleteFunc(slices.Clone(plugin.Setup.Instructions), func(i model.Instruction) bool {
			return i.Unapproved != "" && !p.accepts(installed, emit.ImportEffect(i))
		})
	})
}

// addEnabled adds a job for each plugin that a set-up enables. It also returns the
// installed plugins that it enables no more.
func (p *Plan) addEnabled(ctx context.Context, place Place, dest *install.Destination, jobs []job, setup job) ([]job, []string) {
	from := setup.plugin.loaded.Origin
	installed := map[string]*install.Record{} // by its name in its marketplace
	var gone []string
	for _, record := range dest.Records() {
		rec, _ := place.recipe(record) // a damaged record is left alone
		installed[rec.From.Name] = record
		if rec.From.EnabledBy == from.Scope && !slices.ContainsFunc(setup.plugin.Setup.Plugins, func(e model.EnabledPlugin) bool { return e.Name == rec.From.Name }) {
			gone = append(gone, record.Plugin)
		}
	}
	jobs = slices.DeleteFunc(jobs, func(j job) bool {
		return j.plugin.loaded.Origin.EnabledBy != "" && slices.Contains(gone, j.plugin.Name)
	})
	for _, enabled := range setup.plugin.Setup.Plugins {
		if slices.ContainsFunc(jobs, func(j job) bool { return j.plugin.Listed == enabled.Name && j.plugin.Setup == nil }) ||
			place.isUsersOwn(installed[enabled.Name]) || !p.mayOpen(from, enabled, installed[enabled.Name]) {
			continue
		}
		for _, plugin := range p.openEnabled(ctx, setup.plugin, enabled) {
			record, choices := dest.Record(plugin.Name), setup.choices
			if place.isUsersOwn(record) || slices.ContainsFunc(jobs, func(j job) bool { return j.plugin.Name == plugin.Name }) {
				p.reportOnce(model.Diagnostic{
					Rule: "plugin-name-twice", Severity: model.Warning, Subject: plugin.Name,
					What: fmt.Sprintf("the enabled plugin %s@%s is skipped: another plugin is called %q", enabled.Name, enabled.Marketplace, plugin.Name),
					Why:  "A destination holds one plugin of each name.",
					Fix:  "Uninstall or disable one of the two.",
				})
				continue
			}
			plugin.ChooseStyle(setup.plugin.Setup.Style)
			if choices.Settings = map[string]string{}; record != nil {
				old, _ := place.recipe(record)
				choices.Settings = old.Settings
			}
			jobs = append(jobs, job{plugin: newPlugin(plugin), choices: choices.withSettings(plugin.Settings, enabled.Options)})
		}
	}
	return jobs, gone
}

// isUsersOwn reports whether a plugin is installed because the user asked ceconv for it.
func (p Place) isUsersOwn(record *install.Record) bool {
	if record == nil {
		return false
	}
	rec, _ := p.recipe(record)
	return rec.From.EnabledBy == ""
}

// mayOpen reports whether an enabled plugin may be read. One that a project enables
// is fetched only on the user's word; without it, an installed copy stays as it is.
func (p *Plan) mayOpen(setup source.Origin, enabled model.EnabledPlugin, installed *install.Record) bool {
	whence, inClaude := p.c.opener.Whence(setup, enabled)
	if inClaude || setup.Scope == hookdata.UserSetup {
		return true
	}
	fetch := emit.Effect{Kind: "plugin", Name: enabled.Name + "@" + enabled.Marketplace, Detail: "fetch it from " + whence}
	return (installed == nil || p.options.AcceptAll) && p.accepts(nil, fetch)
}

// openEnabled reads a plugin once, however many places want it. A failure is only a
// warning, since the rest of the set-up is still worth having.
func (p *Plan) openEnabled(ctx context.Context, setup *Plugin, enabled model.EnabledPlugin) []*source.Plugin {
	key := setup.loaded.Origin.Path + "\x00" + enabled.Name + "@" + enabled.Marketplace
	if plugins, done := p.enabled[key]; done {
		return plugins
	}
	loaded, err := p.c.opener.OpenEnabled(ctx, setup.loaded.Origin, enabled)
	if err != nil {
		loaded = &source.Loaded{Diagnostics: Diagnostics(err)}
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

// holdEnabled takes out the enabled plugins that would newly run or allow something
// that the user has not accepted. An installed one stays as it is.
func (p *Plan) holdEnabled(place Place, dest *install.Destination, jobs []job, converted []Converted) ([]job, []Converted) {
	kept := 0
	for i, j := range jobs {
		b, accepted := converted[i].Bundle, true
		if j.anchors {
			b.Diagnostics = slices.DeleteFunc(b.Diagnostics, func(d model.Diagnostic) bool { return d.Rule == "nothing-carried" })
		}
		if record := dest.Record(j.plugin.Name); j.plugin.loaded.Origin.EnabledBy != "" {
			p.vetted = append(p.vetted, j.plugin.Name)
			for _, e := range slices.Concat(b.Effects, gainsOf(place, dest, record, j, converted[i])) {
				if e.Detail != hookdata.LimitsPurpose && (record == nil || !slices.Contains(record.Effects, e)) {
					e.Name = j.plugin.Name + ": " + e.Name
					accepted = p.accepts(nil, e) && accepted
				}
			}
		}
		if accepted {
			jobs[kept], converted[kept] = j, converted[i]
			kept++
		}
	}
	return jobs[:kept], converted[:kept]
}

// withDependents adds to the records of set-ups those of what came with them.
func (p *Plan) withDependents(place Place, dest *install.Destination, records []*install.Record) []*install.Record {
	for _, record := range records {
		setup, _ := place.recipe(record)
		if setup.From.Scope == "" || setup.From.Within != "" || record.Plugin != setup.From.Scope {
			continue
		}
		own := personal.Name(install.Place(place), setup.From)
		if place.Project != "" {
			p.personal = append(p.personal, personalJob{place.Host, job{plugin: &Plugin{Plugin: &model.Plugin{Name: own, Setup: &model.Setup{}}}}})
		}
		for _, other := range dest.Records() {
			if rec, _ := place.recipe(other); (rec.From.EnabledBy == setup.From.Scope || other.Plugin == own) && !slices.Contains(records, other) {
				records = append(records, other)
			}
		}
	}
	return records
}

func (p *Plan) noteBehind(setup *Plugin) {
	for _, e := range setup.Setup.Behind {
		e.At.File = setup.Locate(e.At.File)
		p.Behind = slice.AppendNew(p.Behind, e)
	}
}

func (p *Plan) reportVerbatim(place Place, setup *Plugin) {
	if s := setup.Setup; len(s.Instructions)+len(s.Deny)+len(s.Ask)+len(s.Allow)+len(s.Env)+len(s.Plugins) > 0 {
		p.reportOnce(model.Diagnostic{
			Rule: "setup-lost", Severity: model.Warning, Pos: model.Pos{File: setup.Locate(setup.Dir)}, Subject: setup.Name,
			What: "the instructions, permission rules, variables and enabled plugins are not carried",
			Why:  "The copy for " + place.Host.Title + " is a plugin, and a plugin cannot hold them.",
			Fix:  "Copy CLAUDE.md, the rules and the settings yourself.",
		})
	}
}

func (p *Plan) reportOnce(d model.Diagnostic) { p.Diagnostics = slice.AppendNew(p.Diagnostics, d) }
