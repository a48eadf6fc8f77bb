package adapter

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// KeptName is how much Pi keeps of a tool's name that is longer than maxName.
const (
	KeptName = 55
	maxName  = 64
)

// ToolFor returns the tool that does the work of one of Claude Code's, or "".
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

// MCPTool returns the name of a server's tool, or a pattern for several.
func MCPTool(server, tool string) string {
	if name := joined(server, tool); len(name) <= maxName || strings.Contains(name, "*") {
		return name
	}
	return HashedTool(server, tool)
}

// HashedTool returns the name of a server's tool if the plain one is too long, or is another's too.
func HashedTool(server, tool string) string {
	sum := sha256.Sum256([]byte(server + "\x00" + tool))
	return fmt.Sprintf("%.*s_%x", KeptName, joined(server, tool), sum[:4])
}

func joined(server, tool string) string {
	return strings.ReplaceAll("mcp__"+server+"__"+tool, "-", "_")
}
