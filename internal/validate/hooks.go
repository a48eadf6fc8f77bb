package validate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

var events = hook.Events

func isToolEvent(event string) bool { return hook.IsToolEvent(event) || event == "PermissionDenied" }

var hookEvent = Rule{
	Name: "hook-event", Severity: model.Error,
	Doc: "A hook is on an event that Claude Code does not have.",
	Why: "Event names are case-sensitive, and a hook on an unknown one never runs.",
	Fix: "Use an event such as PreToolUse, PostToolUse, UserPromptSubmit, SessionStart or Stop.",
	check: func(p *pass) {
		for _, h := range p.hooks() {
			if slices.Contains(events, h.Event) {
				continue
			}
			at := p.seek(h.At, -1, `"`+h.Event+`"`)
			if strings.HasSuffix(h.At.File, ".md") {
				at = p.below(h.At, h.Event)
			}
			meant := strings.NewReplacer("Before", "Pre", "After", "Post").Replace(h.Event)
			p.report(at, "%q is not an event%s", h.Event, nearest.Hint(meant, events))
		}
	},
}

// hookPos returns the place of a key of a hook or its group. In a header, the
// model has only the line of "hooks".
func (p *pass) hookPos(h *model.Hook, fields model.Fields, key string) model.Pos {
	at := keyPos(fields, key, h.At)
	if !strings.HasSuffix(at.File, ".md") {
		return at
	}
	at = p.below(at, h.Event)
	if f, _ := fields.Get(key); f.Value != nil {
		if s, ok := f.Value.(string); ok && strings.Contains(p.line(p.below(at, s)), s) {
			return p.below(at, s)
		}
	}
	return p.below(at, key+":")
}

var hookMatcher = Rule{
	Name: "hook-matcher", Severity: model.Error,
	Doc: "A matcher is no valid JavaScript expression, is a permission rule, or names nothing that its event can have. " +
		"It is a warning if the name is close to no real one, if another name in it works, or if the event ignores matchers. " +
		"A spare name passes, such as that of a retired tool or of another host's tool beside one that works.",
	Why: "A matcher sees only a name, such as the tool's. One that cannot match keeps the hook from ever running.",
	Fix: `Give exact names split by |, or a JavaScript expression. Put a rule such as Bash(git push *) in the handler's "if".`,
	check: func(p *pass) {
		for _, h := range p.hooks() {
			m, err := hook.ParseMatcher(h.Matcher)
			if err == nil && m.All() {
				continue
			}
			at := p.hookPos(h, h.Group, "matcher")
			switch tool, pattern, _ := strings.Cut(h.Matcher, "("); {
			case h.Event == hook.Stop || h.Event == hook.UserPromptSubmit:
				if h.Matcher != ".*" {
					f := p.report(at, "%s ignores its matcher, so the hook always runs", h.Event)
					f.Severity, f.Why, f.Fix = model.Warning, "The event has nothing to match.", "Remove the matcher, and test the input in the hook itself."
				}
			case err != nil:
				p.report(at, "the matcher %q is not a valid expression", h.Matcher)
			case isToolEvent(h.Event) && pattern != "" && isTool(tool) && !strings.HasPrefix(tool, "mcp__") && !matchesATool(m):
				p.report(at, "the matcher %q is a permission rule, and matches no tool", h.Matcher)
			default:
				p.checkMatcherNames(h, m.Names(), at)
			}
		}
	},
}

func matchesATool(m hook.Matcher) bool {
	return slices.ContainsFunc(toolNames(), func(name string) bool {
		ok, err := m.Match(name)
		return ok || err != nil
	})
}

func (p *pass) checkMatcherNames(h *model.Hook, names []string, at model.Pos) {
	var known []string
	switch {
	case isToolEvent(h.Event):
		known = toolNames()
	case h.Event == hook.SessionStart:
		known = []string{"startup", "resume", "clear", "compact", "fork"}
	case h.Event == hook.PreCompact || h.Event == "PostCompact":
		known = []string{"manual", "auto"}
	case (h.Event == hook.SubagentStart || h.Event == hook.SubagentStop) && !p.Loose:
		for _, a := range p.Agents {
			if slices.Contains(names, a.Short) {
				p.report(at, "the agent %q is known to a matcher as %q", a.Short, p.Name+":"+a.Name).Severity = model.Warning
			}
		}
		return
	default:
		return
	}
	works := func(name string) bool {
		_, tool, _ := toolset.SplitMCP(name)
		return slices.Contains(known, name) || tool != ""
	}
	some := slices.ContainsFunc(names, works)
	for _, name := range names {
		if works(name) || name == "" || p.spent() {
			continue
		}
		_, retired := toolset.Lookup(name)
		meant := nearest.Name(name, known)
		switch {
		case some && (meant == "" || retired), p.isSpare(h, cmp.Or(successors[name], meant)):
			continue
		case retired:
			p.report(at, "%q in the matcher is no longer a tool, so the hook never runs", name).Severity = model.Warning
			continue
		}
		f := p.report(at, "%q in the matcher never matches on %s%s", name, h.Event, nearest.Hint(name, known))
		// Claude Code has more tools than it offers everywhere.
		if some || meant == "" && isToolEvent(h.Event) && !strings.HasPrefix(name, "mcp__") {
			f.Severity = model.Warning
		}
	}
}

// successors are the tools that do the work of retired ones.
var successors = map[string]string{"MultiEdit": "Edit", "NotebookRead": "Read", "LS": "Bash", "BashOutput": "Bash"}

// isSpare reports whether a name in h's matcher costs nothing by not matching: a
// hook on the same event matches the name that is meant, or else runs the same command.
func (p *pass) isSpare(h *model.Hook, meant string) bool {
	hooks := p.hooks()
	return slices.ContainsFunc(hooks[:min(len(hooks), maxRepeats)], func(other *model.Hook) bool {
		if other.Event != h.Event {
			return false
		}
		m, err := hook.ParseMatcher(other.Matcher)
		switch same := other.Command == h.Command && slices.Equal(other.Args, h.Args); {
		case err != nil:
			return false
		case meant == "":
			return same && isToolEvent(h.Event) && slices.ContainsFunc(m.Names(), isTool)
		default:
			return slices.Contains(m.Names(), meant)
		}
	})
}

var handlerKeys = []string{
	"type", "command", "args", "shell", "async", "asyncRewake", "onFailure", "url", "headers", "allowedEnvVars",
	"prompt", "model", "continueOnBlock", "server", "tool", "input", "if", "timeout", "statusMessage", "once",
}

var hookOption = Rule{
	Name: "hook-option", Severity: model.Warning,
	Doc: "A hook has a key that is misspelt or at the wrong level, or once where it does nothing. It is an error if its if can never hold.",
	Why: "The hook does not run when, or how, its author says.",
	Fix: `Keep "matcher" on the group and the other keys on the handler. Use "if" only on a tool's event, with one permission rule.`,
	check: func(p *pass) {
		for _, h := range p.hooks() {
			p.checkHookKeys(h, h.Group, []string{"matcher", "hooks"}, handlerKeys)
			p.checkHookKeys(h, h.Fields, handlerKeys, []string{"matcher"})
			if once, _ := h.Fields.Get("once"); once.Value == true && slices.Contains(p.Hooks, h) {
				p.report(once.At, `"once" has no effect outside the frontmatter of a command or skill`)
			}
			if h.If == "" {
				continue
			}
			at := p.hookPos(h, h.Fields, "if")
			if rule, err := perm.Parse(h.If); !isToolEvent(h.Event) {
				p.report(at, `a handler with "if" never runs on %s`, h.Event).Severity = model.Error
			} else if err != nil || !isTool(rule.Tool) {
				p.report(at, "%q is not one permission rule for a tool", h.If).Severity = model.Error
			}
		}
	},
}

func (p *pass) checkHookKeys(h *model.Hook, fields model.Fields, own, otherLevel []string) {
	for _, f := range fields {
		if slices.Contains(own, f.Key) {
			continue
		}
		if slices.Contains(otherLevel, f.Key) {
			p.report(p.hookPos(h, fields, f.Key), "%q is ignored at this level", f.Key)
		} else if hint := nearest.Hint(f.Key, own); hint != "" {
			p.report(p.hookPos(h, fields, f.Key), "the key %q is ignored%s", f.Key, hint)
		}
	}
}

var hookTimeout = Rule{
	Name: "hook-timeout", Severity: model.Warning,
	Doc: "A hook's timeout looks like milliseconds: it is a whole number of thousands, or over an hour.",
	Why: "The timeout is in seconds, so a hook that hangs holds up the session for that long.",
	Fix: "Give the timeout in seconds.",
	check: func(p *pass) {
		for _, h := range p.hooks() {
			if h.Timeout > 3600 || h.Timeout >= 1000 && int(h.Timeout)%500 == 0 {
				p.report(p.hookPos(h, h.Fields, "timeout"), "the timeout of %g is %.0f minutes", h.Timeout, h.Timeout/60)
			}
		}
	},
}
