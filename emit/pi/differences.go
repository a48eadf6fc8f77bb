package pi

import (
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

// differences lists what Pi cannot do as Claude Code does.
func differences() []emit.Difference {
	all := convert.Differences("Pi", projectSubfolder, noPrompts, agentTool, agentServers, skillMenu, serverSSE,
		convert.HelperOnce, convert.LanguageServers)
	// Pi shows the hint, and no-prompts says what becomes of the grant.
	return slices.DeleteFunc(all, func(d emit.Difference) bool { return d.Rule == "argument-hint" || d.Rule == "allowed-tools" })
}

var (
	projectSubfolder = emit.Difference{Rule: "project-subfolder", Part: "Projects",
		Claude: "An installed plugin works in whichever folder the session starts.",
		Why:    "Pi loads .pi only from the folder in which it starts. In a subfolder it has none of the project's plugins, so no guard holds, and it does not say so.",
		Fix:    "Start Pi at the project's top, or install the plugin for all projects with ceconv install."}
	noPrompts = emit.Difference{Rule: "no-prompts", Part: "Permissions",
		Claude: "You are asked before a call that no rule allows, and a PermissionRequest hook can answer for you.",
		Why:    `Pi runs every call unless a hook or a rule refuses it or says "ask", so "allow" and allowed-tools have nothing to skip.`,
		Fix:    "Write deny or ask rules for what must not run unasked, and carry them over with ceconv sync."}
	agentTool = emit.Difference{Rule: "agent-tool", Severity: model.Warning, Part: "Agents",
		Claude: "An agent has every tool that it lists, such as WebFetch and WebSearch.",
		Why:    "Pi has no such tool, so the agent works with its other tools.",
		Fix:    "Give the agent Bash, or an MCP server that does the same work."}
	agentServers = emit.Difference{Rule: "agent-servers", Part: "Agents",
		Claude: "An agent shares the session's MCP servers.",
		Why:    "An agent is a Pi process of its own, and starts the servers again. It does not see what a server remembers, such as a browser's open page.",
		Fix:    "Tell the agent all that it needs in its task."}
	skillMenu = emit.Difference{Rule: "user-invocable", Severity: model.Note, Part: "Skills",
		Claude: "A skill with user-invocable: false is for the model alone.",
		Why:    "Pi lets you start any skill, as /skill:NAME.",
		Fix:    "You don't need to do anything."}
	serverSSE = emit.Difference{Rule: "server-transport", Severity: model.Warning, Part: "Servers",
		Claude: "A server can use the older SSE transport.",
		Why:    "Pi speaks only streamable HTTP, so the server connects only if it offers that at the same address.",
		Fix:    "Use the server's streamable HTTP address, which often ends in /mcp."}
)
