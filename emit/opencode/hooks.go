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
		if h.Model != "" && !strings.Contains(h.Model, "/") {
			j.Report(modelMalformed, h.Source.At, h.Event+" ("+h.Model+")", "a %s hook is not pinned to %q", h.Event, h.Model)
			h.Model = ""
		}
		switch h.Event {
		case hook.PreToolUse:
			if h.Prompt != "" || h.Builtin != "" && len(j.Setup().Ask) == 0 {
				break
			}
			j.Differs(hookAllow, h.Source.At, h.Event, `%s hooks: in opencode run, "ask" refuses and "allow" skips no prompt`, h.Event)
		case hook.PermissionRequest:
			j.Differs(hookGrant, h.Source.At, h.Event, "%s hooks: they cannot answer for opencode run", h.Event)
		case hook.PreCompact:
			j.Differs(hookCompact, h.Source.At, h.Event, "%s hooks: they cannot block", h.Event)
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
