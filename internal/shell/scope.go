package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A scope is the state of one shell process.
type scope struct {
	dir, oldDir string
	fallback    string          // see Command.Fallback
	skippable   bool            // see Command.Skippable
	pushed      []string        // the stack of pushd
	vars        map[string]Word // what the line has set
	exported    []string        // those of vars that other programs see
	skippables  []string        // those that the current statement sets after an &&
	stdin       *Word
}

func (s *scope) fork() *scope {
	child := *s
	child.pushed, child.vars = slices.Clone(s.pushed), maps.Clone(s.vars)
	child.exported, child.skippables = slices.Clip(s.exported), nil
	return &child
}

func (s *scope) set(name string, value Word) {
	if s.vars == nil {
		s.vars = map[string]Word{}
	}
	s.vars[name] = value
}

func (s *scope) forget(name string) { s.set(name, gap("${"+name+"}", false).like(s.vars[name])) }

// doubt notes that a variable may lack the value that the line gave it.
func (s *scope) doubt(name string) {
	if value, ok := s.vars[name]; ok {
		value.Unset = true
		s.vars[name] = value
	}
}

// setArgs sets $1 and so on, and "$@", from a command's words. With nil they are unknown.
func (s *scope) setArgs(words *[]Word) {
	maps.DeleteFunc(s.vars, func(name string, _ Word) bool { return strings.Trim(name, "@0123456789") == "" })
	if words == nil || len(*words) == 0 {
		return
	}
	for i, word := range (*words)[:min(len(*words), 10)] {
		s.set(strconv.Itoa(i), word)
	}
	all := gap("${@}", true)
	all.items = new((*words)[1:])
	s.set("@", all)
}

// merge keeps what is still known if a branch that ended as other may have run.
func (s *scope) merge(other *scope) {
	if s.dir != other.dir {
		s.dir = ""
	}
	if s.oldDir != other.oldDir {
		s.oldDir = ""
	}
	if !slices.Equal(s.pushed, other.pushed) {
		s.pushed = nil
	}
	for name, value := range other.vars {
		if s.vars[name] != value {
			s.forget(name)
			s.vars[name] = s.vars[name].like(value)
		}
	}
}

func (w *walker) lookup(name string, s *scope) (Word, bool) {
	value, set := s.vars[name]
	// If setting it fails or is skipped, the real value is what is hit. A mistake
	// about HOME costs most, so only an export is taken to mean it.
	replaced := set && !value.Unset && (!value.Gaps || value.Temporary) && (name != "HOME" || slices.Contains(s.exported, name))
	if outer := w.env.Vars[name]; outer != "" && !replaced {
		value = Literal(outer)
		value.Guess = set
		return value, true
	}
	if !set && name == "PWD" {
		return Literal(s.dir), s.dir != ""
	}
	if name == "$" || name == "?" { // a number, whichever it is
		return Word{Text: "${" + name + "}", Pattern: "[0-9]*", Glob: true}, true
	}
	value.Guess = true
	return value, set && value.Pattern != "*" || value.Glob || value.Temporary
}

// builtin applies what c does to the shell that runs it.
func (w *walker) builtin(c Command, s *scope) {
	switch c.Name() {
	case "pushd":
		s.pushed = append(s.pushed, s.dir)
		fallthrough
	case "cd":
		s.dir, s.oldDir, s.fallback, s.skippable = w.destination(c, s), s.dir, "", false
	case "shift":
		var rest *[]Word
		if len(c.Args()) == 0 {
			rest = s.vars["@"].items // whose first takes the place of $0
		}
		s.setArgs(rest)
	case "popd":
		s.dir, s.oldDir = "", s.dir
		if last := len(s.pushed) - 1; last >= 0 && len(c.Args()) == 0 {
			s.dir, s.pushed = s.pushed[last], s.pushed[:last]
		}
	case "read", "mapfile", "readarray":
		w.read(c, s)
	case "unset", "getopts":
		for _, arg := range c.Args() {
			s.forget(arg.Text)
		}
	case "printf":
		if name, ok := (Flags{Valued: "v", InOrder: true}).Parse(c.Args()).Value("-v"); ok {
			w.line.Evaluates = w.line.Evaluates || !harmlessVariable(name.Text) || strings.Contains(name.Text, "[")
			s.forget(name.Text)
		}
	}
}

// read sets the variables that read or mapfile fills from its input.
func (w *walker) read(c Command, s *scope) {
	for _, arg := range c.Args() {
		value := gap("${"+arg.Text+"}", false)
		value.Listed = c.Unordered || c.Name() != "read"
		s.set(arg.Text, value)
	}
	a := Flags{Valued: "d"}.Parse(c.Args())
	wholeLines := len(a.Operands) == 1 && !slices.ContainsFunc(a.Options, func(o Option) bool { return !o.Is("-r", "-d", "-t") || o.Value.Text != "" })
	if c.Stdin == nil || !c.Stdin.Found || !wholeLines {
		return
	}
	value := *c.Stdin
	if value.Listed = true; c.Name() != "read" {
		items := []Word{value}
		value = s.vars[a.Operands[0].Text]
		value.items = &items
	}
	s.set(a.Operands[0].Text, value)
}

// destination returns the folder that cd or pushd goes to.
func (w *walker) destination(c Command, s *scope) string {
	operands := Flags{}.Parse(c.Args()).Operands
	switch {
	case len(operands) == 0 && c.Name() == "cd":
		return enter(s.dir, w.tilde("", s))
	case len(operands) != 1 || strings.HasPrefix(operands[0].Text, "+"):
		return ""
	case operands[0].Text == "-":
		return s.oldDir
	}
	return enter(s.dir, operands[0])
}

// enter returns the folder that target names from dir, or "" if it is unknown.
func enter(dir string, target Word) string {
	const longestPath = 4096
	if target.Temporary && !target.Unset {
		return TempDir
	}
	to, _ := target.Path(dir)
	if target.Glob || len(to) > longestPath {
		return ""
	}
	return to
}
