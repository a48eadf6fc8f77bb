package opencode

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/opencode/adapter"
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
	case "NotebookEdit", "MultiEdit":
		return "edit"
	case "NotebookRead", "LS":
		return "read"
	case "Write":
		return "write"
	}
	return permissionFor(claude)
}

// permissionFor returns the permission that stands for one of Claude Code's tools, or "".
func permissionFor(claude string) string {
	switch claude {
	case "Read", "Glob", "Grep", "Edit", "Bash", "Skill", "WebFetch", "WebSearch", "LSP", "TodoWrite":
		return strings.ToLower(claude)
	case "Write":
		return "edit"
	case "Agent", "Task":
		return "task"
	case "AskUserQuestion":
		return "question"
	}
	return ""
}

// mcpTool returns the name of a server's tool.
func mcpTool(server, tool string) string { return server + "_" + tool }

// reserves reports whether an item of that name would replace, or hide behind,
// something of OpenCode's own.
func reserves(kind model.Kind, name string) bool {
	var own []string
	switch kind {
	case model.KindAgent:
		own = []string{"build", "plan", "general", "explore", "title", "summary", "compaction"}
	case model.KindCommand, model.KindSkill: // every skill is a slash command too
		own = []string{"init", "review", "agents", "clear", "compact", "connect", "editor", "exit", "export",
			"help", "mcps", "models", "new", "quit", "redo", "resume", "sessions", "share", "skills", "status",
			"summarize", "themes", "undo", "unshare"}
	default: // a server's tools are <server>_<tool>, and so is a permission for them
		own = []string{"external", "doom", "plan", "apply"}
	}
	return slices.Contains(own, strings.ToLower(name))
}
