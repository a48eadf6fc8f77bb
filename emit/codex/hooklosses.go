package codex

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/model"
)

var (
	hookAnswers = convert.Loss{Rule: "hook-answers", Severity: model.Warning,
		Why: `A hook cannot make Codex prompt, skip a prompt or end a turn. "ask" refuses the call and hands it to you, ` +
			`"allow" leaves your approval settings in force, and "continue": false only tells the model to stop.`,
		Fix: "Nothing, if the hook only blocks, rewrites or adds context. Otherwise do a refused step yourself."}
	hookFailures = convert.Loss{Rule: "hook-failures", Severity: model.Warning,
		Why: "Codex tells hooks of a failed shell command, but not of a patch or another tool that fails.",
		Fix: "Nothing, if the hook is only about commands."}
	hookSpawn = convert.Loss{Rule: "hook-agent-result", Severity: model.Warning,
		Why: "In Codex the call returns as the agent starts, so the hook runs early and gets no result.",
		Fix: "Use SubagentStop to act on what an agent has done."}
	hookNotices = convert.Loss{Rule: "hook-notification", Severity: model.Warning,
		Why: "Codex has no such event. The hook runs when Codex asks for permission, and for no other notice.",
		Fix: "Use Stop to hear that Codex is waiting, or set notify in config.toml."}
	hookCompact = convert.Loss{Rule: "hook-compact", Severity: model.Warning,
		Why: "Codex takes no instructions for the summary from a hook.",
		Fix: `To restore context, use SessionStart with the matcher "compact".`}
	hookEnvFile = convert.Loss{Rule: "hook-env-file", Severity: model.Warning,
		Why: "A hook cannot set variables for Codex's shell, so what it writes there has no effect.",
		Fix: "Set the variables before you start Codex."}
	hookQuiet = convert.Loss{Rule: "hook-reason", Severity: model.Note,
		Why: "codex exec prints that a prompt was blocked, but not why. Its other interfaces get the reason.",
		Fix: "Nothing."}
	limitWeb = convert.Loss{Rule: "agent-web-search", Severity: model.Warning,
		Why: "The model's provider runs web searches, so no hook can refuse one. The agent's other limits hold.",
		Fix: `To rule searches out, set web_search = "disabled" in config.toml.`}
	limitReads = convert.Loss{Rule: "agent-read-limit", Severity: model.Warning,
		Why: "Codex reads through the shell, so a rule about which files may be read does not hold.",
		Fix: "Keep such files out of the sandbox's reach, or do not use this agent in Codex."}
)

// reportHook names what Codex does otherwise for a handler.
func (j *job) reportHook(h convert.Hook) {
	report := func(loss convert.Loss, what string) {
		j.Report(loss, h.Source.At, h.Event, "%s hooks: %s", h.Event, what)
	}
	switch h.Event {
	case hook.PreToolUse:
		if !h.Async {
			report(hookAnswers, `"ask", "allow" and "continue": false are weaker`)
		}
	case hook.PostToolUse:
		if slices.Contains(h.HostTools, "spawn_agent") && !h.AllTools {
			report(hookSpawn, "an agent's result is not seen")
		}
	case hook.PostToolUseFailure:
		if h.AllTools || h.MCPTools || !slices.Equal(h.HostTools, []string{"Bash"}) {
			report(hookFailures, "only failed commands are seen")
		}
	case hook.Notification:
		if h.Matcher != "permission_prompt" {
			report(hookNotices, "only permission prompts are seen")
		}
	case hook.PreCompact:
		report(hookCompact, "their output does not reach the summary")
	case hook.UserPromptSubmit:
		report(hookQuiet, "codex exec hides the reason for a block")
	case hook.SessionStart:
		if j.ScriptMentions(h, hook.EnvFile) {
			report(hookEnvFile, hook.EnvFile+" is not applied")
		}
	}
}

// reportLimit names the parts of an agent's limits that no hook can enforce.
func (j *job) reportLimit(a *model.Agent) {
	at := convert.At(&a.Component, "tools")
	if a.Tools != nil && !slices.Contains(a.Tools, "WebSearch") || slices.Contains(a.DisallowedTools, "WebSearch") {
		j.Report(limitWeb, at, a.Short, "agent %q can still search the web", a.Short)
	}
	isRead := func(r perm.Rule) bool { return r.Tool == "Read" }
	narrowed := func(r perm.Rule) bool { return isRead(r) && r.Pattern != "" }
	if slices.ContainsFunc(perm.ParseAll(a.Tools), narrowed) || slices.ContainsFunc(perm.ParseAll(a.DisallowedTools), isRead) {
		j.Report(limitReads, at, a.Short, "agent %q can read any file (%s)", a.Short,
			strings.Join(slices.DeleteFunc(slices.Concat(a.Tools, a.DisallowedTools), func(t string) bool { return !strings.HasPrefix(t, "Read") }), ", "))
	}
}
