// Package adapter turns the events that Pi's extension sends into Claude Code's.
// It is part of ceconv's hook runtime, and of no use to other programs.
package adapter

import (
	"context"
	"encoding/json"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
)

// The tools that the extension adds to Pi's. Any other extension with the same
// name for a tool would clash with it.
const (
	AgentTool    = "ceconv_agent"
	QuestionTool = "ceconv_ask"
)

// Adapter is the hook adapter for Pi.
type Adapter struct{}

// Dialect says how Pi shows its work to hooks.
func (Adapter) Dialect() *hookdata.Dialect { return &dialect }

// Serve answers one request from the extension. Pi turns the hyphens in an MCP
// tool's name into underscores. The extension adds the true name where it knows that.
func (Adapter) Serve(ctx context.Context, r *bridge.Runner, _ []string, input []byte) ([]byte, error) {
	return r.ServeShim(ctx, input, func(name string, _ []string) (server, tool string, ok bool) {
		if _, _, ok := toolset.SplitMCP(name); !ok {
			return "", "", false
		}
		var call struct {
			Name string `json:"tool_name"`
			MCP  struct{ Server, Tool string }
		}
		if json.Unmarshal(input, &call) == nil && call.MCP.Tool != "" {
			if r.LearnTool(call.MCP.Server, call.MCP.Tool); name == call.Name {
				return call.MCP.Server, toolset.Word(call.MCP.Tool), true
			}
		}
		return toolset.SplitMCP(r.Unfold(name))
	})
}

var filePath = [2]string{"path", "file_path"}

var dialect = hookdata.Dialect{
	Host: "pi", Sigil: "/", ShimAsks: true, Governs: governs, ToolFor: ToolFor, MCPTool: MCPTool,
	Instructions: []string{"AGENTS.md", "CLAUDE.md"}, Loads: loads,
	ShellVar: "PI_CODING_AGENT", SessionVar: "CLAUDE_CODE_SESSION_ID",
	Events: []string{hook.PreToolUse, hook.PostToolUse, hook.PostToolUseFailure, hook.UserPromptSubmit,
		hook.SessionStart, hook.SessionEnd, hook.Stop, hook.SubagentStart, hook.SubagentStop, hook.PreCompact, hook.Notification,
		hook.PostCompact, hook.PostToolBatch, hook.UserPromptExpansion, hook.StopFailure},
	// The extension sends an edit for each of its changes, and "skill" for the reading of a skill's file.
	Tools: []hookdata.Tool{
		{Name: "bash", Claude: "Bash"},
		{Name: "powershell", Claude: "Bash"},
		{Name: "read", Claude: "Read", Args: [][2]string{filePath}},
		{Name: "write", Claude: "Write", Args: [][2]string{filePath}},
		{Name: "edit", Claude: "Edit", Args: [][2]string{filePath, {"oldText", "old_string"}, {"newText", "new_string"}}},
		{Name: "find", Claude: "Glob"},
		{Name: "ls", Claude: "Glob"},
		{Name: "grep", Claude: "Grep", Args: [][2]string{{"ignoreCase", "-i"}, {"limit", "head_limit"}}},
		{Name: "skill", Claude: "Skill", Args: [][2]string{{"name", "skill"}}},
		{Name: AgentTool, Claude: "Agent"},
		{Name: QuestionTool, Claude: "AskUserQuestion"},
	},
	Agents: [][2]string{{"general-purpose", "general-purpose"}, {"Explore", "Explore"}, {"Plan", "Plan"}, {"Bash", "general-purpose"}},
}

func governs(tool string) string {
	switch tool {
	case "codemode", "tool_search": // the calls that they lead to come to hooks one by one
		return ""
	case "list_mcp_resources", "list_mcp_resource_templates":
		return "ListMcpResourcesTool"
	case "read_mcp_resource":
		return "ReadMcpResourceTool"
	}
	return tool
}
