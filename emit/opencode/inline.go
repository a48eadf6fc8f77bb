package opencode

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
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

	convert.Verdict
}

// inlines lets the shim expand the inline commands of a view, which is of the named item.
func (j *job) inlines(v *convert.View, name string) {
	p, filled, hasArguments := v.Prompt, v.Filled, v.Live != nil
	v.Inline = func(s model.Span, text, command string) bool {
		verdict, ok := convert.JudgeInline(p, s, hasArguments)
		in := inline{In: name, Text: text, Command: command, Parts: simpleCommands(command), Verdict: verdict}
		if !ok || len(in.Parts) == 0 {
			return false
		}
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
