// Package adapter turns the events that OpenCode's shim sends into Claude
// Code's. It is part of ceconv's hook runtime, and of no use to other programs.
package adapter

import (
	"context"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
)

// Adapter is the hook adapter for OpenCode.
type Adapter struct{}

// Dialect says how OpenCode shows its work to hooks.
func (Adapter) Dialect() *hookdata.Dialect { return &dialect }

// Serve answers one request from the shim.
func (Adapter) Serve(ctx context.Context, r *bridge.Runner, _ []string, input []byte) ([]byte, error) {
	return r.ServeShim(ctx, input, splitMCP)
}

var dialect = hookdata.Dialect{
	Host: "opencode", Sigil: "/", ShimAsks: true, ToolFor: ToolFor, MCPTool: MCPTool,
	Instructions: instructions, Loads: loads, ShellVar: "OPENCODE",
	Events: []string{hook.PreToolUse, hook.PostToolUse, hook.PostToolUseFailure, hook.PermissionRequest, hook.UserPromptSubmit,
		hook.SessionStart, hook.SessionEnd, hook.Stop, hook.SubagentStart, hook.SubagentStop, hook.PreCompact, hook.Notification,
		hook.PostCompact, hook.PostToolBatch, hook.UserPromptExpansion, hook.StopFailure},
	Tools: []hookdata.Tool{
		{Name: "bash", Claude: "Bash", Output: commandOutput},
		{Name: "read", Claude: "Read", Args: [][2]string{{"filePath", "file_path"}}, Output: fileContent},
		{Name: "write", Claude: "Write", Args: [][2]string{{"filePath", "file_path"}}},
		{Name: "edit", Claude: "Edit", Args: [][2]string{
			{"filePath", "file_path"}, {"oldString", "old_string"}, {"newString", "new_string"}, {"replaceAll", "replace_all"}}},
		{Name: "apply_patch", Patch: "patchText"},
		{Name: "glob", Claude: "Glob"},
		{Name: "grep", Claude: "Grep", Args: [][2]string{{"include", "glob"}}},
		{Name: "task", Claude: "Agent"},
		{Name: "skill", Claude: "Skill", Args: [][2]string{{"name", "skill"}}},
		{Name: "question", Claude: "AskUserQuestion"},
		{Name: "todowrite", Claude: "TodoWrite"},
		{Name: "webfetch", Claude: "WebFetch"},
		{Name: "websearch", Claude: "WebSearch"},
		{Name: "lsp", Claude: "LSP"},
	},
	// Plan only reads, and OpenCode's plan is no subagent.
	Agents: [][2]string{{"general-purpose", "general"}, {"Explore", "explore"}, {"Plan", "explore"}, {"Bash", "general"}},
}

// splitMCP finds the server in a tool's name. OpenCode joins server and tool
// with a character that both may hold, so the longest server that fits wins.
func splitMCP(name string, servers []string) (server, tool string, ok bool) {
	for _, s := range servers {
		s = toolset.Word(s)
		if rest, fits := strings.CutPrefix(name, s+"_"); fits && len(s) > len(server) {
			server, tool = s, rest
		}
	}
	return server, tool, server != ""
}
