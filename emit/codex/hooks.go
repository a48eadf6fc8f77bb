package codex

import (
	"cmp"
	_ "embed" // for the glue
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex/adapter"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

var (
	//go:embed run.sh
	glue string
	//go:embed run.ps1
	windowsGlue string
)

// hookGroup has only keys that Codex knows: some others disable the whole file.
type hookGroup struct {
	Matcher string `json:"matcher,omitempty"`
	Hooks   []any  `json:"hooks"`
}

type hookHandler struct {
	Type           string `json:"type"`
	StatusMessage  string `json:"statusMessage"` // its name in /hooks too
	Command        string `json:"command"`
	CommandWindows string `json:"commandWindows"`
	Timeout        int    `json:"timeout"`
	Async          bool   `json:"async,omitempty"`
	OnFailure      string `json:"onFailure,omitempty"`
	ContextLimit   *int   `json:"additionalContextLimit,omitempty"`
}

func (j *job) hooks() {
	var carried []convert.Hook
	j.Native.Calls = callsTool
	for _, h := range j.Hooks(new(adapter.Adapter).Dialect()) {
		if matcher, ok := toolMatcher(h); h.NativeServer != "" {
			j.nativeCall(h, matcher)
			carried = append(carried, h)
		} else if ok {
			if h.Builtin == hookdata.BuiltinShell || h.Builtin == hookdata.BuiltinEnv {
				j.Differs(hookEnvFile, h.Source.At, j.Plugin.Name, "not every command gets the variables and programs of %q", j.Plugin.Name)
			}
			if h.Builtin == "" {
				j.reportHook(h)
			}
			j.addHook(carrier(h.Event), matcher, j.handlerEntry(h))
			carried = append(carried, h)
		}
	}
	limits := j.limits()
	if len(carried)+len(limits)+len(j.inline) == 0 {
		return
	}
	j.inlineHook()
	if len(limits) > 0 {
		limit := j.entry(j.Plugin.Name+": keep agents to their tools", line{glue: j.glue(), words: []string{hookdata.LimitsWord}, guards: true})
		j.addHook(hook.PreToolUse, "", limit)
		j.Bundle.Effects = append(j.Bundle.Effects, emit.Effect{Kind: "hook", Name: hook.PreToolUse, Detail: hookdata.LimitsPurpose})
	}
	if len(carried)+len(limits) > 0 {
		// Every plugin asks for this same entry, so the file has it once.
		j.addHook(hook.SessionStart, "", j.entry("ceconv: check that hooks can run", line{words: []string{hookdata.CheckWord}}))
	}
	data := j.HookData(carried)
	data.Limits, data.Inline = limits, j.inline
	j.WriteHookData(data)
	j.Write(j.glue()+".sh", glue)
	j.Write(j.glue()+".ps1", windowsGlue)
	j.Bundle.AddLasting("In Codex, type /hooks and trust each hook. Until then Codex runs none of them, guards included.", hooksFile)
}

// carrier returns the event of Codex's that carries one of Claude Code's.
func carrier(event string) string {
	switch event {
	case hook.PostToolUseFailure:
		return hook.PostToolUse
	case hook.Notification:
		return hook.PermissionRequest
	case hook.UserPromptExpansion:
		return hook.UserPromptSubmit
	case hook.PostToolBatch:
		return adapter.PreModelRequest
	}
	return event
}

// glue returns the path of the plugin's glue, without its ending.
func (j *job) glue() string { return layout.Plugin(j.Plugin.Name) + "/run" }

func (j *job) entry(name string, l line) hookHandler {
	const usualTimeout = 30
	l.userRoot = filepath.ToSlash(j.Options.UserRoot)
	e := hookHandler{Type: "command", StatusMessage: name, Command: l.posix(), CommandWindows: l.powerShell(), Timeout: usualTimeout}
	if l.guards { // the glue and the runtime refuse by themselves; this holds where even they are missing
		e.OnFailure = "block"
	}
	return e
}

func (j *job) handlerEntry(h convert.Hook) hookHandler {
	name := cmp.Or(h.Source.StatusMessage, j.Plugin.Name+": "+shortName(h.Handler))
	e := j.entry(name, line{glue: j.glue(), words: h.Words(), guards: h.Guards()})
	e.Timeout, e.Async = int(adapter.Timeout(h.Handler).Seconds()), adapter.InBackground(h.Handler)
	switch carrier(h.Event) {
	case hook.SessionStart, hook.UserPromptSubmit, hook.PreToolUse, hook.PostToolUse, hook.SubagentStart:
		e.ContextLimit = new(0) // none of Codex's: the runtime applies Claude Code's
	}
	return e
}

// shortName returns the name of a handler's script, or else how its command starts.
func shortName(h hookdata.Handler) string {
	words := strings.Fields(h.String())
	if i := slices.IndexFunc(words, func(w string) bool { return strings.Contains(w, "CLAUDE_") && strings.Contains(w, "/") }); i >= 0 {
		words = words[i:]
		words[0] = strings.Trim(path.Base(words[0]), `"';`)
	}
	const longest = 40
	name := strings.Join(words, " ")
	if utf8.RuneCountInString(name) > longest {
		return fmt.Sprintf("%.*s...", longest, name)
	}
	return name
}

// addHook gives a handler a group of its own, so that it can come and go
// without moving another.
func (j *job) addHook(event, matcher string, handler any) {
	j.Bundle.Entries = append(j.Bundle.Entries, emit.Entry{
		File: "hooks.json", Key: []string{"hooks", event}, Append: true,
		Value: jsontext.Line(hookGroup{matcher, []any{handler}}),
	})
}

// toolMatcher returns a matcher for the calls that may concern a handler, which
// the runtime narrows. It reports false if Codex has none.
func toolMatcher(h convert.Hook) (string, bool) {
	switch {
	case h.AllTools:
		return "", true
	case h.MCPTools:
		return "^(?:" + strings.Join(append(slices.Clone(h.HostTools), "mcp__.*"), "|") + ")$", true
	}
	return strings.Join(h.HostTools, "|"), len(h.HostTools) > 0
}

// limits returns the limits of the converted agents. Codex ignores an agent's
// sandbox_mode, so only a hook can enforce them.
func (j *job) limits() []hookdata.Limit {
	var limits []hookdata.Limit
	for _, a := range j.Plugin.Agents {
		item, ok := j.Item(a.Ref(), model.KindAgent)
		if !ok || a.Tools == nil && len(a.DisallowedTools) == 0 {
			continue
		}
		limits = append(limits, hookdata.Limit{Agent: item.Name, Tools: a.Tools, Disallowed: a.DisallowedTools})
		j.reportLimit(a)
	}
	return limits
}
