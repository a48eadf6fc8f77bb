package opencode

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// An inline is a command whose output Claude Code puts into a text. OpenCode's
// own syntax for that checks no permission, so the file asks the model to run the
// command, and the shim puts the output there if the user's rules allow.
type inline struct {
	In      string   `json:"in"`   // the command or skill
	Text    string   `json:"text"` // what the output replaces
	Command string   `json:"command"`
	Parts   []string `json:"parts"` // its simple commands, on which OpenCode tries its rules

	// Unasked is set if Claude Code runs it with no rule of the user's.
	Unasked bool `json:"unasked,omitempty"`

	// Outside is set if it may name a path outside the project and the plugin.
	Outside bool `json:"outside,omitempty"`
}

// inlines lets the shim expand the inline commands of a view, which is of the named item.
func (j *job) inlines(v *convert.View, name string) {
	p, filled, hasArguments := v.Prompt, v.Filled, v.Live != nil
	v.Inline = func(s model.Span, text, command string) bool {
		takesArguments := slices.ContainsFunc(s.Inner, func(s model.Span) bool { return s.Kind == model.SpanArgument })
		parts := simpleCommands(command)
		if len(parts) == 0 || takesArguments && !hasArguments || !mayRun(p, s.Name) {
			return false
		}
		in := inline{In: name, Text: text, Command: command, Parts: parts, Outside: reachesOutside(s)}
		// Within single quotes an argument is no unknown word to the shell parser.
		reads := !in.Outside && shell.ReadOnly(s.Name) == nil && (!takesArguments || !strings.Contains(s.Name, "'"))
		in.Unasked = reads || perm.Granted(perm.ParseAll(p.AllowedTools), perm.Bash(s.Name))
		filled()
		if !slices.ContainsFunc(j.values.Inline, func(other inline) bool { return other.In == name && other.Text == text }) {
			j.values.Inline = append(j.values.Inline, in)
		}
		// Every command and skill is listed under the name that the user types.
		item, ok := j.Item(p.Ref(), model.KindCommand)
		if !ok {
			item.Name = name
		}
		if effect := (emit.Effect{Kind: "command", Name: "/" + item.Name, Detail: s.Name}); !slices.Contains(j.Bundle.Effects, effect) {
			j.Bundle.Effects = append(j.Bundle.Effects, effect)
		}
		return in.Unasked
	}
}

// mayRun reports whether the prompt's own header leaves the command to Bash.
func mayRun(p *model.Prompt, command string) bool {
	if f, ok := p.Header.Get("shell"); ok && f.Value != "bash" {
		return false
	}
	return !slices.ContainsFunc(perm.ParseAll(p.DisallowedTools), func(r perm.Rule) bool { return r.Matches(perm.Bash(command)) })
}

// simpleCommands splits a line as OpenCode does for its rules: each command as
// written, with its redirections. It returns none if the line is not Bash.
func simpleCommands(line string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	var parts []string
	for node := range syntax.Preorder(file) {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		switch stmt.Cmd.(type) {
		case *syntax.CallExpr, *syntax.DeclClause, nil:
			parts = append(parts, strings.TrimRight(line[stmt.Pos().Offset():stmt.End().Offset()], "; &"))
		}
	}
	return parts
}

// reachesOutside reports whether a word of an inline command may be a path outside
// the project and the plugin. The shim sees to it that no argument is one.
func reachesOutside(s model.Span) bool {
	vars := map[string]string{convert.PluginRoot: ".", convert.ProjectDir: ".", "CLAUDE_SKILL_DIR": "."}
	command := strings.NewReplacer("$ARGUMENTS", "x", "$0", "x", "$1", "x", "$2", "x", "$3", "x").Replace(s.Name)
	line, err := shell.Parse(command, shell.Env{Vars: vars})
	if err != nil {
		return true
	}
	isOutside := func(w shell.Word) bool {
		path := w.Text[strings.IndexByte(w.Text, '=')+1:]
		return w.Gaps || strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~") || slices.Contains(strings.Split(path, "/"), "..")
	}
	for c := range line.All() {
		leaves := c.Name() == "cd" && len(c.Args()) == 0
		if leaves || slices.ContainsFunc(c.Args(), isOutside) ||
			slices.ContainsFunc(c.Redirects, func(r shell.Redirect) bool { return r.Target.Text != "/dev/null" && isOutside(r.Target) }) {
			return true
		}
	}
	return false
}
