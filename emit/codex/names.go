package codex

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/codex/adapter"
	"github.com/ceconv/ceconv/model"
)

// agentFor returns the agent that stands in for one of Claude Code's own.
func agentFor(claude string) string {
	name, _ := adapter.Adapter{}.Dialect().Agent(claude)
	return name
}

// toolFor returns the tool that does the work of one of Claude Code's, or "".
func toolFor(claude string) string {
	switch claude {
	case "Read", "Glob", "Grep", "Bash", "NotebookRead", "LS":
		return "exec_command"
	case "Edit", "Write", "NotebookEdit", "MultiEdit":
		return "apply_patch"
	case "Agent", "Task":
		return "spawn_agent"
	case "AskUserQuestion":
		return "request_user_input_async"
	case "SendMessage":
		return "send_message"
	case "ListAgents":
		return "list_agents"
	}
	return ""
}

// mcpTool returns the name of a server's tool.
func mcpTool(server, tool string) string {
	return strings.ReplaceAll("mcp__"+server+"__"+tool, "-", "_")
}

// reserves reports whether Codex has, or cannot invoke, that name.
func reserves(kind model.Kind, name string) bool {
	var own []string
	switch kind {
	case model.KindAgent:
		own = []string{"default", "explorer", "worker"}
	case model.KindCommand, model.KindSkill:
		own = []string{"imagegen", "openai-docs", "skill-creator", "skill-installer",
			// Codex takes these, after a dollar sign, for environment variables.
			"home", "lang", "path", "pwd", "shell", "temp", "term", "tmp", "tmpdir", "user", "xdg_config_home"}
	}
	return slices.Contains(own, strings.ToLower(name))
}
