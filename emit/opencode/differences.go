package opencode

import (
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

// differences lists what OpenCode cannot do as Claude Code does.
func differences() []emit.Difference {
	return convert.Differences("OpenCode", hookGrant, hookAllow, hookAuto, hookCompact, hookFunctions, convert.HelperOnce, languageTool, languageField,
		modelOnlyLost.Row("Commands and skills", "user-invocable: false hides a skill from the user."), textArguments, textSkill, setupAllow,
		limitNarrowed.Row("Agents", "An agent can have part of a tool, as with WebFetch(domain:example.com) or Edit(src/*.go)."),
		noNesting.Row("Agents", "An agent that has the Agent tool can start other agents."))
}

var (
	textArguments = emit.Difference{Rule: "text-arguments", Part: "Commands",
		Claude: "A command's arguments reach the model as you typed them.",
		Why: "OpenCode reads $& and $$ in them as replacement patterns, and runs what stands in backticks after an exclamation mark. " +
			"The shim prevents both, but a plugin that needs no shim for anything else gets none, because it slows every start.",
		Fix: "In such a plugin's commands, write $$ for each dollar sign, or send the text as a second message."}
	textSkill = emit.Difference{Rule: "skill-arguments", Part: "Commands",
		Claude: "The model can pass arguments to a skill that it loads.",
		Why:    "OpenCode's skill tool takes none, so a line tells the model what the placeholders stand for. It runs the inline commands that use them itself.",
		Fix:    "You don't need to do anything."}
	hookGrant = emit.Difference{Rule: "hook-permission", Severity: model.Warning, Part: "Hooks",
		Claude: "A PermissionRequest hook answers before any prompt is shown.",
		Why:    "opencode run answers a prompt itself before a hook can. Elsewhere the prompt shows until the hook has answered.",
		Fix:    "For opencode run, allow the commands in your own OpenCode config."}
	hookAllow = emit.Difference{Rule: "hook-allow", Severity: model.Note, Part: "Hooks",
		Claude: `A hook's "allow" skips the permission prompt, also in print mode.`,
		Why:    `opencode run refuses a prompt before a hook's "allow" can answer it, and has nobody to put an "ask" to.`,
		Fix:    "If you use opencode run, allow those calls in your own OpenCode config."}
	hookAuto = emit.Difference{Rule: "hook-auto", Part: "Hooks",
		Claude: `A hook's "ask" prompts you, whatever your rules allow.`,
		Why: `With --auto, OpenCode would answer the prompt itself, so the call is refused instead. ` +
			"If you turn auto-approval on from the menu, ceconv can only tell by how fast the answer comes, and on a very busy machine the call may run. " +
			"A program that answers OpenCode's prompts over its API answers these too.",
		Fix: "Leave auto-approval off where such a hook matters."}
	hookFunctions = emit.Difference{Rule: "hook-env-once", Part: "Hooks",
		Claude: "The script in CLAUDE_ENV_FILE runs before each command, so it can also define functions.",
		Why:    "It runs once. OpenCode's commands get the variables that it sets, and its functions only if your shell is bash.",
		Fix:    "Put a function into bin/ as a script."}
	hookCompact = emit.Difference{Rule: "hook-compact", Severity: model.Warning, Part: "Hooks",
		Claude: "A PreCompact hook can block the compaction.",
		Why:    "OpenCode compacts whatever a hook answers. What the hook prints does reach the summary.",
		Fix:    "If the hook is meant to block, keep using the plugin in Claude Code."}
)
