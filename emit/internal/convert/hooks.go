package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/private"
	"github.com/ceconv/ceconv/model"
)

var (
	hookDead = Loss{"hook-never-runs", model.Warning,
		"It never runs in Claude Code either.",
		"Mend it in the plugin: ceconv validate says how."}
	hookField = Loss{"hook-field", model.Note,
		"{host} has no such setting. The hook still runs.",
		"You don't need to do anything."}
	hooksLeftOut = Loss{"hook-left-out", model.Warning,
		"--only converts just the named components, so the hooks guard nothing.",
		"Convert the whole plugin to get its hooks."}
)

// A Hook is a handler that the bridge can run.
type Hook struct {
	hookdata.Handler
	Source *model.Hook

	// The host's tools that its matcher may select: all, or else these of the
	// host's own and perhaps those of MCP servers. Other events have AllTools.
	AllTools  bool
	HostTools []string
	MCPTools  bool

	// NativeServer is the server whose Tool the host calls itself: see [Native.Calls].
	NativeServer string
}

// Hooks returns the handlers that can run in a host with this dialect, and
// reports the rest.
func (j *Job) Hooks(d *hookdata.Dialect) []Hook {
	hooks := slices.Concat(j.setupHooks(d), j.styleHooks(d))
	seen := map[string]bool{}
	for _, source := range j.allHooks() {
		matcher, ok := j.carries(source, d)
		if !ok {
			continue
		}
		h := Hook{Handler: j.handler(source.Hook), Source: source.Hook, AllTools: true}
		h.Skill, h.Agent, h.Once = source.skill, source.agent, source.Once && source.skill != ""
		if hook.IsToolEvent(h.Event) {
			j.selectTools(&h, matcher, d.Tools)
		}
		if source.Type == "mcp_tool" && !j.toolCall(&h) {
			continue
		}
		words := h.NativeServer + string(jsontext.Line(h.Words()))
		if seen[words] {
			continue // Claude Code runs it once too
		}
		seen[words] = true
		j.reportHook(h)
		hooks = append(hooks, h)
	}
	return slices.Concat(hooks, j.useHooks(d, hooks), j.shellHooks(d, hooks))
}

func describe(h *model.Hook) string {
	return h.Event + " " + h.Type + " hook"
}

// carries reports a handler that cannot run at all.
func (j *Job) carries(h scoped, d *hookdata.Dialect) (hook.Matcher, bool) {
	matcher, err := hook.ParseMatcher(h.Matcher)
	_, matches := (&hook.Input{Event: h.Event}).Subject()
	loss, why := hookDead, ""
	switch {
	case len(j.Options.Only) > 0 && h.skill+h.agent == "":
		loss = hooksLeftOut
	case !slices.Contains(hook.Events, h.Event):
		why = ": Claude Code has no such event"
	case !slices.Contains(d.Events, h.Event):
		loss = lossOf(hookEvent)
	case asksModel(h.Hook) && !hook.TakesPrompts(h.Event):
		why = ": that event takes no such hook"
	case asksModel(h.Hook) && d.Judge == nil && !d.ShimAsks:
		loss = notConverted
	case strings.TrimSpace(h.Command+h.URL+h.Prompt+h.Tool) == "":
		why = ": it has nothing to run"
	case err != nil && matches:
		why = ": its matcher is not a valid expression"
	case h.If != "" && !hook.IsToolEvent(h.Event):
		why = `: "if" is only for events about a tool`
	default:
		return matcher, true
	}
	j.Report(loss, h.At, h.Event+" ("+h.Type+")", "the %s on line %d is left out%s", describe(h.Hook), h.At.Line, why)
	return matcher, false
}

func (j *Job) handler(h *model.Hook) hookdata.Handler {
	// A setting reaches the handler as a variable, never as text for its shell.
	settings := func(text string) string {
		return hookdata.Expand(text, func(name string) (string, bool) {
			key, ok := strings.CutPrefix(name, "user_config.")
			if ok {
				j.Setting(key, h.At)
			}
			return "${" + private.Variable(key) + "}", ok
		})
	}
	out := hookdata.Handler{Event: h.Event, Matcher: h.Matcher, If: h.If, Timeout: h.Timeout, Async: h.Async}
	if f, _ := h.Fields.Get("asyncRewake"); f.Value == true {
		out.Async, out.Rewake = true, true
	}
	if h.OnFailure == "block" && hook.Blockable(h.Event) && !out.Async {
		out.OnFailure = h.OnFailure
	}
	out.Advisory = h.Event == hook.PreToolUse && hookdata.IsAdvisory(h.Command)
	if asksModel(h) {
		j.question(&out, h)
		return out
	} else if h.Type == "http" {
		out.URL, out.AllowedEnvVars, out.Headers = settings(h.URL), h.AllowedEnvVars, maps.Clone(h.Headers)
		for _, name := range slices.Sorted(maps.Keys(h.Headers)) {
			out.Headers[name] = settings(h.Headers[name])
		}
		return out
	}
	out.Command, out.Shell = settings(h.Command), h.Shell
	if h.Args != nil {
		out.Shell = hookdata.NoShell
	}
	for _, arg := range h.Args {
		out.Args = append(out.Args, settings(arg))
	}
	return out
}

// selectTools finds the host's tools that a matcher may select, and reports
// those of Claude Code's that it selects in vain.
func (j *Job) selectTools(h *Hook, matcher hook.Matcher, tools []hookdata.Tool) {
	matches := func(name string) bool {
		ok, err := matcher.Match(name)
		return ok || err != nil
	}
	seen := []string{"Write", "Edit", "Task"} // through a patch, and as Agent
	for _, t := range tools {
		if t.Patch != "" && (matches("Write") || matches("Edit")) || t.Claude != "" && matches(t.Claude) {
			h.HostTools = append(h.HostTools, t.Name)
		}
		if !t.Partial {
			seen = append(seen, t.Claude)
		}
	}
	h.AllTools = len(h.HostTools) == len(tools) && matches("mcp__any__tool")
	h.MCPTools = matcher.Names() == nil || strings.Contains(h.Matcher, "mcp__")
	var missed []string
	for _, t := range toolset.All {
		if !h.AllTools && !t.Retired && matches(t.Name) && !slices.Contains(seen, t.Name) && (t.Name != "NotebookEdit" || !matches("Edit")) {
			missed = append(missed, t.Name)
		}
	}
	at, names, runs := h.Source.At, strings.Join(missed, ", "), len(h.HostTools) > 0 || h.MCPTools
	switch {
	case len(missed) > 0 && runs:
		j.Differs(hookTool, at, h.Event+" ("+names+")", "the %s on line %d does not run for %s", describe(h.Source), at.Line, names)
	case len(missed) > 0:
		j.Differs(hookTool, at, h.Event+" ("+names+")", "the %s on line %d is left out: it is only for %s", describe(h.Source), at.Line, names)
	case !runs:
		j.Report(hookDead, at, h.Event+" ("+h.Matcher+")", "the %s on line %d is left out: its matcher %q names no tool", describe(h.Source), at.Line, h.Matcher)
	}
}

func (j *Job) reportHook(h Hook) {
	for _, f := range slices.Concat(h.Source.Group, h.Source.Fields) {
		switch f.Key {
		case "matcher", "hooks", "description", "type", "command", "args", "shell", "url", "headers", "allowedEnvVars",
			"if", "timeout", "async", "asyncRewake", "onFailure", "once", "prompt", "model", "continueOnBlock", "server", "tool", "input":
		default:
			if f.Key != "statusMessage" || !j.Dialect.HookStatus {
				j.Report(hookField, f.At, f.Key, "a hook will not use its setting %s", f.Key)
			}
		}
	}
}

// ScriptMentions reports whether a handler's command, or a file of the plugin
// that the command names, holds the word.
func (j *Job) ScriptMentions(h Hook, word string) bool {
	return strings.Contains(h.String()+j.Scripts(h.String()), word)
}

// HookData lists the handlers as effects, and returns what the runtime needs
// to run them.
func (j *Job) HookData(hooks []Hook) hookdata.Data {
	data := hookdata.Data{Version: hookdata.Version, Plugin: j.Plugin.Name, Project: j.Options.UserRoot == "", Loose: j.Plugin.Loose, Within: j.Setup().Within}
	for _, h := range hooks {
		if h.Builtin != "" { // it only instructs or restricts
			continue
		}
		effect := emit.Effect{Kind: "hook", Name: h.Event, Detail: h.String()}
		if len(h.AllowedEnvVars) > 0 {
			effect.Detail += ", and may send it the variables " + strings.Join(h.AllowedEnvVars, ", ")
		}
		j.Bundle.Effects = append(j.Bundle.Effects, effect)
		// Any script may use the root. A .claude folder has none, and can be huge.
		if h.Command != "" && (!j.Plugin.Loose || strings.Contains(h.String(), hook.EnvPluginRoot)) {
			j.UseRoot()
		}
	}
	data.Uses, data.ServersOff = j.uses, j.Options.ServersOff
	seen := map[hookdata.Name]bool{}
	for _, item := range j.Bundle.Items {
		name := hookdata.NameOf(hookdata.Item{Kind: item.Kind, Name: item.Name, Plugin: item.Plugin, Source: item.Source}, j.Plugin.Loose)
		if !seen[name] && (len(hooks) > 0 || name.Kind != model.KindSkill) {
			seen[name], data.Names = true, append(data.Names, name)
		}
	}
	if len(hooks) > 0 {
		data.Env = j.hookSettings()
		data.Private = slices.DeleteFunc(slices.Clone(j.Options.Private), func(variable string) bool {
			return data.Env[variable] == "" && !slices.ContainsFunc(hooks, func(h Hook) bool { return h.Mentions(variable) })
		})
	}
	return data
}

func (j *Job) hookSettings() map[string]string {
	env := map[string]string{}
	for _, s := range j.Plugin.Settings {
		if _, given := j.Options.Settings[s.Key]; given || j.IsPrivate(private.Variable(s.Key)) || s.Required || s.Default != nil {
			if value, ok := j.Setting(s.Key, cmp.Or(s.At, j.Plugin.At)); ok {
				env[private.Variable(s.Key)] = value
			}
		}
	}
	return env
}

// WriteHookData adds the runtime's data file to the bundle.
func (j *Job) WriteHookData(data hookdata.Data) {
	j.Write(hookDataPath(j.Plugin.Name), string(jsontext.File(data)))
	j.Bundle.NeedsRuntime = true
}

func hookDataPath(plugin string) string { return layout.Plugin(plugin) + "/" + hookdata.DataFile }
