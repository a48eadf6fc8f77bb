package pi

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/pi/adapter"
	"github.com/ceconv/ceconv/model"
)

// agentFor returns the agent that stands in for one of Claude Code's own.
func agentFor(claude string) string {
	name, _ := adapter.Adapter{}.Dialect().Agent(claude)
	return name
}

// toolFor returns the tool that does the work of one of Claude Code's, or "".
// Only an agent that lists Glob or Grep has tools of its own for those.
func toolFor(claude string) string {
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
		return adapter.AgentTool
	case "AskUserQuestion":
		return adapter.QuestionTool
	}
	return ""
}

// mcpTool returns the name of a server's tool.
func mcpTool(server, tool string) string {
	return strings.ReplaceAll("mcp__"+server+"__"+tool, "-", "_")
}

// reserves reports whether Pi, or the extension, has something of that name.
func reserves(kind model.Kind, name string) bool {
	var own []string
	switch kind {
	case model.KindAgent:
		own = []string{"general-purpose", "explore", "plan"}
	case model.KindCommand:
		own = []string{"bug", "changelog", "clone", "compact", "copy", "debug", "export", "fork", "hotkeys", "import", "llama", "login", "logout",
			"mcp", "model", "name", "new", "quit", "reload", "resume", "scoped-models", "session", "settings", "share", "thinking", "tree", "trust"}
	}
	return slices.Contains(own, strings.ToLower(name))
}
