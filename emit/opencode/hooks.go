package opencode

import (
	_ "embed" // for the shim
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/opencode/adapter"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/model"
)

//go:embed hooks.js
var hooksShim string

var (
	hookGrant = convert.Loss{Rule: "hook-permission", Severity: model.Warning,
		Why: "opencode run answers a prompt itself before a hook can. Elsewhere the prompt shows until the hook has answered.",
		Fix: "For opencode run, allow the commands in your own OpenCode config."}
	hookAllow = convert.Loss{Rule: "hook-allow", Severity: model.Note,
		Why: `opencode run refuses a prompt before a hook's "allow" can answer it, and has nobody to put an "ask" to.`,
		Fix: "Nothing, unless you use opencode run with rules that ask."}
	hookCompact = convert.Loss{Rule: "hook-compact", Severity: model.Warning,
		Why: "OpenCode compacts whatever a hook answers. What the hook prints does reach the summary.",
		Fix: "Nothing, unless the hook is meant to block."}
)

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
		switch h.Event {
		case hook.PreToolUse:
			j.Report(hookAllow, h.Source.At, h.Event, `%s hooks: in opencode run, "ask" refuses and "allow" skips no prompt`, h.Event)
		case hook.PermissionRequest:
			j.Report(hookGrant, h.Source.At, h.Event, "%s hooks: they cannot answer for opencode run", h.Event)
		case hook.PreCompact:
			j.Report(hookCompact, h.Source.At, h.Event, "%s hooks: they cannot block", h.Event)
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
	j.Write("plugins/ceconv-"+filename.Stem(j.Plugin.Name)+".hooks.js", hooksShim)
}
