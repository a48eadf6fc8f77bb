package pi

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/pi/adapter"
	"github.com/ceconv/ceconv/internal/hookdata"
)

func (j *job) hooks() {
	var carried []convert.Hook
	for _, h := range j.Hooks(new(adapter.Adapter).Dialect()) {
		h.Model = j.ProviderModelOfHook(h, modelMalformed)
		tools := slices.Clone(h.HostTools)
		if h.MCPTools {
			tools = append(tools, "mcp__.*")
		}
		if !h.AllTools {
			if len(tools) == 0 {
				continue
			}
			h.Tools = "^(?:" + strings.Join(tools, "|") + ")$"
		}
		carried = append(carried, h)
	}
	limits := slices.DeleteFunc(slices.Clone(j.data.Limits), func(l hookdata.Limit) bool {
		return !slices.ContainsFunc(j.data.Agents, func(a agent) bool { return a.Name == l.Agent && a.Checked })
	})
	if j.data.Hooks = len(carried)+len(limits) > 0; !j.data.Hooks {
		return
	}
	data := j.HookData(carried)
	for _, h := range carried {
		data.Handlers = append(data.Handlers, h.Handler)
	}
	data.Limits = limits
	j.WriteHookData(data)
}
