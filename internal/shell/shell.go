// Package shell turns a command line into the simple commands that it would
// run. It executes nothing and reads no file.
package shell

import (
	"errors"
	"iter"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits keep the work bounded whatever the line holds.
const (
	maxBytes = 4 << 20 // of text parsed, inner scripts included
	maxDepth = 64
	maxSteps = 100_000 // statements and words
)

var errTooComplex = errors.New("the command is too long or too deeply nested to follow")

// TempDir is the [Command.Dir] of a command in a folder that mktemp made.
const TempDir = "/$(mktemp -d)"

// An Env is what is known where a line starts. The zero Env knows nothing.
type Env struct {
	Dir  string            // the working folder: absolute, with forward slashes
	Vars map[string]string // variables with a known value; HOME also gives "~"

	// Defaults supposes that ${X:-word} and ${X:+word} give the word where X is unknown.
	Defaults bool

	// Repository returns the top folder of the git repository around dir, or "".
	// It is called only for $(git rev-parse --show-toplevel), and may be nil.
	Repository func(dir string) string
}

// A Line is a parsed command line.
type Line struct {
	// Commands holds every simple command that may run, in order, including
	// those in substitutions, function bodies and both arms of a condition.
	Commands []Command

	Substitutes bool // it has $(...), `...` or <(...)
	Evaluates   bool // it has arithmetic or the like, which may run or set what no command shows
	Defines     bool // it defines a function, which changes what a name means
	Defaults    bool // it reads differently with [Env.Defaults]
}

// A Command is one simple command.
type Command struct {
	Assigns   []Assign
	Words     []Word // the program and its arguments; none if it only assigns or redirects
	Redirects []Redirect
	Dir       string // the working folder, supposing that each cd succeeds; "" if unknown
	Fallback  string // the working folder if a cd fails and nothing checks it; "" if there is no such cd
	Skippable bool   // that cd depends on another command's success
	Unordered bool   // it may run after commands that come later: in a loop, a trap, a function or the background
	Stdin     *Word  // the input, if the line spells it out: a heredoc, or a pipe from echo or find

	// Runs holds what a wrapper runs in turn: the command after sudo, timeout,
	// xargs or find -exec, the script of bash -c or eval, or a function's body.
	Runs []Command
}

// An Assign sets a variable.
type Assign struct {
	Name  string
	Value Word
}

// A RedirectKind says what a redirection does.
type RedirectKind int

// The kinds of redirection.
const (
	Read      RedirectKind = iota // < file
	Write                         // > file, >> file, &> file, <> file
	Duplicate                     // 2>&1
	Heredoc                       // <<EOF and <<<
)

// A Redirect is one redirection.
type Redirect struct {
	Kind   RedirectKind
	Target Word // the file, the descriptor or the heredoc's text
}

// WritesFile reports whether r changes a file. Discarding output does not.
func (r Redirect) WritesFile() bool {
	switch r.Target.Text {
	case "/dev/null", "/dev/stdout", "/dev/stderr":
		return r.Kind == Write && !r.Target.Known()
	}
	return r.Kind == Write
}

// Parse reads line as Bash would.
func Parse(line string, env Env) (Line, error) {
	w := walker{env: env, functions: map[string]function{}}
	commands := w.script(line, &scope{dir: env.Dir})
	if w.err != nil {
		return Line{}, w.err
	}
	w.line.Commands = commands
	return w.line, nil
}

// All yields every command of the line, each wrapper before what it runs.
func (l Line) All() iter.Seq[Command] {
	return func(yield func(Command) bool) { each(l.Commands, yield) }
}

func each(commands []Command, yield func(Command) bool) bool {
	for _, c := range commands {
		if !yield(c) || !each(c.Runs, yield) {
			return false
		}
	}
	return true
}

// Name returns the program without its folder: "rm" for /bin/rm. It is "" if
// there is no program or its name cannot be told.
func (c Command) Name() string {
	if len(c.Words) == 0 {
		return ""
	}
	name := path.Base(c.Words[0].Text)
	if c.Words[0].Gaps && strings.ContainsAny(name, "$`(){}") {
		return ""
	}
	return strings.TrimSuffix(name, ".exe")
}

// Args returns the words after the program.
func (c Command) Args() []Word { return c.Words[min(1, len(c.Words)):] }

// String returns the command's words for a message.
func (c Command) String() string {
	words := make([]string, len(c.Words))
	for i, w := range c.Words {
		words[i] = w.Text
		if !w.Gaps && !w.Glob {
			words[i] = Quote(w.Text)
		}
	}
	return strings.Join(words, " ")
}

// Quote returns s as one word for any POSIX shell.
func Quote(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@%"
	if s != "" && strings.Trim(s, plain) == "" && !syntax.IsKeyword(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Join returns a command line that runs exactly the given words.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = Quote(w)
	}
	return strings.Join(quoted, " ")
}
