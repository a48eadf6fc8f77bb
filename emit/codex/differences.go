package codex

import (
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

// differences lists what Codex cannot do as Claude Code does.
func differences() []emit.Difference {
	return convert.Differences("Codex", hookAnswers, hookFailures, hookSpawn, hookOutput, hookAsync, hookMCPName, hookNotices,
		hookCompact, hookEnvFile, hookQuiet, hookSessionID, hookOutsideGit, hookWorktree, textInline, packageInline, textArguments, limitWeb,
		hookNative, hookPermitter, hookJudge, hookBatch, serverEnvironment, helperEnvironment, relayedSignIn, serverCallback, convert.LanguageServers, convert.Denials,
		urlLost.Row("Servers", "A variable can stand anywhere in a server's address or headers."),
		sseLost.Row("Servers", "A server can be reached over SSE."),
		modelOnlyLost.Row("Commands and skills", "user-invocable: false hides a skill from the user."),
		setupAsk, setupAllow, setupSize, setupWeb)
}

var (
	hookAnswers = emit.Difference{Rule: "hook-answers", Severity: model.Warning, Part: "Hooks",
		Claude: `A hook's "ask" prompts you, its "allow" skips a prompt, and "continue": false ends the turn.`,
		Why: `A hook cannot make Codex prompt, skip a prompt or end a turn. "ask" refuses the call and hands it to you, ` +
			`"allow" leaves your approval settings in force, and "continue": false only tells the model to stop.`,
		Fix: "If a step is refused that you would have approved, do it yourself."}
	hookPermitter = emit.Difference{Rule: "hook-permitter", Severity: model.Warning, Part: "Hooks",
		Claude: "The permitter approves other spellings of the commands that you allow.",
		Why:    "Codex asks only because of one of its rules or its sandbox, and an approval would override those.",
		Fix:    "Leave this plugin out for Codex, and allow the commands with Codex's own prefix_rule."}
	hookFailures = emit.Difference{Rule: "hook-failures", Severity: model.Warning, Part: "Hooks",
		Claude: "PostToolUseFailure runs for every tool that fails.",
		Why:    "Codex tells hooks of a failed shell command, but not of a patch or another tool that fails.",
		Fix:    "If the hook must see other tools fail, keep using the plugin in Claude Code."}
	hookSpawn = emit.Difference{Rule: "hook-agent-result", Severity: model.Warning, Part: "Hooks",
		Claude: "PostToolUse on Agent runs when the agent is done, and gets its result.",
		Why:    "In Codex the call returns as the agent starts, so the hook runs early and gets no result.",
		Fix:    "Use SubagentStop to act on what an agent has done."}
	hookOutput = emit.Difference{Rule: "hook-output", Severity: model.Warning, Part: "Hooks",
		Claude: "A PostToolUse hook can replace all of a tool's output before the model sees it.",
		Why: "In Codex the model gets the new output, but a script of its own that made the call stops there. " +
			"What a slow command prints while it is still running reaches the model before any hook.",
		Fix: "If the hook hides secrets, also refuse the commands that print them, in a PreToolUse hook."}
	hookAsync = emit.Difference{Rule: "hook-async", Severity: model.Warning, Part: "Hooks",
		Claude: "What an async hook says reaches the model, and asyncRewake can start a new turn with it.",
		Why:    "The hook still runs. Its output reaches the model at the next step, but starts no new turn. Output from a Stop or SubagentStop hook is only shown to you.",
		Fix:    "Remove async and asyncRewake if the model must act on the output."}
	hookMCPName = emit.Difference{Rule: "hook-mcp-name", Severity: model.Note, Part: "Hooks",
		Claude: "A hook gets an MCP tool's name as the server spells it.",
		Why: "Codex turns hyphens into underscores, and tells the true name only once the tool has run. " +
			"Before that, a hook gets the spelling that is in its matcher or in the plugin's files, or else the underscores.",
		Fix: "Write out the tool's name in the matcher or the script."}
	hookNotices = emit.Difference{Rule: "hook-notification", Severity: model.Warning, Part: "Hooks",
		Claude: "Notification runs for every notice, such as that the session is idle.",
		Why:    "Codex has no such event. The hook runs when Codex asks for permission, and for no other notice.",
		Fix:    "Use Stop to hear that Codex is waiting, or set notify in config.toml."}
	hookCompact = emit.Difference{Rule: "hook-compact", Severity: model.Warning, Part: "Hooks",
		Claude: "What a PreCompact hook prints guides the summary.",
		Why:    "Codex takes no instructions for the summary from a hook.",
		Fix:    `To restore context, use SessionStart with the matcher "compact".`}
	hookEnvFile = emit.Difference{Rule: "hook-env-file", Severity: model.Note, Part: "Hooks",
		Claude: "Every command of the model's has the programs in bin/, and what SessionStart hooks write to CLAUDE_ENV_FILE.",
		Why: "In Codex a hook has each command load a script first. It leaves alone plain reading, a command that an allow rule of yours covers, " +
			"and PowerShell. If a Codex hook of your own also rewrites commands, only the slower of the two counts.",
		Fix: "If those commands need the variables, set them before you start Codex."}
	hookQuiet = emit.Difference{Rule: "hook-reason", Severity: model.Note, Part: "Hooks",
		Claude: "Print mode shows why a hook blocked a prompt.",
		Why:    "codex exec prints that a prompt was blocked, but not why. Its other interfaces get the reason.",
		Fix:    "You don't need to do anything."}
	hookSessionID = emit.Difference{Rule: "hook-session-id", Part: "Hooks",
		Claude: "The model's commands have CLAUDE_CODE_SESSION_ID, so a script can leave a note for the hooks of its own session.",
		Why:    "In Codex commands have it only if a plugin sets variables or has a bin/. They always have the same value in CODEX_THREAD_ID.",
		Fix:    "Run one session at a time in a folder where such a plugin is at work."}
	hookOutsideGit = emit.Difference{Rule: "hook-outside-git", Part: "Hooks",
		Claude: "An installed plugin works in whichever folder the session starts.",
		Why:    "Outside git, Codex loads a project's hooks, agents and skills only if it starts at the project's top.",
		Fix:    "Start Codex there, run git init, or install the plugin for all projects with ceconv install."}
	hookWorktree = emit.Difference{Rule: "hook-worktree", Part: "Hooks",
		Claude: "An installed plugin works in every linked git worktree.",
		Why:    "In a linked worktree Codex runs the hooks of the main checkout, and none at all if the worktree has no .codex folder.",
		Fix:    "Commit the converted files and have them in both checkouts, or use ceconv install."}
	textInline = emit.Difference{Rule: "inline-hook", Severity: model.Note, Part: "Commands",
		Claude: "The output of each inline command is put into the text.",
		Why: "Codex changes nothing in a skill's text. A hook sends the output beside it, but since hooks run outside the sandbox, " +
			"only for commands that just read the project. The model is told to run the others, and all of them until you have reviewed the hook.",
		Fix: "Review the hook with /hooks, which saves the model a step."}
	packageInline = emit.Difference{Rule: "package-inline", Severity: model.Note, Part: "Commands",
		Claude: "Inline commands are expanded however the plugin was installed.",
		Why:    "In Codex that takes a hook, and the package of a plugin with no hooks or limits carries no program to run one. The model is told to run them.",
		Fix:    "You don't need to do anything."}
	textArguments = emit.Difference{Rule: "text-placeholders", Part: "Commands",
		Claude: "Arguments replace their placeholders, and a file named with @ is attached.",
		Why:    "Codex changes nothing in a skill's text, so a line at its top tells the model what each placeholder stands for, and to read such files.",
		Fix:    "You don't need to do anything."}
	limitWeb = emit.Difference{Rule: "agent-web-search", Severity: model.Warning, Part: "Agents",
		Claude: "An agent without WebSearch cannot search the web.",
		Why:    "The model's provider runs web searches, so no hook can refuse one. The agent's other limits hold.",
		Fix:    `To rule searches out, set web_search = "disabled" in config.toml.`}
)
