package bridge

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

// Excuse turns a command's failure into PostToolUse where Claude Code takes the
// status for an answer, such as "no match" or "the files differ".
func (r *Runner) Excuse(in *hook.Input) {
	status, output, _ := strings.Cut(in.Error, "\n")
	if in.Event != hook.PostToolUseFailure || status != "Exit code 1" {
		return
	}
	if tool, _ := r.dialect.Tool(in.ToolName); tool.Claude == "Bash" && answersWithOne(parseArgs(in.ToolInput).text("command")) {
		in.Event, in.Error, in.ToolResponse = hook.PostToolUse, "", jsontext.Line(output)
	}
}

// answersWithOne goes by the command that is written last, whether or not that ran.
// Like Claude Code, it does not look into a wrapper, a loop or a subshell.
func answersWithOne(line string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) == 0 {
		return false
	}
	last := file.Stmts[len(file.Stmts)-1].Cmd
	for pair, ok := last.(*syntax.BinaryCmd); ok; pair, ok = last.(*syntax.BinaryCmd) {
		last = pair.Y.Cmd
	}
	call, ok := last.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	if name := call.Args[0].Lit(); name != "git" {
		return slices.Contains([]string{"grep", "egrep", "fgrep", "rg", "diff", "find", "test", "["}, name)
	}
	var git shell.Command
	for _, word := range call.Args {
		git.Words = append(git.Words, shell.Word{Text: word.Lit()})
	}
	return slices.Contains([]string{"diff", "grep"}, git.AsGit().Sub)
}
