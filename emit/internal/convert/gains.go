package convert

import (
	"strings"

	"github.com/ceconv/ceconv/emit"
)

// AgentGains returns the effect of an agent's gaining these tools, if there are any.
func AgentGains(agent string, tools []string) []emit.Effect {
	if len(tools) == 0 {
		return nil
	}
	return []emit.Effect{{Kind: "agent", Name: agent, Detail: "gains " + strings.Join(tools, ", ")}}
}
