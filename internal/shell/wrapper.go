package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// A wrapper is a program that runs the command in its operands.
type wrapper struct {
	Flags
	skip  int    // operands before the command
	verbs string // subcommands, one of which must come first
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
	case "time", "gtime":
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
	case "uv", "poetry", "pipenv":
		w = wrapper{verbs: "run", chdir: "--directory", Flags: Flags{Valued: "pw", Long: "with python project directory extra group package env-file"}}
	case "npm", "pnpm", "yarn", "bun", "bundle":
		w = wrapper{verbs: "exec dlx x", chdir: "-C --dir", Flags: Flags{Valued: "CF", Long: "filter dir workspace package"}}
	case "conda", "mamba", "micromamba":
		w = wrapper{verbs: "run", chdir: "--cwd", Flags: Flags{Valued: "np", Long: "name prefix cwd"}}
	case "mise", "asdf", "rbenv", "pyenv", "op", "doppler":
		w.verbs = "exec run"
	case "direnv":
		w = wrapper{verbs: "exec", skip: 1}
	case "dotenv":
		w.Valued = "ev"
	case "builtin", "nohup", "setsid", "busybox", "chronic", "unbuffer", "noglob", "cross-env", "shx",
		"pkexec", "fakeroot", "xvfb-run", "unshare":
	default:
		return w, false
	}
	w.InOrder = true
	return w, true
}

func (w *walker) unwrap(c Command, spec wrapper, s *scope) []Command {
	name, a := c.Name(), spec.Parse(c.Args())
	if spec.verbs != "" {
		switch {
		case len(a.Operands) > 0 && slice.Among(a.Operands[0].Text, spec.verbs):
			rest := spec.Parse(a.Operands[1:])
			a = Args{append(a.Options, rest.Options...), rest.Operands}
		case len(a.Operands) == 0 || a.Operands[0].Text != "rimraf": // pnpm and yarn run a package's program by its name
			return nil
		}
	}
	if a.Has(strings.Fields(spec.idle)...) {
		return nil
	}
	inner := Command{Dir: c.Dir, Fallback: c.Fallback, Skippable: c.Skippable, Stdin: c.Stdin, Words: a.Operands[min(spec.skip, len(a.Operands)):]}
	if dir, ok := a.Value(strings.Fields(spec.chdir)...); ok {
		inner.Dir = enter(c.Dir, dir)
	}
	if name != "command" && name != "builtin" {
		s = child(c, s)
	}
	if slice.Among(name, "sudo doas") || name == "env" && a.Has("-i", "--ignore-environment") {
		s.exported = nil
	}
	if slice.Among(name, "npx bunx npm pnpm yarn bun") && len(inner.Words) > 0 && inner.Words[0].Known() {
		if program, _, versioned := strings.Cut(inner.Words[0].Text, "@"); versioned && program != "" {
			inner.Words = append([]Word{Literal(program)}, inner.Words[1:]...)
		}
	}
	if len(inner.Words) > 0 && slice.Among(inner.Words[0].Text, "- --") {
		inner.Words = inner.Words[1:]
	}
	if slice.Among(name, "env sudo cross-env") {
		inner.takeAssigns()
	}
	if text, ok := a.Value("-S", "--split-string"); ok && name == "env" {
		return w.inner(concat(append([]Word{text}, inner.Words...), " "), child(inner, s))
	}
	switch {
	case len(inner.Words) == 0:
		return nil
	case name == "flock" && len(inner.Words) > 1 && slice.Among(inner.Words[0].Text, "-c --command"):
		return w.inner(inner.Words[1], s)
	case name == "watch" && !a.Has("-x", "--exec"):
		return w.inner(concat(inner.Words, " "), s)
	case name == "parallel" && strings.Contains(inner.Words[0].Text, " "):
		return w.inner(w.fill(inner.Words[:1], "{}", gap("${input}", false))[0], s)
	case slice.Among(name, "xargs gxargs parallel"):
		inner.Words, inner.Stdin = w.withInput(inner, a), nil
	}
	return []Command{w.follow(inner, s)}
}

// withInput returns c's words with the arguments that xargs reads.
func (w *walker) withInput(c Command, a Args) []Word {
	input := gap("${input}", false)
	if c.Stdin != nil && c.Stdin.Found && !a.Has("-a", "--arg-file", "-d", "--delimiter") {
		input = *c.Stdin
	}
	mark, replaces := a.Value("-I", "-i", "-J", "--replace")
	if !replaces {
		input.Splits = !input.Found || !a.Has("-0", "--null")
		return append(slices.Clone(c.Words), input)
	}
	return w.fill(c.Words, cmp.Or(mark.Text, "{}"), input)
}

// fill puts value in the place of each mark in words.
func (w *walker) fill(words []Word, mark string, value Word) []Word {
	words = slices.Clone(words)
	for i, word := range words {
		if strings.Contains(word.Text, mark) && w.err == nil {
			word.Text = strings.ReplaceAll(word.Text, mark, value.Text)
			word.Pattern = strings.ReplaceAll(word.Pattern, escapeGlob(mark), value.Pattern)
			word.Gaps, word.Found = true, value.Found && word.Text == value.Text
			word.Guess, word.Temporary = word.Guess || value.Guess, false
			words[i] = w.sized(word)
		}
	}
	return words
}
