// Package vocab holds OpenCode's names for things, which both the emitter and
// the hook adapter need.
package vocab

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// Agent returns the agent that stands in for one of Claude Code's own.
func Agent(claude string) string {
	if claude == "Explore" || claude == "Plan" { // Plan only reads, and OpenCode's plan is no subagent
		return "explore"
	}
	return "general"
}

// Tool returns the tool that does the work of one of Claude Code's, or "".
func Tool(claude string) string {
	switch claude {
	case "NotebookEdit", "MultiEdit":
		return "edit"
	case "NotebookRead", "LS":
		return "read"
	case "Write":
		return "write"
	}
	return Permission(claude)
}

// Permission returns the permission that stands for one of Claude Code's tools, or "".
func Permission(claude string) string {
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

// MCPTool returns the name of a server's tool.
func MCPTool(server, tool string) string { return server + "_" + tool }

// Reserves reports whether an item of that name would replace, or hide behind,
// something of OpenCode's own.
func Reserves(kind model.Kind, name string) bool {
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
