// Package toolset knows what Claude Code gives its model: its tools, its own
// agents, and how it names the tools of MCP servers.
package toolset

import "strings"

// A Tool is one of Claude Code's tools.
type Tool struct {
	Name    string
	Instead string // advice for the model in a host that has nothing like it

	// Retired marks a name that plugins still list, and that grants nothing.
	Retired bool
}

// All lists Claude Code's tools.
var All = []Tool{
	{Name: "Read"}, {Name: "Glob"}, {Name: "Grep"}, {Name: "Edit"}, {Name: "Write"}, {Name: "Bash"},
	{Name: "Agent"}, {Name: "Task"},
	{Name: "Skill", Instead: "read that skill's SKILL.md"},
	{Name: "WebFetch", Instead: "use your web tool, or else fetch the page in the shell"},
	{Name: "WebSearch", Instead: "use your web tool, if you have one"},
	{Name: "LSP"}, {Name: "AskUserQuestion"},
	{Name: "TodoWrite", Instead: "keep the list with your plan tool, or else in your replies"},
	{Name: "NotebookEdit"},
	{Name: "MultiEdit", Retired: true}, {Name: "NotebookRead", Retired: true},
	{Name: "LS", Retired: true}, {Name: "BashOutput", Retired: true},
	{Name: "SendMessage"}, {Name: "ListAgents"},
	{Name: "TaskCreate"}, {Name: "TaskGet"}, {Name: "TaskList"}, {Name: "TaskUpdate"},
	{Name: "TaskStop"}, {Name: "KillShell"}, {Name: "TeamCreate"}, {Name: "TeamDelete"},
	{Name: "EnterPlanMode"}, {Name: "ExitPlanMode"}, {Name: "EnterWorktree"}, {Name: "ExitWorktree"},
	{Name: "CronCreate"}, {Name: "CronDelete"}, {Name: "CronList"}, {Name: "ScheduleWakeup"},
	{Name: "Monitor"}, {Name: "ReportFindings"}, {Name: "ToolSearch"}, {Name: "Workflow"},
}

// Lookup returns the tool of that name.
func Lookup(name string) (Tool, bool) {
	for i := range All { // by index: this is asked of every word in CamelCase
		if All[i].Name == name {
			return All[i], true
		}
	}
	return Tool{}, false
}

// Agents lists Claude Code's own agents that other hosts can stand in for.
var Agents = []string{"general-purpose", "Explore", "Plan", "Bash"}

// Agent returns the right spelling of one of [Agents], written in any case.
func Agent(written string) (string, bool) {
	for _, name := range Agents {
		if strings.EqualFold(name, written) {
			return name, true
		}
	}
	return "", false
}

// Server returns what Claude Code calls a plugin's server in the names
// of its tools, which are mcp__<that>__<tool>.
func Server(plugin, server string) string {
	return Word("plugin_" + plugin + "_" + server)
}

// SplitMCP splits "mcp__server__tool". The tool is empty if name stands for a
// whole server.
func SplitMCP(name string) (server, tool string, ok bool) {
	rest, ok := strings.CutPrefix(name, "mcp__")
	server, tool, _ = strings.Cut(rest, "__")
	return server, tool, ok && server != ""
}

// Word replaces what is not allowed in a tool's name with underscores.
func Word(name string) string {
	return strings.Map(func(r rune) rune {
		if IsWord(r) {
			return r
		}
		return '_'
	}, name)
}
