package adapter

import "strings"

// ToolFor returns the tool that does the work of one of Claude Code's, or "".
// Only an agent that lists Glob or Grep has tools of its own for those.
func ToolFor(claude string) string {
	switch claude {
	case "Read", "NotebookRead":
		return "read"
	case "Write":
		return "write"
	case "Edit", "MultiEdit", "NotebookEdit":
		return "edit"
	case "Bash":
		return "bash"
	case "Glob":
		return "find"
	case "Grep":
		return "grep"
	case "LS":
		return "ls"
	case "Agent", "Task":
		return AgentTool
	case "AskUserQuestion":
		return QuestionTool
	}
	return ""
}

// MCPTool returns the name of a server's tool.
func MCPTool(server, tool string) string {
	return strings.ReplaceAll("mcp__"+server+"__"+tool, "-", "_")
}
