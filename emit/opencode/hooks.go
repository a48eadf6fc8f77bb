package opencode

import (
	_ "embed" // for the shim
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/internal/glue"
	"github.com/ceconv/ceconv/emit/opencode/adapter"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/claude/hook"
)

//go:embed hooks.js
var hooksShim string

func (j *job) hooks() {
	var carried []convert.Hook
	for _, h := range j.Hooks(new(adapter.Adapter).Dialect()) {
		tools := slices.Clone(h.HostTools)
		if h.MCPTools { // they are <server>_<tool>
			tools = append(tools, "(?!apply_patch$).*_.*")
		}
		if !h.AllTools {
			if len(tools) == 0 {
				continue
			}
			h.Tools = "^(?:" + strings.Join(tools, "|") + ")$"
		}
		h.Model = j.ProviderModelOfHook(h, modelMalformed)
		switch h.Event {
		case hook.PreToolUse:
			if h.Prompt != "" || h.Builtin != "" && len(j.Setup().Ask) == 0 || !j.MayGive(h, convert.AsksOrAllows) {
				break
			}
			j.Differs(hookAllow, h.Source.At, h.Event, "in opencode run, a %s hook can neither ask you nor skip a prompt", h.Event)
		case hook.PermissionRequest:
			j.Differs(hookGrant, h.Source.At, h.Event, "a %s hook cannot answer prompts in opencode run", h.Event)
		case hook.PreCompact:
			if j.MayGive(h, convert.Blocks) {
				j.Differs(hookCompact, h.Source.At, h.Event, "a %s hook cannot stop OpenCode from compacting", h.Event)
			}
		}
		carried = append(carried, h)
	}
	if len(carried) == 0 {
		return
	}
	data := j.HookData(carried)
	for _, h := range carried {
		data.Handlers = append(data.Handlers, h.Handler)
	}
	j.WriteHookData(data)
	j.Write("plugins/ceconv-"+filename.Stem(j.Plugin.Name)+".hooks.js", glue.Within(hooksShim))
}
