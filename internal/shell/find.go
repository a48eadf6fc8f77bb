package shell

import (
	"slices"
	"strings"
)

// findExec follows find into each of its -exec actions.
func (w *walker) findExec(c Command, s *scope) []Command {
	var runs []Command
	found := findResult(c.Args())
	for args := c.Args(); len(args) > 1; args = args[1:] {
		action := args[0].Text
		if !among(action, "-exec -execdir -ok -okdir") {
			continue
		}
		end := 1
		for end < len(args) && args[end].Text != ";" && (args[end].Text != "+" || args[end-1].Text != "{}") {
			end++
		}
		inner := Command{Dir: c.Dir, Words: w.fill(args[1:end], "{}", found)}
		if strings.HasSuffix(action, "dir") {
			inner.Dir = ""
		}
		runs = append(runs, w.follow(inner, child(c, s)))
		args = args[end-1:]
	}
	return runs
}

// findResult returns the word that stands for what find finds.
func findResult(args []Word) Word {
	found := gap("${found}", false)
	tests := slices.IndexFunc(args, func(w Word) bool { return strings.HasPrefix(w.Text, "-") || among(w.Text, "( !") })
	start := Literal(".")
	if tests == 1 {
		start = args[0]
	}
	name := "*"
	for i := max(tests, 1); i+1 < len(args) && !among(args[i].Text, "-exec -execdir -ok -okdir -delete"); i++ {
		if args[i].Text == "-name" && !among(args[i-1].Text, "! -not") && !args[i+1].Gaps {
			name = args[i+1].Text
		}
	}
	if slices.ContainsFunc(args, func(w Word) bool { return among(w.Text, "-o -or ( ,") }) {
		name = "*"
	}
	found.Pattern = start.Pattern + "/**/" + name
	found.Found = !start.Gaps && (tests == 1 || tests == 0 && !among(args[0].Text, "-H -L -P -E"))
	return found
}

func (w *walker) fdExec(c Command, s *scope) []Command {
	i := slices.IndexFunc(c.Words, func(word Word) bool { return among(word.Text, "-x -X --exec --exec-batch") })
	if i < 0 {
		return nil
	}
	words := append(w.fill(c.Words[i+1:], "{}", gap("${found}", false)), gap("${found}", true))
	return []Command{w.follow(Command{Dir: c.Dir, Words: words}, child(c, s))}
}
