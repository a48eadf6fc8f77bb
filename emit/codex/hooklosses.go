package codex

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/model"
)

// reportHook names what Codex does otherwise for a handler.
func (j *job) reportHook(h convert.Hook) {
	report := func(d emit.Difference, what string) {
		j.Differs(d, h.Source.At, h.Event, "%s hooks: %s", h.Event, what)
	}
	if h.Prompt != "" {
		report(hookJudge, "the model is asked through codex exec")
	}
	if h.Rewake {
		report(hookAsync, "asyncRewake does not wake the model")
	} else if h.Async && (h.Event == hook.Stop || h.Event == hook.SubagentStop) {
		report(hookAsync, "what an async one says reaches you, not the model")
	}
	if h.Event == hook.PreToolUse && h.MCPTools && strings.Contains(h.Matcher, "mcp__") {
		report(hookMCPName, "an MCP tool's name may have underscores for hyphens")
	}
	if strings.Contains(h.Source.Command, "hook permitter") {
		report(hookPermitter, "the permitter never approves anything")
	}
	switch h.Event {
	case hook.PreToolUse:
		if !h.Async {
			report(hookAnswers, `"ask", "allow" and "continue": false are weaker`)
		}
	case hook.PostToolUse:
		if j.ScriptMentions(h, "ToolOutput") {
			report(hookOutput, "not all of a tool's output can be replaced")
		}
		if slices.Contains(h.HostTools, "spawn_agent") && !h.AllTools {
			report(hookSpawn, "an agent's result is not seen")
		}
	case hook.PostToolUseFailure:
		if h.AllTools || h.MCPTools || !slices.Equal(h.HostTools, []string{"Bash"}) {
			report(hookFailures, "only failed commands are seen")
		}
	case hook.Notification:
		if h.Matcher != "permission_prompt" {
			report(hookNotices, "only permission prompts are seen")
		}
	case hook.PreCompact:
		report(hookCompact, "their output does not reach the summary")
	case hook.UserPromptSubmit:
		report(hookQuiet, "codex exec hides the reason for a block")
	case hook.PostToolBatch:
		report(hookBatch, "their answers are not taken")
	}
}

// reportLimit names the parts of an agent's limits that no hook can enforce.
func (j *job) reportLimit(a *model.Agent) {
	at := convert.At(&a.Component, "tools")
	if a.Tools != nil && !slices.Contains(a.Tools, "WebSearch") || slices.Contains(a.DisallowedTools, "WebSearch") {
		j.Differs(limitWeb, at, a.Short, "agent %q can still search the web", a.Short)
	}
	isRead := func(r perm.Rule) bool { return r.Tool == "Read" }
	narrowed := func(r perm.Rule) bool { return isRead(r) && r.Pattern != "" }
	if slices.ContainsFunc(perm.ParseAll(a.Tools), narrowed) || slices.ContainsFunc(perm.ParseAll(a.DisallowedTools), isRead) {
		j.Differs(limitReads, at, a.Short, "agent %q can read any file (%s)", a.Short,
			strings.Join(slices.DeleteFunc(slices.Concat(a.Tools, a.DisallowedTools), func(t string) bool { return !strings.HasPrefix(t, "Read") }), ", "))
	}
}
