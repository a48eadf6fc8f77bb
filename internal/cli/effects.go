package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/model"
)

// effectsOf lists what the changed plugins run or are allowed, or only what is new of that.
func effectsOf(run *ceconv.Plan, onlyNew bool) []emit.Effect {
	var all []emit.Effect
	for _, c := range run.Changes {
		for _, p := range c.Plugins {
			effects, owner := p.Effects, ""
			if onlyNew || !p.Changed {
				effects = p.NewEffects
			}
			if len(c.Plugins) > 1 {
				owner = p.Name
			}
			for _, e := range effects {
				if e.Kind == "server" && slices.Contains(p.ServersOff, e.Name) {
					e.Name += " (switched off for you)"
				}
				if !repeatsVariable(all, e) {
					e.Plugin = owner
					all = append(all, e)
				}
			}
		}
	}
	return slice.Distinct(all)
}

// repeatsVariable reports whether e is a personal part's copy of a variable that is listed already.
func repeatsVariable(listed []emit.Effect, e emit.Effect) bool {
	return e == emit.VariableEffect(model.Variable{Name: e.Name}, true) &&
		slices.ContainsFunc(listed, func(o emit.Effect) bool { return o.Kind == e.Kind && o.Name == e.Name })
}

// abridged returns effects for about room lines. It sums up one kind at a time,
// from the one that matters least.
func (s *summary) abridged(effects []emit.Effect, room int) []emit.Effect {
	kinds := []string{"command", "hook"}
	for _, e := range effects {
		kinds = append(kinds, e.Kind)
	}
	var sums []emit.Effect
	for _, kind := range slice.Distinct(kinds) {
		var names []string
		from := ""
		for _, e := range effects {
			if e.Kind == kind {
				names = append(names, cmp.Or(e.Plugin, e.Name))
				if e.Plugin != "" {
					from = "from "
				}
			}
		}
		if !s.verbose && len(effects)+len(sums) > max(room, 3) && len(names) > 1 {
			noun := strings.Replace(kind, "command", "inline shell command", 1)
			sums = append(sums, emit.Effect{Name: count(len(names), noun), Detail: from + s.few(slice.Distinct(names), 4)})
			effects, s.cut = slices.DeleteFunc(effects, func(e emit.Effect) bool { return e.Kind == kind }), true
		}
	}
	slices.Reverse(sums)
	return append(effects, sums...)
}

func (s *summary) effects(title string, effects []emit.Effect) {
	if len(effects) == 0 {
		return
	}
	s.paragraph()
	s.printf("%s\n", bold(title))
	for _, e := range effects {
		detail := e.Detail
		if !s.verbose {
			if detail = shortCommand(detail); len(detail) > effectText {
				detail, s.cut = clip(detail, effectText), true
			}
		}
		if e.Plugin != "" && e.Plugin != e.Name {
			e.Name += " (" + e.Plugin + ")"
		}
		s.printf("  %s: %s\n", strings.TrimSpace(e.Kind+" "+e.Name), detail)
	}
}

// countHooks counts the plugin's own hooks.
func countHooks(effects []emit.Effect) int {
	return len(slices.DeleteFunc(slices.Clone(effects), func(e emit.Effect) bool {
		return !isHook(e) || strings.HasPrefix(e.Detail, "ceconv's ")
	}))
}

func isHook(e emit.Effect) bool { return e.Kind == "hook" }
