package convert

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// A scoped hook is one with the skill or agent whose header holds it, if any does.
// Their names are Claude Code's.
type scoped struct {
	*model.Hook
	skill, agent string
}

// ClaudeName returns what Claude Code calls an item.
func (j *Job) ClaudeName(item emit.Item) string {
	return hookdata.NameOf(hookdata.Item{Kind: item.Kind, Name: item.Name, Plugin: item.Plugin, Source: item.Source}, j.Plugin.Loose).Claude
}

// allHooks returns the plugin's hooks, and those in the headers of what is converted.
func (j *Job) allHooks() (all []scoped) {
	for _, h := range j.joinSame(j.Plugin.Hooks) {
		all = append(all, scoped{Hook: h})
	}
	for _, p := range j.Prompts() {
		item, ok := j.promptItem(p.Ref(), model.KindSkill)
		for _, h := range p.Hooks {
			switch {
			case !ok:
			case p.Fork:
				j.Report(hookDead, h.At, h.Event, "%s %q loses its %s, because it has context: fork", p.Kind, p.Name, describe(h))
			case p.Kind == model.KindCommand && !j.Plugin.Loose:
				j.Report(hookDead, h.At, h.Event, "%s %q loses its %s, because in a plugin only a skill can have hooks", p.Kind, p.Name, describe(h))
			default:
				all = append(all, scoped{Hook: h, skill: j.ClaudeName(item)})
			}
		}
	}
	for _, a := range j.Plugin.Agents {
		item, ok := j.Item(a.Ref(), model.KindAgent)
		for _, h := range a.Hooks {
			if h = new(*h); h.Event == hook.Stop {
				h.Event = hook.SubagentStop
			}
			if ok {
				all = append(all, scoped{Hook: h, agent: j.ClaudeName(item)})
			}
		}
	}
	return all
}

// useHooks returns the handlers that notice the use of a command or skill with hooks
// or disallowed-tools, and that enforce the latter.
func (j *Job) useHooks(d *hookdata.Dialect, others []Hook) []Hook {
	var rules, hostTools []string
	for _, p := range j.Prompts() {
		item, ok := j.promptItem(p.Ref(), model.KindSkill)
		if !ok || len(p.Hooks)+len(p.DisallowedTools) == 0 {
			continue
		}
		u := hookdata.Use{
			Skill: j.ClaudeName(item), Host: item.Name, File: path.Base(path.Dir(item.Path)) + "/" + path.Base(item.Path),
			Disallowed: p.DisallowedTools, Fork: p.Fork,
		}
		if len(u.Disallowed) == 0 && !slices.ContainsFunc(others, func(h Hook) bool { return h.Skill == u.Skill }) {
			continue
		}
		if p.Dir != "" {
			u.Dir, _ = j.Home(p)
		}
		own := j.unseenTools(p, d)
		u.Disallowed = slices.Concat(u.Disallowed, own)
		j.uses, rules, hostTools = append(j.uses, u), append(rules, u.Disallowed...), append(hostTools, own...)
	}
	if len(j.uses) == 0 {
		return nil
	}
	loaders := []string{"Skill"}
	if !d.Has("Skill") {
		loaders = []string{"Read", "Bash"}
	}
	const purpose = "notice which skill is used"
	hooks := slices.Concat(j.builtinHook(d, hookdata.BuiltinUse, hook.UserPromptSubmit, purpose), j.builtinHook(d, hookdata.BuiltinUse, hook.PostToolUse, purpose, loaders...))
	if len(rules) == 0 {
		return hooks
	}
	for _, h := range j.builtinHook(d, hookdata.BuiltinDisallowed, hook.PreToolUse, "keep skills from their disallowed tools", toolsUnder(rules)...) {
		h.Advisory, h.HostTools = false, append(h.HostTools, slices.Compact(slices.Sorted(slices.Values(hostTools)))...)
		hooks = append(hooks, h)
	}
	return hooks
}

// unseenTools goes through the disallowed tools that hooks do not see under Claude
// Code's name. It returns those that they see under the host's, and reports the rest.
func (j *Job) unseenTools(p *model.Prompt, d *hookdata.Dialect) (own []string) {
	var missed []string
	for _, r := range perm.ParseAll(p.DisallowedTools) {
		tool := j.Dialect.Tool(r.Tool)
		switch {
		case d.Has(r.Tool) || slices.Contains([]string{"Write", "Edit", "MultiEdit", "NotebookEdit", "NotebookRead", "LS", "Task"}, r.Tool) || strings.HasPrefix(r.Tool, "mcp__"):
		case r.Tool == "AskUserQuestion" && tool != "":
			own = append(own, tool)
		case tool != "" || r.Tool == "WebSearch" || r.Tool == "Skill":
			missed = append(missed, r.String())
		}
	}
	if len(missed) > 0 {
		j.Differs(Denials, At(&p.Component, "disallowed-tools"), p.Name, "%s %q is not kept from %s", p.Kind, p.Name, strings.Join(missed, ", "))
	}
	return own
}
