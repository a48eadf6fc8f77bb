package planner

import (
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// What would newly run, be allowed or be fetched waits for the user's word. A set-up is
// planned without it. An update, or a source that was guessed, cannot be.

// accepts reports whether the user has accepted an effect: now, or when the record
// was made. If not, it is listed as waiting.
func (p *Plan) accepts(installed *install.Record, e emit.Effect) bool {
	if installed != nil && slices.Contains(installed.Effects, e) {
		return true
	}
	if p.options.accepts(e) {
		p.accepted = append(p.accepted, e)
		return true
	}
	p.Waiting = slice.AppendNew(p.Waiting, e)
	return false
}

// holdSettings takes out the user's variables and allow rules that have to wait.
func (p *Plan) holdSettings(place install.Place, installed *install.Record, j *job) {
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

// mayOpen reports whether an enabled plugin may be read. One that a project enables
// is fetched only on the user's word; without it, an installed copy stays as it is.
func (p *Plan) mayOpen(setup source.Origin, enabled model.EnabledPlugin, installed *install.Record) bool {
	whence, inClaude := p.c.Opener.Whence(setup, enabled)
	if inClaude || setup.Scope == hookdata.UserSetup {
		return true
	}
	fetch := emit.Effect{Kind: "plugin", Name: enabled.Name + "@" + enabled.Marketplace, Detail: "fetch it from " + whence}
	return (installed == nil || p.options.AcceptAll) && p.accepts(nil, fetch)
}

// holdEnabled takes out the enabled plugins that would newly run or allow something
// that the user has not accepted. An installed one stays as it is.
func (p *Plan) holdEnabled(place install.Place, dest *install.Destination, jobs []job, converted []Converted) ([]job, []Converted) {
	kept := 0
	for i, j := range jobs {
		b, accepted := converted[i].Bundle, true
		if record := dest.Record(j.plugin.Name); j.plugin.Origin.EnabledBy != "" {
			p.vetted = append(p.vetted, j.plugin.Name)
			for _, e := range slices.Concat(b.Effects, gainsOf(place, dest, record, j, converted[i])) {
				if e.Detail != hookdata.LimitsPurpose && (record == nil || !slices.Contains(record.Effects, e)) {
					e.Plugin = j.plugin.Name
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

// require makes the plan wait for the user to accept one plugin's new effects. They are asked
// about alone, so that a yes to them is no yes to what could be left out.
func (p *Plan) require(plan *install.Plan, plugin install.PluginPlan) {
	for _, e := range plugin.NewEffects {
		if slices.Contains(p.accepted, e) || slices.Contains(p.vetted, plugin.Name) {
			continue
		}
		if len(plan.Plugins) > 1 {
			e.Plugin = plugin.Name
		}
		if !p.options.accepts(e) {
			p.required = slice.AppendNew(p.required, e)
		}
	}
}

func (o Options) accepts(e emit.Effect) bool { return o.AcceptAll || slices.Contains(o.Accepted, e) }

// askAboutGuessed makes the hooks and servers of a repository wait for consent if
// it was named as owner/repo, which is also how a path is typed in the wrong folder.
func (p *Plan) askAboutGuessed(plan *install.Plan, jobs []job) {
	runs := func(e emit.Effect) bool {
		return e.Kind == "server" || e.Kind == "program" || e.Kind == "hook" && e.Detail != hookdata.LimitsPurpose
	}
	for _, plugin := range plan.Plugins {
		guessed := func(j job) bool { return j.plugin.Name == plugin.Name && j.plugin.Guessed }
		if slices.ContainsFunc(jobs, guessed) && slices.ContainsFunc(plugin.NewEffects, runs) {
			p.require(plan, plugin)
		}
	}
}
