package shell

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
	"mvdan.cc/sh/v3/syntax"
)

// harmlessVariable reports whether setting the variable is unlikely to change
// which code a program runs. No list of the others is complete, so this one
// goes by whole families of names.
func harmlessVariable(name string) bool {
	const (
		exact = "ENV IFS PS0 PS1 PS2 PS3 PS4 CC CXX CPP LD AR AS FC MAKE GOENV GOWORK GOBIN GLOBIGNORE ZDOTDIR TMPDIR PWD OLDPWD PYTHON NODE RUBY " +
			"RANDOM SRANDOM SECONDS HISTCMD" // Bash evaluates what these are given

		prefixes = "LD_ DYLD_ GIT_ BASH SSH SUDO_ XDG_ PYTHON PERL RUBY LUA_ GEM_ BUNDLE_ CARGO_ RUSTC RUSTDOC RUSTUP CGO_ NPM_ YARN_ " +
			"PNPM_ BUN_ COREPACK_ PIP_ UV_ DOCKER_ COMPOSE_ LESS MAKEFILE CMAKE_ DOTNET_ CORECLR_ JAVA JDK_ PHP GLIBC_ MALLOC_ OPENSSL_ SSL_ TF_CLI"
		parts = "PATH HOME ROOT OPT FLAGS ARGS CONF SHELL PAGER EDITOR VISUAL BROWSER COMMAND CMD EXEC PROG BINARY PRELOAD " +
			"PLUGIN MODULE REQUIRE LOADER WRAPPER RUNNER HOOK SCRIPT STARTUP INIT ASKPASS PROXY REGISTRY TOOLCHAIN CERT TLS RSH"
	)
	name = strings.ToUpper(name)
	if slice.Among(name, "PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONIOENCODING PYTHONUTF8 "+
		"CGO_ENABLED GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS CARGO_TERM_COLOR DOCKER_BUILDKIT") {
		return true
	}
	return !slice.Among(name, exact) && !strings.HasSuffix(name, "RC") && !strings.HasSuffix(name, "_BIN") &&
		!slices.ContainsFunc(strings.Fields(prefixes), func(p string) bool { return strings.HasPrefix(name, p) }) &&
		!slices.ContainsFunc(strings.Fields(parts), func(p string) bool { return strings.Contains(name, p) })
}

// shellVariable reports whether programs do not see a variable unless it is
// exported. By custom, those are the ones in lower case.
func shellVariable(name string) bool {
	return name == strings.ToLower(name) && !strings.Contains(name, "proxy") && !strings.HasPrefix(name, "npm_")
}

// Cosmetic reports whether a is known to change only how a command reports, and
// not what it does or what it does it to. RAILS_ENV and HUSKY are not.
func (a Assign) Cosmetic() bool {
	const names = "CI DEBUG VERBOSE LOG_LEVEL TERM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE " +
		"LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME TZ NODE_NO_WARNINGS NODE_DISABLE_COLORS " +
		"RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR GOTRACEBACK CGO_ENABLED GOMAXPROCS DOCKER_BUILDKIT BUILDKIT_PROGRESS DO_NOT_TRACK " +
		"PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONIOENCODING PYTHONUTF8 PYTHONFAULTHANDLER " +
		"GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_TRACE GIT_PAGER PAGER"
	if a.Name == "NODE_ENV" {
		return a.Value.Known() && slice.Among(a.Value.Text, "test development")
	}
	return slice.Among(a.Name, names) && a.Harmless()
}

// Local reports whether a, standing alone, sets a variable that no program sees.
func (a Assign) Local() bool { return shellVariable(a.Name) && a.Harmless() }

// Harmless reports whether a leaves alone which code a command runs. It may still
// change what that code does: see [Assign.Cosmetic].
func (a Assign) Harmless() bool {
	if slice.Among(a.Name, "PAGER GIT_PAGER") {
		return a.Value.Known() && (a.Value.Text == "cat" || a.Value.Text == "")
	}
	if a.Name == "GIT_TRACE" { // a path would be written to
		return a.Value.Known() && slice.Among(a.Value.Text, "0 1 2 true false")
	}
	return harmlessVariable(a.Name)
}

// Exports returns the variables that c sets if it is export, declare or their like.
func (c Command) Exports() []Assign {
	if !slice.Among(c.Name(), "export declare typeset local readonly") {
		return nil
	}
	var assigns []Assign
	for _, arg := range c.Args() {
		if assign, ok := asAssign(arg); ok {
			assigns = append(assigns, assign)
		}
	}
	return assigns
}

// asAssign reads a word of the form NAME=VALUE.
func asAssign(w Word) (Assign, bool) {
	name, _, ok := strings.Cut(w.Text, "=")
	if !ok || !syntax.ValidName(name) {
		return Assign{}, false
	}
	return Assign{name, w.From(len(name) + 1)}, true
}

// Transparent reports whether c does nothing but run [Command.Runs], with the
// same rights and in the same folder: timeout and nice do, sudo does not.
func (c Command) Transparent() bool {
	if len(c.Runs) == 0 || !c.OnPath() {
		return false
	}
	name := c.Name()
	spec, _ := wrapperNamed(name)
	a := spec.Parse(c.Args())
	own := c.Args()[:len(c.Args())-max(0, len(a.Operands)-spec.skip)]
	switch name {
	case "timeout", "gtimeout", "nice", "stdbuf", "nohup":
		return !slices.ContainsFunc(own, func(w Word) bool { return !w.Known() || w.Glob })
	case "env", "command", "time":
		return len(a.Options) == 0
	case "sh", "bash", "zsh", "dash":
		args := c.Args()
		return len(args) == 2 && slice.Among(args[0].Text, "-c -lc -ec -euc") && args[1].Known() && !args[1].Glob
	}
	return false
}

// OnPath reports whether the program is the one that its name usually means,
// and not a file of that name somewhere else.
func (c Command) OnPath() bool {
	if len(c.Words) == 0 || !c.Words[0].Known() || c.Words[0].Glob {
		return false
	}
	folder := strings.TrimSuffix(c.Words[0].Text, c.Name())
	return folder == "" || slice.Among(folder, "/bin/ /usr/bin/ /usr/local/bin/ /opt/homebrew/bin/")
}
