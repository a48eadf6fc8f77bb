package shell

import (
	"slices"
	"strconv"
	"strings"
)

// A wrapper is a program that runs the command in its operands.
type wrapper struct {
	Flags
	skip  int    // operands before the command
	chdir string // options that set the working folder
	idle  string // options with which it runs nothing
}

func wrapperNamed(name string) (wrapper, bool) {
	var w wrapper
	switch name {
	case "sudo", "doas":
		w = wrapper{chdir: "-D --chdir", idle: "-l --list -e --edit", Flags: Flags{Valued: "CDghpRrTtUu",
			Long: "close-from chdir group host prompt chroot role command-timeout type other-user user"}}
	case "env":
		w = wrapper{chdir: "-C --chdir", Flags: Flags{Valued: "uCPa", Attached: "S", Long: "unset chdir argv0"}}
	case "timeout", "gtimeout":
		w = wrapper{skip: 1, Flags: Flags{Valued: "ks", Long: "kill-after signal"}}
	case "command":
		w.idle = "-v -V"
	case "exec":
		w.Valued = "a"
	case "time":
		w.Flags = Flags{Valued: "fo", Long: "format output"}
	case "nice":
		w.Flags = Flags{Valued: "n", Long: "adjustment"}
	case "ionice":
		w.Flags = Flags{Valued: "cn", Long: "class classdata"}
	case "stdbuf":
		w.Flags = Flags{Valued: "ioe", Long: "input output error"}
	case "caffeinate":
		w.Valued = "tw"
	case "strace", "ltrace":
		w.Valued = "eopsuEIPS"
	case "flock":
		w = wrapper{skip: 1, Flags: Flags{Valued: "wE", Long: "timeout wait conflict-exit-code"}}
	case "taskset", "chrt":
		w.skip = 1
	case "watch":
		w.Flags = Flags{Valued: "nq", Attached: "d", Long: "interval equexit"}
	case "xargs", "gxargs":
		w.Flags = Flags{Valued: "adEIJLnPRSs", Attached: "eil", Long: "arg-file delimiter max-args max-procs max-chars process-slot-var"}
	case "parallel":
		w.Flags = Flags{Valued: "ajnNIPS", Long: "arg-file jobs max-args"}
	case "npx", "bunx":
		w.Flags = Flags{Valued: "p", Long: "package"}
	case "builtin", "nohup", "setsid", "busybox", "chronic", "unbuffer", "noglob", "cross-env", "shx",
		"pkexec", "fakeroot", "xvfb-run", "unshare":
	default:
		return w, false
	}
	w.InOrder = true
	return w, true
}

// follow fills in what c runs in turn, and applies its effect on s.
func (w *walker) follow(c Command, s *scope) Command {
	if w.steps += len(c.Words) / 8; !w.step() {
		return c
	}
	w.depth++
	switch name := c.Name(); name {
	case "sh", "bash", "zsh", "dash", "ksh", "ash":
		c.Runs = w.shell(c, s)
	case "su", "runuser", "script":
		if text, ok := (Flags{Valued: "cgGsu", Long: "command"}).Parse(c.Args()).Value("-c", "--command"); ok {
			c.Runs = w.script(text.Text, child(c, s))
		}
	case "eval":
		c.Runs = w.script(concat(c.Args(), " ").Text, s)
	case "trap":
		if operands := (Flags{InOrder: true}).Parse(c.Args()).Operands; len(operands) > 1 {
			c.Runs = w.script(operands[0].Text, s.fork())
		}
	case "find", "gfind":
		c.Runs = w.findExec(c, s)
	case "fd", "fdfind":
		c.Runs = w.fdExec(c, s)
	case "git":
		c.Runs = w.gitRuns(c, s)
	case "ceconv":
		c.Runs = w.gateRuns(c, s)
	case "uv", "poetry", "pipenv", "bundle", "pnpm", "npm", "yarn":
		if args := c.Args(); len(args) > 1 && (args[0].Text == "exec" || args[0].Text == "run" && among(name, "uv poetry pipenv")) {
			words := Flags{InOrder: true}.Parse(args[1:]).Operands
			c.Runs = []Command{w.follow(Command{Words: words, Dir: c.Dir, Stdin: c.Stdin}, child(c, s))}
		}
	default:
		if spec, ok := wrapperNamed(name); ok {
			c.Runs = w.unwrap(c, spec, s)
		}
		w.builtin(c, s)
	}
	w.depth--
	return c
}

// child returns the scope of a process that c starts.
func child(c Command, s *scope) *scope {
	s = s.fork()
	s.dir, s.stdin = c.Dir, c.Stdin
	for _, a := range c.Assigns {
		s.set(a.Name, a.Value)
	}
	return s
}

func (w *walker) unwrap(c Command, spec wrapper, s *scope) []Command {
	name, a := c.Name(), spec.Parse(c.Args())
	if a.Has(strings.Fields(spec.idle)...) {
		return nil
	}
	inner := Command{Dir: c.Dir, Fallback: c.Fallback, Stdin: c.Stdin, Words: a.Operands[min(spec.skip, len(a.Operands)):]}
	if dir, ok := a.Value(strings.Fields(spec.chdir)...); ok {
		inner.Dir = enter(c.Dir, dir)
	}
	if name != "command" && name != "builtin" {
		s = child(c, s)
	}
	if len(inner.Words) > 0 && among(inner.Words[0].Text, "- --") {
		inner.Words = inner.Words[1:]
	}
	if among(name, "env sudo cross-env") {
		inner.takeAssigns()
	}
	if text, ok := a.Value("-S", "--split-string"); ok && name == "env" {
		return w.script(text.Text+" "+concat(inner.Words, " ").Text, child(inner, s))
	}
	switch {
	case len(inner.Words) == 0:
		return nil
	case name == "flock" && len(inner.Words) > 1 && among(inner.Words[0].Text, "-c --command"):
		return w.script(inner.Words[1].Text, s)
	case name == "watch" && !a.Has("-x", "--exec"):
		return w.script(concat(inner.Words, " ").Text, s)
	case among(name, "xargs gxargs parallel"):
		inner.Words, inner.Stdin = w.withInput(inner.Words, a), nil
	}
	return []Command{w.follow(inner, s)}
}

// withInput adds to words the arguments that xargs reads.
func (w *walker) withInput(words []Word, a Args) []Word {
	mark, replaces := a.Value("-I", "-i", "-J", "--replace")
	if !replaces {
		return append(slices.Clone(words), gap("${input}", true))
	}
	if mark.Text == "" {
		mark.Text = "{}"
	}
	return w.fill(words, mark.Text, gap("${input}", false))
}

// fill puts value in the place of each mark in words.
func (w *walker) fill(words []Word, mark string, value Word) []Word {
	words = slices.Clone(words)
	for i, word := range words {
		if strings.Contains(word.Text, mark) && w.err == nil {
			word.Text = strings.ReplaceAll(word.Text, mark, value.Text)
			word.Pattern = strings.ReplaceAll(word.Pattern, escapeGlob(mark), value.Pattern)
			word.Gaps, word.Found = true, value.Found && word.Text == value.Text
			words[i] = w.sized(word)
		}
	}
	return words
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
	switch {
	case a.Has("-n"): // only checks the syntax
	case a.Has("-c") && len(a.Operands) > 0:
		for i, arg := range a.Operands[1:] {
			s.set(strconv.Itoa(i), arg)
		}
		return w.script(a.Operands[0].Text, s)
	case c.Stdin != nil && (len(a.Operands) == 0 || a.Has("-s") || a.Operands[0].Text == "-"):
		s.stdin = nil
		return w.script(c.Stdin.Text, s)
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
		return w.script(inner.Words[0].Text, child(inner, s))
	}
	return []Command{w.follow(inner, child(inner, s))}
}
