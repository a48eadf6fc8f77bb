package convert

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// AgentGains returns the effect of an agent's gaining these tools, if there are any.
func AgentGains(agent string, tools []string) []emit.Effect {
	if len(tools) == 0 {
		return nil
	}
	return []emit.Effect{{Kind: "agent", Name: agent, Detail: "gains " + strings.Join(tools, ", ")}}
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
