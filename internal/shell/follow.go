package shell

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// follow fills in what c runs in turn, and applies its effect on s.
func (w *walker) follow(c Command, s *scope) Command {
	c.Unordered = w.unordered > 0
	if w.steps += len(c.Words) / 8; w.step() && len(c.Words) > 0 {
		w.depth++
		c.Runs = w.runs(c, s)
		if f, ok := w.functions[c.Words[0].Text]; ok {
			c.Runs = append(c.Runs, w.invoke(c, f, s)...)
		}
		w.depth--
	}
	return c
}

func (w *walker) runs(c Command, s *scope) []Command {
	switch name := c.Name(); name {
	case "":
		if slice.Among(c.Words[0].Text, "${SHELL} ${BASH}") {
			return w.shell(c, s)
		}
		if strings.Contains(strings.ToUpper(c.Words[0].Text), "SUDO") { // by custom, sudo or nothing
			return []Command{w.follow(Command{Words: c.Args(), Dir: c.Dir, Stdin: c.Stdin}, child(c, s))}
		}
	case "sh", "bash", "zsh", "dash", "ksh", "ash":
		return w.shell(c, s)
	case "su", "runuser", "script":
		if text, ok := (Flags{Valued: "cgGsu", Long: "command"}).Parse(c.Args()).Value("-c", "--command"); ok {
			return w.inner(text, child(c, s))
		}
	case "eval":
		return w.inner(concat(c.Args(), " "), s)
	case "trap":
		if operands := (Flags{InOrder: true}).Parse(c.Args()).Operands; len(operands) > 1 {
			defer w.outOfOrder()()
			return w.inner(operands[0], s.fork())
		}
	case "find", "gfind":
		return w.findExec(c, s)
	case "fd", "fdfind":
		return w.fdExec(c, s)
	case "git":
		return w.gitRuns(c, s)
	case "ceconv":
		return w.gateRuns(c, s)
	default:
		if spec, ok := wrapperNamed(name); ok {
			return w.unwrap(c, spec, s)
		}
		w.builtin(c, s)
	}
	return nil
}

// child returns the scope of a process that c starts.
func child(c Command, s *scope) *scope {
	s = s.fork()
	s.dir, s.stdin = c.Dir, c.Stdin
	for _, a := range c.Assigns {
		s.set(a.Name, a.Value)
		s.exported = append(s.exported, a.Name)
	}
	return s
}

// shell follows a shell into the script that it gets by -c or as its input.
func (w *walker) shell(c Command, s *scope) []Command {
	args := slices.Clone(c.Args())
	for i := 0; i < len(args) && args[i].Text != "-c"; i++ {
		if strings.HasPrefix(args[i].Text, "+") {
			args[i] = Literal("-" + args[i].Text[1:])
		}
	}
	a := Flags{Valued: "oO", Long: "rcfile init-file", InOrder: true}.Parse(args)
	s = child(c, s)
	for name := range s.vars {
		if !slices.Contains(s.exported, name) {
			s.doubt(name)
		}
	}
	switch {
	case a.Has("-n"): // only checks the syntax
	case a.Has("-c") && len(a.Operands) > 0:
		s.setArgs(new(a.Operands[1:]))
		return w.inner(a.Operands[0], s)
	case c.Stdin != nil && (len(a.Operands) == 0 || a.Has("-s") || slice.Among(a.Operands[0].Text, "- /dev/stdin")):
		s.stdin = nil
		return w.inner(*c.Stdin, s)
	}
	return nil
}

// gitRuns follows the subcommands of git that take a command to run.
func (w *walker) gitRuns(c Command, s *scope) []Command {
	g := c.AsGit()
	inner := Command{Dir: g.Dir}
	switch g.Sub {
	case "submodule":
		if operands := (Flags{InOrder: true}).Parse(g.Args).Operands; len(operands) > 1 && operands[0].Text == "foreach" {
			inner.Dir, inner.Words = "", Flags{InOrder: true}.Parse(operands[1:]).Operands
		}
	case "rebase":
		if text, ok := (Flags{Valued: "xsX", Long: "exec"}).Parse(g.Args).Value("-x", "--exec"); ok {
			inner.Words = []Word{text}
		}
	case "bisect":
		if len(g.Args) > 1 && g.Args[0].Text == "run" {
			inner.Words = g.Args[1:]
		}
	}
	return w.lineOrWords(inner, s)
}

// gateRuns follows "ceconv state gate -- COMMAND", which takes what env takes.
func (w *walker) gateRuns(c Command, s *scope) []Command {
	end := slices.IndexFunc(c.Words, func(word Word) bool { return word.Text == "--" })
	if end < 0 || !slices.ContainsFunc(c.Words[:end], func(word Word) bool { return word.Text == "gate" }) {
		return nil
	}
	inner := Command{Dir: c.Dir, Words: c.Words[end+1:]}
	if len(inner.Words) > 1 {
		inner.takeAssigns()
	}
	return w.lineOrWords(inner, s)
}

// takeAssigns moves the leading NAME=VALUE words to c.Assigns.
func (c *Command) takeAssigns() {
	for len(c.Words) > 0 {
		assign, ok := asAssign(c.Words[0])
		if !ok {
			return
		}
		c.Assigns, c.Words = append(c.Assigns, assign), c.Words[1:]
	}
}

// lineOrWords follows a command that is given as words, or as one that is a whole line.
func (w *walker) lineOrWords(inner Command, s *scope) []Command {
	switch len(inner.Words) {
	case 0:
		return nil
	case 1:
		return w.inner(inner.Words[0], child(inner, s))
	}
	return []Command{w.follow(inner, child(inner, s))}
}
