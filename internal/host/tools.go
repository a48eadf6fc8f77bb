package host

import (
	"strings"
)

// A Tool is one of Claude Code's tools, and what does its work in each host.
// An empty name means that the host has nothing like it.
type Tool struct {
	Claude     string
	OpenCode   string // the tool that the model calls
	Permission string // the key that governs it in OpenCode
	Codex      string
	Instead    string // advice for the model in a host that has none

	// Retired marks a name that plugins still list, and that grants nothing
	// in Claude Code.
	Retired bool
}

// Tools lists the names of Claude Code's tools.
var Tools = []Tool{
	{Claude: "Read", OpenCode: "read", Permission: "read", Codex: "exec_command"},
	{Claude: "Glob", OpenCode: "glob", Permission: "glob", Codex: "exec_command"},
	{Claude: "Grep", OpenCode: "grep", Permission: "grep", Codex: "exec_command"},
	{Claude: "Edit", OpenCode: "edit", Permission: "edit", Codex: "apply_patch"},
	{Claude: "Write", OpenCode: "write", Permission: "edit", Codex: "apply_patch"},
	{Claude: "Bash", OpenCode: "bash", Permission: "bash", Codex: "exec_command"},
	{Claude: "Agent", OpenCode: "task", Permission: "task", Codex: "spawn_agent"},
	{Claude: "Task", OpenCode: "task", Permission: "task", Codex: "spawn_agent"},
	{Claude: "Skill", OpenCode: "skill", Permission: "skill", Instead: "read that skill's SKILL.md"},
	{Claude: "WebFetch", OpenCode: "webfetch", Permission: "webfetch", Instead: "use your web tool, or else fetch the page in the shell"},
	{Claude: "WebSearch", OpenCode: "websearch", Permission: "websearch", Instead: "use your web tool, if you have one"},
	{Claude: "LSP", OpenCode: "lsp", Permission: "lsp"},
	{Claude: "AskUserQuestion", OpenCode: "question", Permission: "question", Codex: "request_user_input_async"},
	{Claude: "TodoWrite", OpenCode: "todowrite", Permission: "todowrite", Instead: "keep the list with your plan tool, or else in your replies"},
	{Claude: "NotebookEdit", OpenCode: "edit", Codex: "apply_patch"},
	{Claude: "MultiEdit", OpenCode: "edit", Codex: "apply_patch", Retired: true},
	{Claude: "NotebookRead", OpenCode: "read", Codex: "exec_command", Retired: true},
	{Claude: "LS", OpenCode: "read", Codex: "exec_command", Retired: true},
	{Claude: "BashOutput", Retired: true},
	{Claude: "SendMessage", Codex: "send_message"},
	{Claude: "ListAgents", Codex: "list_agents"},
	{Claude: "TaskCreate"}, {Claude: "TaskGet"}, {Claude: "TaskList"}, {Claude: "TaskUpdate"},
	{Claude: "TaskStop"}, {Claude: "KillShell"}, {Claude: "TeamCreate"}, {Claude: "TeamDelete"},
	{Claude: "EnterPlanMode"}, {Claude: "ExitPlanMode"}, {Claude: "EnterWorktree"}, {Claude: "ExitWorktree"},
	{Claude: "CronCreate"}, {Claude: "CronDelete"}, {Claude: "CronList"}, {Claude: "ScheduleWakeup"},
	{Claude: "Monitor"}, {Claude: "ReportFindings"}, {Claude: "ToolSearch"}, {Claude: "Workflow"},
}

// ClaudeTool returns the row for one of Claude Code's tools.
func ClaudeTool(name string) (Tool, bool) {
	for i := range Tools { // by index: this is asked of every word in CamelCase, and rows are large
		if Tools[i].Claude == name {
			return Tools[i], true
		}
	}
	return Tool{}, false
}

// ClaudeServer returns what Claude Code calls a plugin's server in the names
// of its tools, which are mcp__<that>__<tool>.
func ClaudeServer(plugin, server string) string {
	return Word("plugin_" + plugin + "_" + server)
}

// SplitMCP splits "mcp__server__tool". The tool is empty if name stands for a
// whole server.
func SplitMCP(name string) (server, tool string, ok bool) {
	rest, ok := strings.CutPrefix(name, "mcp__")
	server, tool, _ = strings.Cut(rest, "__")
	return server, tool, ok && server != ""
}

// OpenCodeMCP returns OpenCode's name for a server's tool.
func OpenCodeMCP(server, tool string) string { return server + "_" + tool }

// CodexMCP returns Codex's name for a server's tool.
func CodexMCP(server, tool string) string {
	return strings.ReplaceAll("mcp__"+server+"__"+tool, "-", "_")
}

// Word replaces what is not allowed in a tool's name with underscores.
func Word(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}
