package convert

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// A Verdict is what glue must know in order to run an inline command no more
// freely than Claude Code does.
type Verdict struct {
	// Unasked is set if Claude Code runs it with no rule of the user's.
	Unasked bool `json:"unasked,omitempty"`

	// Outside is set if it may name a path outside the project and the plugin,
	// whatever its arguments are.
	Outside bool `json:"outside,omitempty"`

	// AnyWords is set if allowed-tools grants it with any words as its arguments,
	// options included. Otherwise the verdict holds only for plain operands.
	AnyWords bool `json:"anyWords,omitempty"`
}

// JudgeInline reports whether glue may run an inline command at all, and on what
// terms. hasArguments says whether that glue knows the prompt's arguments.
func JudgeInline(p *model.Prompt, s model.Span, hasArguments bool) (v Verdict, ok bool) {
	takesArguments := slices.ContainsFunc(s.Inner, func(s model.Span) bool { return s.Kind == model.SpanArgument })
	if takesArguments && !hasArguments || !leavesToBash(p, s.Name) {
		return v, false
	}
	with := func(word string) string {
		return spliceInline(p, s, func(inner model.Span, text string) string {
			if inner.Kind == model.SpanArgument {
				return word
			}
			return text
		})
	}
	line, err := shell.Parse(with("x"), shell.Env{Vars: map[string]string{PluginRoot: ".", ProjectDir: ".", "CLAUDE_SKILL_DIR": "."}})
	v.Outside = err != nil || line.ReachesOutside()
	// Within single quotes an argument is no unknown word to the shell parser.
	reads := !v.Outside && shell.ReadOnly(s.Name) == nil && (!takesArguments || !strings.Contains(s.Name, "'"))
	rules := perm.ParseAll(p.AllowedTools)
	granted := len(rules) > 0 && perm.Granted(rules, perm.Bash(s.Name))
	v.Unasked, v.AnyWords = reads || granted, granted && takesArguments && perm.Granted(rules, perm.Bash(with("--any words")))
	return v, true
}

// spliceInline returns an inline command with each span in it replaced.
func spliceInline(p *model.Prompt, s model.Span, replace func(inner model.Span, text string) string) string {
	from, to := commandIn(&p.Body, s)
	var command strings.Builder
	for _, inner := range s.Inner {
		command.WriteString(p.Body.Content[from:inner.Start] + replace(inner, p.Body.Content[inner.Start:inner.End]))
		from = inner.End
	}
	return command.String() + p.Body.Content[from:max(from, to)]
}

// leavesToBash reports whether a prompt's own header lets Bash run an inline command.
func leavesToBash(p *model.Prompt, command string) bool {
	if f, ok := p.Header.Get("shell"); ok && f.Value != "bash" {
		return false
	}
	return !slices.ContainsFunc(perm.ParseAll(p.DisallowedTools), func(r perm.Rule) bool { return r.Matches(perm.Bash(command)) })
}

// ReadingInline returns an inline command for the runtime, if that could run it
// with nobody asked. It is shown to the model in the item of that name.
func (j *Job) ReadingInline(p *model.Prompt, s model.Span, item, shown string) (hookdata.Inline, bool) {
	const root = "${" + PluginRoot + "}"
	command := spliceInline(p, s, func(inner model.Span, text string) string {
		switch {
		case inner.Kind == model.SpanArgument:
			return hookdata.Argument(inner.Index)
		case inner.Kind == model.SpanEscape:
			return inner.Name
		case inner.Kind == model.SpanInstalled:
			return root + "/" + inner.Name
		case inner.Name == "CLAUDE_SKILL_DIR":
			return root + "/" + p.Dir
		}
		return text
	})
	in := hookdata.Inline{In: item, Shown: shown, Command: Valid(strings.ReplaceAll(command, "\r\n", "\n"))}
	if !leavesToBash(p, s.Name) || !hookdata.OnlyReadsProject(in.Fill("x x x x")) {
		return in, false
	}
	if strings.Contains(in.Command, root) {
		j.UseRoot()
	}
	return in, true
}
