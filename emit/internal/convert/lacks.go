package convert

import (
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// These parts of a plugin are carried to no host, or not whole.
var (
	themeLost = emit.Difference{Rule: "theme", Severity: model.Warning, Part: "Themes",
		Claude: "A plugin can offer themes.",
		Why:    "A theme sets the colours of Claude Code's own interface, which are not those that {host} has.",
		Fix:    "Choose a theme in {host}."}
	settingLost = emit.Difference{Rule: "plugin-setting", Severity: model.Warning, Part: "Settings",
		Claude: "A plugin's settings.json can put one of its agents in the place of the main one, or set a status line.",
		Why:    "ceconv leaves {host}'s main agent and its interface as you have set them.",
		Fix:    "Ask for the plugin's agent by name, or change {host}'s settings yourself."}
	dependencyLost = emit.Difference{Rule: "dependency", Severity: model.Warning, Part: "Dependencies",
		Claude: "Installing a plugin also installs those that it depends on.",
		Why:    "ceconv converts only the plugins that you name.",
		Fix:    "Convert that plugin into the same place."}
	bundleLost = emit.Difference{Rule: "server-bundle", Severity: model.Warning, Part: "Servers",
		Claude: "A server can come as an .mcpb or .dxt bundle.",
		Why:    "{host} cannot load such a bundle, and ceconv does not unpack it.",
		Fix:    "Unpack it, and name its command in the plugin's .mcp.json."}
	// LanguageServers is for a host that has none.
	LanguageServers = emit.Difference{Rule: "language-server", Severity: model.Warning, Part: "Language servers",
		Claude: "A language server reports faults in the files that the model changes, and answers questions about code.",
		Why:    "{host} does not talk to language servers.",
		Fix:    "Have the model run your compiler or linter, or add a PostToolUse hook that does."}
	serverField = emit.Difference{Rule: "server-field", Severity: model.Warning, Part: "Servers",
		Claude: "A server's oauth can also name where its metadata is, or sign in through an identity provider.",
		Why:    "ceconv carries the client's ID, the callback port and the scopes. {host} finds the rest from the server's address.",
		Fix:    "If signing in fails, add the server to your own config with the settings that it needs."}
	serverRelayed = emit.Difference{Rule: "server-personal", Severity: model.Warning, Part: "Servers",
		Claude: "A server that you added for one project can have oauth or a headersHelper.",
		Why:    "ceconv keeps such a server to its project by standing between it and {host}, and then sends only its fixed headers.",
		Fix:    "Move the server to the project's .mcp.json, or to your own servers for all projects."}
	serverFolders = emit.Difference{Rule: "server-folders", Part: "Servers",
		Claude: "Every server of a plugin has CLAUDE_PLUGIN_ROOT, CLAUDE_PLUGIN_DATA and CLAUDE_PROJECT_DIR.",
		Why:    "Setting them takes a wrapper in {host}, so a server has them only if its entry uses one of the three, as any that the plugin ships does.",
		Fix:    "If a program from elsewhere reads them, name one in the server's env."}
	serverWait = emit.Difference{Rule: "server-timeout", Part: "Servers",
		Claude: "A server with no timeout may take hours over a call.",
		Why:    "{host}'s own limit, of minutes at most, then applies.",
		Fix:    "Give a slow server a timeout, in milliseconds."}
	hookServer = emit.Difference{Rule: "hook-server", Severity: model.Warning, Part: "Hooks",
		Claude: "An mcp_tool hook can call any server that is connected.",
		Why: "{host} cannot make this call for the hook, and ceconv can itself reach only a server of the same plugin, " +
			"over standard input or HTTP, that has neither oauth nor a headersHelper.",
		Fix: "Rewrite it as a command hook."}
	hookConnection = emit.Difference{Rule: "hook-connection", Severity: model.Note, Part: "Hooks",
		Claude: "An mcp_tool hook uses the connection that the model uses.",
		Why:    "{host} cannot make this call for the hook, so ceconv connects anew each time, and starts a local server a second time.",
		Fix:    "If the server keeps its state only in memory, keep using the plugin in Claude Code."}
	// Denials is for a host that has tools which hooks cannot tell apart.
	Denials = emit.Difference{Rule: "disallowed-tools", Severity: model.Warning, Part: "Commands and skills",
		Claude: "disallowed-tools takes any tool away until the next prompt.",
		Why:    "Where {host} does a tool's work in a way that no hook can tell apart, the model is told not to use it, but nothing stops it.",
		Fix:    "If tools other than Bash, Write, Edit, Agent and MCP tools matter, keep using the plugin in Claude Code."}
	styleAdded = emit.Difference{Rule: "output-style", Part: "Output styles",
		Claude: "An output style can replace the instructions on writing code, and you can change styles in a session.",
		Why:    "In {host} the style that was on at the conversion is added to the usual instructions.",
		Fix:    "To change styles, change the outputStyle setting and convert again."}
)

// lossOfExtra returns the reason why an extra is not carried.
func lossOfExtra(kind string) Loss {
	switch kind {
	case "theme":
		return lossOf(themeLost)
	case "setting":
		return lossOf(settingLost)
	case "dependency":
		return lossOf(dependencyLost)
	case "MCP bundle":
		return lossOf(bundleLost)
	case model.ExtraLanguageServer:
		return lossOf(LanguageServers)
	case model.ExtraStyle, model.ExtraProgram:
		return notConverted
	}
	return extraLost
}

// lacks lists what no host takes of a plugin's parts, headers and text.
func lacks() []emit.Difference {
	const prompts = "Commands and skills"
	return []emit.Difference{
		hookServer, hookConnection, serverField, serverRelayed, serverFolders, serverWait, bundleLost,
		transportLost.Row("Servers", "A server can also be reached over a WebSocket."),
		grantLost.Row(prompts, "allowed-tools lets a command use those tools without a prompt."),
		hintLost.Row(prompts, "The menu shows argument-hint."),
		aliasLost.Row(prompts, "A command or skill also answers to the name in its frontmatter."),
		fieldLost.Row("Frontmatter", "Keys such as effort, maxTurns, memory, isolation, background, paths and shell change how a component runs."),
		modelUnmapped.Row("Frontmatter", "A component or hook can ask for one of Claude's models."),
		cosmetic.Row("Frontmatter", "An agent is shown in its color."),
		unknownTool.Row("Text", "A text can name any of Claude Code's tools."),
		variableLost.Row("Text", "${CLAUDE_EFFORT} stands for the session's effort."),
		styleAdded, themeLost, settingLost, dependencyLost,
		extraLost.Row("Other parts", "A plugin can also have workflows, monitors, channels, hooks modules, network rules and experimental parts."),
	}
}

// Row returns a loss that a host forces as a row of its table.
func (l Loss) Row(part, claude string) emit.Difference {
	return emit.Difference{Rule: l.Rule, Severity: l.Severity, Part: part, Claude: claude, Why: l.Why, Fix: l.Fix}
}
