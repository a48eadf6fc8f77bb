package codex

import (
	_ "embed" // for the glue
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex/adapter"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

//go:embed hook.sh
var glue string

// A user's review holds for one line at one position, so these scripts never
// change. A project's has no absolute path, and walks up to the glue in $0.
const (
	inProject = `d=$PWD; until [ -f "$d/$0" ]; do [ "$d" ] || exit 1; d=${d%/*}; done; . "$d/$0"`
	inHome    = `unset d; [ -f "$0" ] || exit 1; . "$0"`
)

// hookGroup has only keys that Codex knows: some others disable the whole file.
type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type          string `json:"type"`
	Command       string `json:"command"`
	Timeout       int    `json:"timeout"`
	StatusMessage string `json:"statusMessage,omitempty"`
}

func (j *job) hooks() {
	var carried []convert.Hook
	for _, h := range j.Hooks(new(adapter.Adapter).Dialect()) {
		if matcher, ok := toolMatcher(h); ok {
			j.reportHook(h)
			j.addHook(carrier(h.Event), matcher, h.Handler, h.Source.StatusMessage, h.Words()...)
			carried = append(carried, h)
		}
	}
	limits := j.limits()
	if len(carried)+len(limits) == 0 {
		return
	}
	if len(limits) > 0 {
		j.addHook(hook.PreToolUse, "", hookdata.Handler{}, "", hookdata.LimitsWord)
		j.Bundle.Effects = append(j.Bundle.Effects, emit.Effect{Kind: "hook", Name: hook.PreToolUse, Detail: hookdata.LimitsPurpose})
	}
	j.addHook(hook.SessionStart, "", hookdata.Handler{}, "", hookdata.CheckWord)
	data := j.HookData(carried)
	data.Limits = limits
	j.WriteHookData(data)
	j.Write(j.gluePath(), glue)
	j.Bundle.Next = append(j.Bundle.Next, "Review the hooks with /hooks in Codex: until then it skips them without a word, and no guard or limit on an agent holds.")
	j.needsShell(j.Plugin.At, j.Plugin.Name, "each hook")
}

// carrier returns the event of Codex's that carries one of Claude Code's.
func carrier(event string) string {
	switch event {
	case hook.PostToolUseFailure:
		return hook.PostToolUse
	case hook.Notification:
		return hook.PermissionRequest
	}
	return event
}

func (j *job) gluePath() string { return layout.Plugin(j.Plugin.Name) + "/hook.sh" }

// addHook gives a handler a group of its own, so that it can come and go
// without moving another.
func (j *job) addHook(event, matcher string, h hookdata.Handler, status string, words ...string) {
	line := []string{"sh", "-c", inProject, codex.Dir + "/" + j.gluePath()}
	if root := j.Options.UserRoot; root != "" {
		line = []string{"sh", "-c", inHome, filepath.ToSlash(filepath.Join(root, j.gluePath()))}
	}
	handler := hookHandler{"command", shell.Join(append(line, words...)...), int(adapter.Timeout(h).Seconds()), status}
	j.Bundle.Entries = append(j.Bundle.Entries, emit.Entry{
		File: "hooks.json", Key: []string{"hooks", event}, Append: true,
		Value: jsontext.Line(hookGroup{matcher, []hookHandler{handler}}),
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
