package convert

import "github.com/ceconv/ceconv/model"

// Names.
var (
	nameReserved = Loss{"name-built-in", model.Note,
		"{host} already uses the short name for something of its own.",
		"Use the new name. References in the plugin's text follow it."}
	nameOfUser = Loss{"name-taken", model.Warning,
		"You already have one of that name, and it is left as it is.",
		"Use the new name. To replace the other one, such as a copy that the Bun CLI installed, run again with --force."}
	serverOfUser = Loss{"name-taken", model.Warning,
		"Your config already has a server of that name, which is left as it is.",
		"Use the new name. If both are the same server, remove your own entry."}
	nameOfPlugin = Loss{"name-shared", model.Note,
		"Another installed plugin has the short name.",
		"Use the new name. References in the plugin's text follow it."}
	nameChanged = Loss{"name-changed", model.Note,
		"The name is not valid in {host}, is used twice in the plugin, or was different when first installed.",
		"Use the new name. References in the plugin's text follow it."}
	aliasLost = Loss{"alias", model.Note,
		"{host} knows a command or skill by one name only.",
		"Use the main name. References in the plugin's text follow it."}
)

// Parts of a plugin.
var (
	nothingCarried = Loss{"nothing-to-convert", model.Warning,
		"None of its parts can be used in {host}, so nothing is written for it.",
		"Keep using this plugin in Claude Code."}
	extraLost = Loss{"no-counterpart", model.Warning,
		"{host} cannot run this kind of part.",
		"Set it up in {host} yourself, or keep using it in Claude Code."}
	notConverted = Loss{"no-counterpart", model.Warning,
		"ceconv does not convert this kind of part for {host}.",
		"Set it up in {host} yourself, or keep using it in Claude Code."}
	settingUnset = Loss{"setting-unset", model.Warning,
		"Claude Code asks for this value when the plugin is enabled, and {host} does not.",
		"Run the same command with --set KEY=VALUE. A secret is kept outside the project, where only you can read it."}
	settingExposed = Loss{"setting-secret", model.Warning,
		"The plugin marks the value as sensitive, and it is now in a plain file.",
		"Pass --set 'KEY=${VARIABLE}' instead, and set that variable where {host} runs."}
	settingWithheld = Loss{"setting-secret", model.Note,
		"Claude Code keeps a sensitive value from the model too.",
		"Use the value in a hook or an MCP server instead."}
	fileRenamed = Loss{"file-renamed", model.Warning,
		"Its name is not valid on Windows, or differs from another only in case. Links to it follow; scripts that name it do not.",
		"Rename the file in the plugin."}
	nestedSkill = Loss{"nested-skill", model.Warning,
		"{host} would load every SKILL.md inside a skill's folder as a skill, and Claude Code does not.",
		"Give the file another name in the plugin, or move it to skills/NAME/ if it is meant as a skill."}
	transportLost = Loss{"server-transport", model.Warning,
		"{host} talks to servers only over standard input and HTTP.",
		"Use the server's HTTP address, if it has one."}
	serverBlank = Loss{"server-no-address", model.Warning,
		"The plugin leaves the address for its user to fill in.",
		"If you use this server, add it to your {host} config with its address."}
)

// Header fields.
var (
	fieldUnknown = Loss{"field-unknown", model.Note,
		"Claude Code ignores this setting too.",
		"Check its spelling, or remove it."}
	fieldLost = Loss{"field-not-carried", model.Warning,
		"{host} has no such setting, so its default applies.",
		"If the behaviour matters, ask for it in the body."}
	hintLost = Loss{"argument-hint", model.Note,
		"The menu in {host} shows no argument hint. Arguments work as before.",
		"Mention the arguments in the description if users need them."}
	grantLost = Loss{"allowed-tools", model.Note,
		"A converted plugin is given no permissions, so your own settings in {host} apply and you may be asked.",
		"Allow the tools in your own {host} config if you trust them everywhere."}
	modelUnmapped = Loss{"model", model.Warning,
		"{host} does not know Claude's names for models.",
		"To choose one, add --model ALIAS=MODEL to the same command."}
	descriptionCut = Loss{"description-shortened", model.Warning,
		"A skill's description holds at most 1,024 characters, so the model does not see the rest.",
		"Shorten it in the plugin, with the most telling words first."}
)

// References in text.
var (
	userOnlyTarget = Loss{"user-only-reference", model.Warning,
		"Claude Code would refuse. Here the model is given its file to read instead.",
		"Remove disable-model-invocation from it, or address the sentence to the user."}
	unknownTarget = Loss{"unknown-reference", model.Warning,
		"It is not part of what was converted, so it is left as written and may not exist in {host}.",
		"Convert the plugin that has it into the same place, or correct the name."}
	unknownTool = Loss{"unknown-tool", model.Warning,
		"No tool that {host} always offers does the same, so the name is left as written and the model must manage with those that it has.",
		"Reword the text so that it does not depend on the tool."}
	toolReplaced = Loss{"tool-replaced", model.Note,
		"{host} has no tool that is called in the same way, so the model is told what to do instead.",
		"You don't need to do anything."}
	inlineDeferred = Loss{"inline-command", model.Note,
		"The model is told to run an inline command, under your permissions, instead of getting its output at once.",
		"Allow the command if you are asked about it."}
	variableLost = Loss{"variable", model.Warning,
		"{host} does not fill in this value, so the model sees the placeholder.",
		"Reword the text so that it does not depend on the value."}
)
