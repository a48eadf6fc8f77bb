// Package adapter turns Codex's hook events into Claude Code's, and the answers
// back. It is part of ceconv's hook runtime, and of no use to other programs.
package adapter

import (
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// Adapter is the hook adapter for Codex.
type Adapter struct{}

// Dialect says how Codex shows its work to hooks.
func (Adapter) Dialect() *hookdata.Dialect { return &dialect }

var dialect = hookdata.Dialect{
	Host: "codex", Sigil: "$", ReadsByShell: true, Governs: governs, ToolFor: ToolFor, MCPTool: MCPTool,
	UserRoot: userRoot, Commands: Commands, NoEnvFile: true, SigilAnywhere: true, Judge: judge,
	Instructions: []string{"AGENTS.md"}, ShellVar: "CODEX_THREAD_ID", SessionVar: "CODEX_THREAD_ID",
	Events: []string{hook.PreToolUse, hook.PostToolUse, hook.PostToolUseFailure, hook.PermissionRequest, hook.UserPromptSubmit,
		hook.SessionStart, hook.SessionEnd, hook.Stop, hook.SubagentStart, hook.SubagentStop, hook.PreCompact, hook.Notification,
		hook.PostCompact, hook.PostToolBatch, hook.UserPromptExpansion},
	// Some models get Codex's agent tools in a namespace.
	Tools: []hookdata.Tool{
		{Name: "Bash", Claude: "Bash"},
		{Name: "apply_patch", Patch: "command"},
		{Name: "spawn_agent", Claude: "Agent", Args: spawnArgs},
		{Name: "collaborationspawn_agent", Claude: "Agent", Args: spawnArgs},
		{Name: "view_image", Claude: "Read", Args: [][2]string{{"path", "file_path"}}, Partial: true},
	},
	Agents: [][2]string{{"general-purpose", "default"}, {"Explore", "explorer"}, {"Plan", "explorer"}, {"Bash", "worker"}},
}

var spawnArgs = [][2]string{{"agent_type", "subagent_type"}, {"message", "prompt"}, {"task_name", "description"}}

func governs(tool string) string {
	switch strings.TrimPrefix(strings.TrimPrefix(tool, "collaboration"), "multi_agent_v1") {
	case "exec", "wait", "write_stdin", "update_plan", "tool_search", "list_agent_models",
		"request_user_input", "request_user_input_async", "send_message_to_user_async",
		"clocksleep", "clockcurr_time", "clock__curr_time", "wait_agent", "list_agents", "send_message":
		// These reach no file, program or server of themselves. Calls made from
		// "exec" come to hooks one by one.
		return ""
	case "followup_task", "send_input", "resume_agent", "interrupt_agent", "close_agent":
		return "Agent" // they put another agent to work
	}
	return tool
}

// Timeout returns the timeout for a handler's entry. It leaves the runtime time
// to give up first, and to run the handler for each file of a patch.
func Timeout(h hookdata.Handler) time.Duration {
	if h.Event == hook.SessionEnd {
		return 3 * time.Second // the most that Codex accepts
	}
	limit := h.Limit()
	if matcher, err := hook.ParseMatcher(h.Matcher); err == nil && hook.IsToolEvent(h.Event) {
		writes, _ := matcher.Match("Write")
		if edits, _ := matcher.Match("Edit"); writes || edits {
			limit = max(limit, min(10*limit, hookdata.Handler{}.Limit()))
		}
	}
	return limit.Truncate(time.Second) + 5*time.Second
}

// InBackground reports whether Codex itself runs a handler without waiting for
// it. At a session's end, the runtime sees to it that the handler outlives Codex.
func InBackground(h hookdata.Handler) bool { return h.Async && h.Event != hook.SessionEnd }
