package codex

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/model"
)

// reportHook names what Codex does otherwise for a handler.
func (j *job) reportHook(h convert.Hook) {
	report := func(d emit.Difference, what string) {
		j.Differs(d, h.Source.At, h.Event, "a %s hook %s", h.Event, what)
	}
	if h.Prompt != "" {
		report(hookJudge, "asks the model through a second Codex, which takes longer")
	}
	if h.Rewake {
		report(hookAsync, "that runs in the background cannot wake the model in Codex")
	} else if h.Async && (h.Event == hook.Stop || h.Event == hook.SubagentStop) {
		report(hookAsync, "that runs in the background is heard by you in Codex, not by the model")
	}
	if h.Event == hook.PreToolUse && h.MCPTools && strings.Contains(h.Matcher, "mcp__") {
		report(hookMCPName, "may get underscores for the hyphens in an MCP tool's name in Codex")
	}
	if strings.Contains(h.Source.Command, "hook permitter") {
		report(hookPermitter, "the permitter never approves anything")
	}
	switch h.Event {
	case hook.PreToolUse:
		if !h.Async && h.Prompt == "" && j.MayGive(h, convert.AsksOrAllows) {
			report(hookAnswers, "cannot ask you or skip a prompt in Codex, so a call that it would ask about is refused")
		}
	case hook.PostToolUse:
		if j.ScriptMentions(h, "ToolOutput") {
			report(hookOutput, "cannot replace all of a tool's output in Codex")
		}
		if slices.Contains(h.HostTools, "spawn_agent") && !h.AllTools {
			report(hookSpawn, "does not see an agent's result in Codex")
		}
	case hook.PostToolUseFailure:
		if h.AllTools || h.MCPTools || !slices.Equal(h.HostTools, []string{"Bash"}) {
			report(hookFailures, "runs in Codex only when a shell command fails")
		}
	case hook.Notification:
		if h.Matcher != "permission_prompt" {
			report(hookNotices, "runs in Codex only for permission prompts")
		}
	case hook.PreCompact:
		report(hookCompact, "cannot guide the summary in Codex")
	case hook.UserPromptSubmit:
		if j.MayGive(h, convert.Blocks) {
			report(hookQuiet, "can block a prompt, but codex exec does not show why")
		}
	case hook.PostToolBatch:
		report(hookBatch, "runs in Codex, but its answer is ignored")
	}
}

// reportLimit names the part of an agent's limits that no hook can enforce.
func (j *job) reportLimit(a *model.Agent) {
	at := convert.At(&a.Component, "tools")
	if a.Tools != nil && !slices.Contains(a.Tools, "WebSearch") || slices.Contains(a.DisallowedTools, "WebSearch") {
		j.Differs(limitWeb, at, a.Short, "agent %q can search the web, although its tools leave that out", a.Short)
	}
}
