package host

import "strings"

// A HookTool is a tool as a host shows it to hooks, and what Claude Code calls it.
type HookTool struct {
	Name   string
	Claude string      // empty for a patch, which is a Write or an Edit for each file
	Args   [][2]string // arguments that the two name differently: the host's, then Claude's

	// Partial marks a tool that does only a little of what Claude Code's does.
	Partial bool
}

// Patch is the name of the patch tool in both hosts.
const Patch = "apply_patch"

// OpenCodeHookTools lists OpenCode's own tools.
var OpenCodeHookTools = []HookTool{
	{Name: "bash", Claude: "Bash"},
	{Name: "read", Claude: "Read", Args: [][2]string{{"filePath", "file_path"}}},
	{Name: "write", Claude: "Write", Args: [][2]string{{"filePath", "file_path"}}},
	{Name: "edit", Claude: "Edit", Args: [][2]string{
		{"filePath", "file_path"}, {"oldString", "old_string"}, {"newString", "new_string"}, {"replaceAll", "replace_all"}}},
	{Name: Patch},
	{Name: "glob", Claude: "Glob"},
	{Name: "grep", Claude: "Grep", Args: [][2]string{{"include", "glob"}}},
	{Name: "task", Claude: "Agent"},
	{Name: "skill", Claude: "Skill", Args: [][2]string{{"name", "skill"}}},
	{Name: "question", Claude: "AskUserQuestion"},
	{Name: "todowrite", Claude: "TodoWrite"},
	{Name: "webfetch", Claude: "WebFetch"},
	{Name: "websearch", Claude: "WebSearch"},
	{Name: "lsp", Claude: "LSP"},
}

var spawnArgs = [][2]string{{"agent_type", "subagent_type"}, {"message", "prompt"}, {"task_name", "description"}}

// CodexHookTools lists the tools of Codex that Claude Code has too. Codex reads
// and searches through the shell. Some models get its agent tools in a namespace.
var CodexHookTools = []HookTool{
	{Name: "Bash", Claude: "Bash"},
	{Name: Patch},
	{Name: "spawn_agent", Claude: "Agent", Args: spawnArgs},
	{Name: "collaborationspawn_agent", Claude: "Agent", Args: spawnArgs},
	{Name: "view_image", Claude: "Read", Args: [][2]string{{"path", "file_path"}}, Partial: true},
}

// CodexInert reports whether a tool of Codex's reaches no file, program or
// server of itself, so that an agent's list of tools has no say in it. Calls
// made from "exec" come to hooks one by one.
func CodexInert(tool string) bool {
	return among(CodexBare(tool), "exec", "wait", "write_stdin", "update_plan", "tool_search", "list_agent_models",
		"request_user_input", "request_user_input_async", "send_message_to_user_async",
		"clocksleep", "clockcurr_time", "clock__curr_time", "wait_agent", "list_agents", "send_message")
}

// CodexBare returns the name of one of Codex's agent tools without the
// namespace that some models get it in.
func CodexBare(tool string) string {
	return strings.TrimPrefix(strings.TrimPrefix(tool, "collaboration"), "multi_agent_v1")
}

// CodexEvent returns the event of Codex's that carries one of Claude Code's, or
// "" if none does. OpenCode's shim carries the same events.
func CodexEvent(event string) string {
	switch event {
	case "PostToolUseFailure":
		return "PostToolUse"
	case "Notification":
		return "PermissionRequest"
	case "PreToolUse", "PostToolUse", "PermissionRequest", "UserPromptSubmit", "SessionStart", "SessionEnd",
		"Stop", "SubagentStart", "SubagentStop", "PreCompact":
		return event
	}
	return ""
}
