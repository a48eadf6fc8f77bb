package convert

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// AgentGains returns the effect of an agent's gaining these tools, if there are any.
func AgentGains(agent string, tools []string) []emit.Effect {
	return gaining(model.KindAgent, agent, tools)
}

func gaining(kind model.Kind, name string, tools []string) []emit.Effect {
	if len(tools) == 0 {
		return nil
	}
	return []emit.Effect{{Kind: string(kind), Name: name, Detail: "gains " + strings.Join(tools, ", ")}}
}

// InstalledHookData returns the runtime's data file of an installed plugin. If that
// cannot be read, no limit is in force, and the data is empty.
func InstalledHookData(installed fs.FS, plugin string) (data hookdata.Data) {
	if text, err := fs.ReadFile(installed, hookDataPath(plugin)); err != nil || json.Unmarshal(text, &data) != nil {
		return hookdata.Data{}
	}
	return data
}

// LimitGains compares a plugin's agents with the limits that are installed for them.
func LimitGains(old []hookdata.Limit, p *model.Plugin, b *emit.Bundle) []emit.Effect {
	var effects []emit.Effect
	for _, l := range old {
		i := slices.IndexFunc(b.Items, func(item emit.Item) bool { return item.Kind == model.KindAgent && item.Name == l.Agent })
		for _, a := range p.Agents {
			if i >= 0 && a.Ref() == b.Items[i].Source {
				gained := perm.NewTools(a.Tools, a.DisallowedTools).Beyond(perm.NewTools(l.Tools, l.Disallowed))
				effects = append(effects, AgentGains(l.Agent, gained)...)
			}
		}
	}
	return effects
}

// PromptGains returns the effect of a command's or skill's losing disallowed tools, if it loses any.
func PromptGains(kind model.Kind, name string, old, now []string) []emit.Effect {
	kept := perm.ParseAll(now)
	var gained []string
	for _, r := range perm.ParseAll(old) {
		if !slices.Contains(kept, r) && !slices.Contains(kept, perm.Rule{Tool: r.Tool}) {
			gained = append(gained, r.String())
		}
	}
	return gaining(kind, name, gained)
}

// UseGains compares a bundle's commands and skills with the disallowed tools that
// the installed hooks keep them from.
func UseGains(old []hookdata.Use, p *model.Plugin, b *emit.Bundle) []emit.Effect {
	var now hookdata.Data
	if f := FileIn(b, hookDataPath(p.Name)); f != nil && len(old) > 0 {
		_ = json.Unmarshal([]byte(f.Content), &now) // it was just encoded
	}
	var effects []emit.Effect
	for _, u := range old {
		var kept []string
		if i := slices.IndexFunc(now.Uses, func(n hookdata.Use) bool { return n.Host == u.Host }); i >= 0 {
			kept = now.Uses[i].Disallowed
		}
		if i := slices.IndexFunc(b.Items, func(item emit.Item) bool {
			return item.Name == u.Host && (item.Source.Kind == model.KindSkill || item.Source.Kind == model.KindCommand)
		}); i >= 0 {
			effects = append(effects, PromptGains(b.Items[i].Source.Kind, u.Host, u.Disallowed, kept)...)
		}
	}
	return effects
}
