package adapter

import "strings"

// ToolFor returns the tool that does the work of one of Claude Code's, or "".
func ToolFor(claude string) string {
	switch claude {
	case "Read", "Glob", "Grep", "Edit", "Write", "Bash", "Skill", "WebFetch", "WebSearch", "LSP", "TodoWrite":
		return strings.ToLower(claude)
	case "NotebookEdit", "MultiEdit":
		return "edit"
	case "NotebookRead", "LS":
		return "read"
	case "Agent", "Task":
		return "task"
	case "AskUserQuestion":
		return "question"
	}
	return ""
}

// MCPTool returns the name of a server's tool.
func MCPTool(server, tool string) string { return server + "_" + tool }
