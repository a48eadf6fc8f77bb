package planner

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// A part is a component and the names by which a user may ask for it.
type part struct {
	ref   model.Ref
	names []string
	model string
}

func partsOf(p *model.Plugin) []part {
	var parts []part
	for _, a := range p.Agents {
		parts = append(parts, part{a.Ref(), []string{a.Name, a.Short}, a.Model})
	}
	for _, c := range slices.Concat(p.Commands, p.Skills) {
		parts = append(parts, part{c.Ref(), append([]string{c.Name}, c.Aliases...), c.Model})
	}
	for _, s := range p.MCPServers {
		parts = append(parts, part{ref: model.Ref{Kind: model.KindServer, Name: s.Name}, names: []string{s.Name}})
	}
	return parts
}

// choose gives each plugin its share of the choices. A choice that fits no
// plugin is a mistake, and an error.
func (p *Plan) choose(plugins []*source.Plugin, all Choices) ([]job, error) {
	if err := p.c.CheckOptions(all.Options); err != nil {
		return nil, err
	}
	var jobs []job
	var parts []part
	var keys []string
	matched := map[model.Ref]bool{}
	plugins, twice := Distinct(plugins)
	p.Diagnostics = append(p.Diagnostics, twice...)
	for _, plugin := range plugins {
		j, own := job{plugin: plugin, choices: all}, partsOf(plugin.Plugin)
		j.choices.Only, j.choices.Settings = nil, nil
		for _, want := range all.Only {
			for _, part := range own {
				if part.ref.Kind == want.Kind && slices.Contains(part.names, strings.TrimPrefix(want.Name, plugin.Name+":")) {
					j.choices.Only, matched[want] = sortRefs(append(j.choices.Only, part.ref)), true
				}
			}
		}
		keys = append(keys, j.set(all.Settings)...)
		parts = append(parts, own...)
		if len(all.Only) == 0 || len(j.choices.Only) > 0 {
			jobs = append(jobs, j)
		}
	}
	if len(plugins) == 0 {
		return nil, nil // the reason has been reported, and says more than these would
	}
	p.checkModels(all.Models, parts)
	return jobs, errors.Join(checkOnly(all.Only, matched, parts), checkSettings(all.Settings, keys))
}

// set adds those of the settings that the plugin declares, and returns all its keys.
func (j *job) set(settings map[string]string) (keys []string) {
	j.choices.Settings = merge(j.choices.Settings, nil)
	for _, s := range j.plugin.Settings {
		if value, ok := settings[s.Key]; ok {
			j.choices.Settings[s.Key] = value
		}
		keys = append(keys, s.Key)
	}
	return keys
}

// Distinct drops a plugin whose name an earlier one has.
func Distinct(plugins []*source.Plugin) (kept []*source.Plugin, twice []model.Diagnostic) {
	seen := map[string]*source.Plugin{}
	kept = slices.DeleteFunc(slices.Clone(plugins), func(plugin *source.Plugin) bool {
		key := filename.Fold(filename.Stem(plugin.Name))
		first, taken := seen[key]
		if !taken {
			seen[key] = plugin
		} else if first.Origin != plugin.Origin {
			twice = append(twice, plugin.Tree.Located([]model.Diagnostic{{
				Rule: "plugin-name-twice", Severity: model.Error, Pos: plugin.At, Subject: plugin.Name,
				What: fmt.Sprintf("the plugin %q is skipped: %s has that name too", plugin.Name, first.Origin),
				Why:  "A destination holds one plugin of each name.",
				Fix:  "Convert only one of them, or give each its own name in its manifest.",
			}})...)
		}
		return taken
	})
	return kept, twice
}

func checkOnly(only []model.Ref, matched map[model.Ref]bool, parts []part) error {
	var errs []error
	for _, want := range only {
		if matched[want] {
			continue
		}
		var known []string
		hint := ""
		for _, p := range parts {
			for _, name := range p.names {
				known = append(known, model.Ref{Kind: p.ref.Kind, Name: name}.String())
			}
			if slices.Contains(p.names, want.Name) {
				hint = nearest.Hint(p.ref.String(), []string{p.ref.String()}) // it is of another kind
			}
		}
		if hint == "" {
			hint = nearest.Hint(want.String(), known)
		}
		errs = append(errs, model.Diagnostic{
			Rule: "only-unknown", Severity: model.Error, Subject: want.String(),
			What: fmt.Sprintf("the source has no %s %q%s", want.Kind, want.Name, hint),
			Why:  "--only names a component of the plugin.",
			Fix:  "Run ceconv inspect on the source to see the names.",
		})
	}
	return errors.Join(errs...)
}

func checkSettings(settings map[string]string, keys []string) error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(keys, key) {
			errs = append(errs, model.Diagnostic{
				Rule: "set-unknown", Severity: model.Error, Subject: key,
				What: fmt.Sprintf("the source has no userConfig key %q%s", key, nearest.Hint(key, keys)),
				Why:  "--set gives a value that a plugin asks for in its manifest.",
				Fix:  "Run ceconv inspect on the source to see the keys.",
			})
		}
	}
	return errors.Join(errs...)
}

// checkModels does not fail: people pass one set of aliases for every plugin.
func (p *Plan) checkModels(models map[string]string, parts []part) {
	var used []string
	for _, p := range parts {
		if p.model != "" && !slices.Contains(used, p.model) {
			used = append(used, p.model)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(models)) {
		_, alias := p.c.splitModel(key)
		if slices.ContainsFunc(used, func(m string) bool { return strings.Contains(strings.ToLower(m), strings.ToLower(alias)) }) {
			continue
		}
		severity := model.Warning
		if slices.Contains([]string{"haiku", "sonnet", "opus"}, alias) {
			severity = model.Note
		}
		p.reportOnce(model.Diagnostic{
			Rule: "model-unused", Severity: severity, Subject: alias,
			What: fmt.Sprintf("nothing in the source asks for the model %q%s", alias, nearest.Hint(alias, used)),
			Why:  "--model replaces a model that a file's frontmatter names, so this one changes nothing.",
			Fix:  "Check the alias, or leave the flag out.",
		})
	}
}

// checkShared does not fail, since two hosts may have one name for a model.
func (p *Plan) checkShared(models map[string]string, places []install.Place) {
	for _, key := range slices.Sorted(maps.Keys(models)) {
		var titles []string
		for _, place := range places {
			if host, _ := p.c.splitModel(key); host == "" && models[place.Host.Name+":"+key] == "" && !place.Host.Verbatim {
				titles = append(titles, place.Host.Title)
			}
		}
		if len(titles) > 1 {
			p.reportOnce(model.Diagnostic{
				Rule: "model-shared", Severity: model.Note, Subject: key,
				What: fmt.Sprintf("the model %q goes to %s alike", models[key], strings.Join(titles, " and ")),
				Why:  "Each host has its own names for models, and fails on a name that it does not know.",
				Fix:  "Give each host its own, with --model HOST:" + key + "=ID.",
			})
		}
	}
}
