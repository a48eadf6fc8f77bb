package adapter

import "strings"

// ToolFor returns the tool that does the work of one of Claude Code's, or "".
func ToolFor(claude string) string {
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

// MCPTool returns the name of a server's tool.
func MCPTool(server, tool string) string {
	return strings.ReplaceAll("mcp__"+server+"__"+tool, "-", "_")
}
