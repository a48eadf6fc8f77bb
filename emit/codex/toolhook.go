package codex

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

var (
	hookNative = emit.Difference{Rule: "hook-native", Severity: model.Warning, Part: "Hooks",
		Claude: "An mcp_tool hook fills its input from Claude Code's event.",
		Why: "For a server that only Codex can reach, Codex makes the call from its own event. " +
			"It skips the call if a placeholder has no value there, as with a patch's file_path.",
		Fix: "Rewrite it as a command hook if it needs such a value."}
	hookJudge = emit.Difference{Rule: "hook-judge", Severity: model.Note, Part: "Hooks",
		Claude: "A prompt or agent hook asks the model from within the session.",
		Why: "Codex skips such hooks, so ceconv runs codex exec, read-only, each time. That needs codex on PATH, " +
			"and goes by your config.toml rather than the session's flags. A refusal cannot end the turn.",
		Fix: "You don't need to do anything."}
	hookBatch = emit.Difference{Rule: "hook-batch", Severity: model.Warning, Part: "Hooks",
		Claude: "A PostToolBatch hook can add context or end the turn.",
		Why:    "Codex runs the hook before the model's next step, but takes no answer from it.",
		Fix:    "Use PostToolUse to tell the model something."}
)

// callsTool reports whether Codex is to make an mcp_tool hook's call itself, over
// the model's connection. It would let a call through on an "ask", so it guards nothing.
func callsTool(h convert.Hook, reachable bool) bool {
	if reachable {
		return isExact(h)
	}
	return h.Event == hook.PostToolUse && (h.AllTools || !h.MCPTools && len(h.HostTools) > 0) ||
		slices.Contains([]string{hook.UserPromptSubmit, hook.SessionStart, hook.Stop, hook.SubagentStart, hook.SubagentStop, hook.PreCompact, hook.PostCompact}, h.Event)
}

// isExact reports whether Codex's own event gives a call all that Claude Code's does.
func isExact(h convert.Hook) bool {
	exact := h.Event == hook.UserPromptSubmit
	hookdata.Expand(h.Input, func(name string) (string, bool) {
		exact = exact && slices.Contains([]string{"prompt", "session_id", "cwd", "hook_event_name"}, name)
		return "", true
	})
	return exact
}

// nativeCall adds an mcp_tool hook that Codex runs without the runtime.
func (j *job) nativeCall(h convert.Hook, matcher string) {
	if !isExact(h) {
		j.Differs(hookNative, h.Source.At, h.Event, "a %s hook that calls an MCP tool passes it Codex's own values, not Claude Code's", h.Event)
	}
	if h.Event != hook.PostToolUse {
		matcher = h.Matcher
	}
	j.addHook(h.Event, matcher, struct {
		Type          string          `json:"type"`
		StatusMessage string          `json:"statusMessage"`
		Server        string          `json:"server"`
		Tool          string          `json:"tool"`
		Input         json.RawMessage `json:"input"`
		Timeout       int             `json:"timeout"`
	}{
		"mcp_tool", cmp.Or(h.Source.StatusMessage, j.Plugin.Name+": "+h.Tool), h.NativeServer, h.Tool,
		json.RawMessage(cmp.Or(h.Input, "{}")), max(1, int(h.Limit().Seconds())),
	})
}
