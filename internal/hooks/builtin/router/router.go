// Package router is the hook that suggests a plugin's agents, commands and
// skills for a prompt. It matches words; it calls no model.
package router

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/installed"
	"github.com/ceconv/ceconv/model"
)

const maxSuggestions = 3

// Hook returns the hook.
func Hook() hook.Builtin {
	return hook.Builtin{
		Name: "router", Events: []string{hook.UserPromptSubmit},
		Doc: "Suggests the plugin's agents, commands and skills that fit a prompt. Off until your ceconv.toml turns it on.",
		Run: run,
	}
}

func run(c hook.Call) hook.Result {
	// A user who has invoked something has chosen already.
	if prompt := strings.TrimSpace(c.Prompt); prompt == "" || strings.ContainsAny(prompt[:1], "/$") || !workflow.IsUsersPrompt(c) {
		return hook.Result{}
	}
	settings, _ := config.Load(c.ProjectDir())
	if !settings.Router.Enabled {
		return hook.Result{}
	}
	plugin, ok := installed.Load(c)
	if !ok {
		return hook.Result{}
	}
	var lines []string
	for _, found := range suggest(candidates(plugin, installed.Converted(c)), settings.Router.Rules, c.Prompt) {
		lines = append(lines, fmt.Sprintf("- %s: %s", found.label, gist(found.Description)))
	}
	if len(lines) == 0 {
		return hook.Result{}
	}
	return hook.Result{Context: "These may fit the request, best first. Use one only if it does.\n" + strings.Join(lines, "\n")}
}

// A candidate is a component that the host has.
type candidate struct {
	*model.Component
	short string // its name without folders
	when  string // when_to_use
	label string // its kind and name, as the host knows them
}

func candidates(p installed.Plugin, converted bool) []*candidate {
	var all []*candidate
	add := func(c *candidate, userOnly bool) {
		if item, ok := hostItem(p, converted, c.Component, userOnly); ok {
			c.label = fmt.Sprintf("%s `%s`", item.Kind, item.Name)
			if item.Kind != model.KindAgent && item.Invoke != "" && (userOnly || item.Kind == model.KindCommand) {
				c.label = fmt.Sprintf("%s `%s`", item.Kind, item.Invoke)
			}
			if userOnly {
				c.label += " (only the user can run it, so mention it)"
			}
			all = append(all, c)
		}
	}
	for _, a := range p.Agents {
		add(&candidate{Component: &a.Component, short: a.Short}, false)
	}
	for _, prompt := range slices.Concat(p.Commands, p.Skills) {
		if !prompt.UserOnly || !prompt.ModelOnly {
			add(&candidate{Component: &prompt.Component, short: prompt.Name[strings.LastIndex(prompt.Name, ":")+1:], when: prompt.WhenToUse}, prompt.UserOnly)
		}
	}
	return all
}

// hostItem returns what a component became. Where it became two things, the
// model can use only the skill.
func hostItem(p installed.Plugin, converted bool, c *model.Component, userOnly bool) (item emit.Item, ok bool) {
	if !converted {
		name := c.Name
		if !p.Loose {
			name = p.Name + ":" + name
		}
		return emit.Item{Kind: c.Kind, Name: name, Invoke: "/" + name}, true
	}
	for _, made := range p.Items {
		if made.Source == c.Ref() && (!ok || (made.Kind == model.KindSkill) != userOnly) {
			item, ok = made, true
		}
	}
	return item, ok
}

// suggest returns what the rules name for a prompt, then what its words match.
// A rule can only pick from the plugin, so a project's rules put no text of
// their own before the model.
func suggest(all []*candidate, rules []config.RouteRule, prompt string) []*candidate {
	var found []*candidate
	phrase := func(text string) string { return " " + strings.Join(stems(text), " ") + " " }
	said := phrase(prompt)
	for _, rule := range rules {
		if !slices.ContainsFunc(rule.Keywords, func(k string) bool { return len(stems(k)) > 0 && strings.Contains(said, phrase(k)) }) {
			continue
		}
		for _, c := range all {
			if slices.Contains([]string{c.Name, c.short, c.Ref().String(), string(c.Kind) + "/" + c.short}, rule.Suggest) {
				found = append(found, c)
			}
		}
	}
	var best []*candidate
	for _, c := range append(found, rank(all, prompt)...) {
		if len(best) < maxSuggestions && !slices.Contains(best, c) {
			best = append(best, c)
		}
	}
	return best
}

// gist returns the start of a description.
func gist(description string) string {
	const limit = 160
	text, _, _ := strings.Cut(strings.Join(strings.Fields(description), " "), ". ")
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return text
}
