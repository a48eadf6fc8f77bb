package shell

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// findExec follows find into each of its -exec actions.
func (w *walker) findExec(c Command, s *scope) []Command {
	var runs []Command
	found := readFind(c.Args()).result
	for args := c.Args(); len(args) > 1; args = args[1:] {
		action := args[0].Text
		if !slice.Among(action, "-exec -execdir -ok -okdir") {
			continue
		}
		end := actionLength(args)
		inner := Command{Dir: c.Dir, Words: w.fill(args[1:end], "{}", found)}
		if strings.HasSuffix(action, "dir") {
			inner.Dir = ""
		}
		runs = append(runs, w.follow(inner, child(c, s)))
		args = args[end-1:]
	}
	return runs
}

// A search is what the arguments of find say.
type search struct {
	result  Word // stands for what it finds
	acts    bool // it does something other than print the paths
	deletes bool // files, by -delete
}

func readFind(args []Word) search {
	n := slices.IndexFunc(args, func(w Word) bool { return strings.HasPrefix(w.Text, "-") || slice.Among(w.Text, "( !") })
	if n < 0 {
		n = len(args)
	}
	start, known := findStart(args[:n])
	var e expression
	for i := n; i < len(args); i++ {
		i += e.read(args[max(i-1, 0)].Text, args[i:])
	}
	names := append(slices.Clone(e.names), cmp.Or(e.name, "*"))
	if e.empty && len(names) == 1 && !e.negatedGroup {
		e.deletes = false // nothing goes that holds anything
	}
	if e.negatedGroup || slices.Contains(names, "*") {
		e.inexact, names = e.inexact || len(names) > 1, []string{"*"}
	}
	e.result = Word{Text: "${found}", Pattern: start + "/**/" + anyOf(names), Gaps: true, Guess: e.inexact, Found: known && !e.unknown}
	return e.search
}

// An expression is what has been read of find's tests and actions. Each "-o"
// starts an alternative.
type expression struct {
	search
	names []string // for each earlier alternative, a glob for the names that it selects
	name  string   // the same for this one
	acted bool     // this one has had its action, which later tests do not hold back

	unknown, inexact, negatedGroup bool
	empty                          bool // it selects folders, which -delete takes only if they are empty, or empty files
}

// read takes in the first of args, and returns how many more belong to it.
func (e *expression) read(previous string, args []Word) int {
	switch text, negated := args[0].Text, slice.Among(previous, "! -not"); {
	case slice.Among(text, "-H -L -P -E -follow -files0-from") || args[0].Splits:
		e.unknown = true
	case slice.Among(text, "-o -or ,"):
		if e.names = append(e.names, cmp.Or(e.name, "*")); previous == "-prune" && !e.acts && !e.acted && actsLater(args) {
			e.names = nil // all so far only says where not to look
		}
		e.name, e.acted = "", false
	case slice.Among(text, "-name -iname -path -ipath") && len(args) > 1:
		usable := !negated && !e.acted && !args[1].Gaps && e.name == ""
		if e.inexact = e.inexact || !usable || text != "-name"; usable {
			e.name = lastElement(text, args[1].Text)
		}
		return 1
	case text == "-type" && len(args) > 1:
		e.empty = e.empty || args[1].Text == "d" && !negated
		return 1
	case text == "-empty":
		e.empty, e.inexact = e.empty || !negated && !e.acted, true
	case text == "(":
		e.negatedGroup = e.negatedGroup || negated
	case slice.Among(text, "-exec -execdir -ok -okdir"):
		e.acted, e.acts = true, true
		return actionLength(args)
	case text == "-delete":
		e.acted, e.acts, e.deletes = true, true, true
	case slice.Among(text, "-print -print0"):
		e.acted = true
	case !slice.Among(text, ") -a -and -depth"):
		e.acts, e.inexact = e.acts || slice.Among(text, "-printf -ls"), true
	}
	return 0
}

// actsLater reports whether an action follows within the same parentheses.
// Without one, find applies an outer action, or -print, to what it prunes too.
func actsLater(args []Word) bool {
	depth := 0
	for _, arg := range args {
		switch {
		case slice.Among(arg.Text, "-exec -execdir -ok -okdir -delete -print -print0"):
			return true
		case arg.Text == "(":
			depth++
		case arg.Text == ")" && depth == 0:
			return false
		case arg.Text == ")":
			depth--
		}
	}
	return false
}

// findStart returns a glob for the folders that find starts from, if they can be told.
func findStart(starts []Word) (string, bool) {
	if len(starts) == 0 {
		return ".", true
	}
	if len(starts) == 1 {
		return starts[0].Pattern, !starts[0].Gaps
	}
	var names []string
	for _, start := range starts {
		name := path.Clean(start.Pattern)
		if start.Gaps || name == "." || !filepath.IsLocal(name) {
			return "*", false
		}
		names = append(names, name)
	}
	return anyOf(names), true
}

// lastElement returns a glob for the last element of what a test such as -iname matches.
func lastElement(test, pattern string) string {
	if strings.ContainsAny(pattern, "[]{}") && test != "-name" {
		return "*"
	}
	if strings.HasSuffix(test, "path") { // where a wildcard spans folders
		if pattern = path.Base(pattern); strings.ContainsAny(pattern, "*?") {
			pattern = "*" + pattern[strings.LastIndexAny(pattern, "*?")+1:]
		}
	}
	if !strings.HasPrefix(test, "-i") {
		return pattern
	}
	var either strings.Builder
	for _, r := range pattern {
		if lower, upper := unicode.ToLower(r), unicode.ToUpper(r); lower != upper {
			either.WriteString("[" + string(lower) + string(upper) + "]")
		} else {
			either.WriteRune(r)
		}
	}
	return either.String()
}

func anyOf(patterns []string) string {
	if len(patterns) == 1 {
		return patterns[0]
	}
	for i, pattern := range patterns {
		patterns[i] = strings.ReplaceAll(pattern, ",", `\,`)
	}
	return "{" + strings.Join(patterns, ",") + "}"
}

// actionLength returns the position of the word that ends the -exec in args[0].
func actionLength(args []Word) int {
	end := 1
	for end < len(args) && args[end].Text != ";" && (args[end].Text != "+" || args[end-1].Text != "{}") {
		end++
	}
	return end
}

func (w *walker) fdExec(c Command, s *scope) []Command {
	i := slices.IndexFunc(c.Words, func(word Word) bool { return slice.Among(word.Text, "-x -X --exec --exec-batch") })
	if i < 0 {
		return nil
	}
	words := append(w.fill(c.Words[i+1:], "{}", gap("${found}", false)), gap("${found}", true))
	return []Command{w.follow(Command{Dir: c.Dir, Words: words}, child(c, s))}
}

// filtered returns what grep leaves of find's results, or nil if it prints anything else.
func filtered(found Word, grep Command) *Word {
	a := Flags{}.Parse(grep.Args())
	if len(a.Operands) != 1 || slices.ContainsFunc(a.Options, func(o Option) bool { return !o.Is("-E", "-F", "-i", "-v", "-w", "-z") }) {
		return nil
	}
	found.Guess = true
	start, anyName := strings.CutSuffix(found.Pattern, "/**/*")
	if !anyName || start != escapeGlob(start) || !a.Operands[0].Known() || a.Has("-F", "-i", "-v") {
		return &found
	}
	choices := strings.Split(a.Operands[0].Text, `\|`)
	if text := a.Operands[0].Text; a.Has("-E") || grep.Name() == "egrep" {
		if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
			text = text[1 : len(text)-1]
		}
		choices = strings.Split(text, "|")
	}
	below := ""
	for i, choice := range choices {
		choice, ends := strings.CutSuffix(choice, "$")
		choice, starts := strings.CutPrefix(choice, "/")
		name := strings.ReplaceAll(choice, `\.`, ".")
		if strings.ContainsAny(strings.ReplaceAll(choice, `\.`, ""), `\.^$*+?()[]{}|/`+"\n") || strings.Contains(start, name) {
			return &found // it is more than a part of a name
		}
		if !starts {
			name = "*" + name
		}
		if !ends {
			name, below = name+"*", "/**"
		}
		choices[i] = name
	}
	found.Pattern = start + "/**/" + anyOf(choices) + below
	return &found
}
