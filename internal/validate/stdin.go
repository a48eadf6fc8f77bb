package validate

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/shell"
)

// An inputSearch looks for what reads a hook's standard input, from the hook's
// command through the plugin's scripts that it runs or sources.
type inputSearch struct {
	*pass
	reads   bool      // something does, or cannot be looked into
	unsure  bool      // a program that we don't know gets it
	scripts []program // those that were followed

	functions map[string]bool
}

// maxFollowed bounds the scripts of one hook. Beyond it, one is taken to read the input.
const maxFollowed = 20

var (
	// namesInput matches the standard input in languages other than the shell's.
	namesInput = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)stdin|/dev/fd/0|\binput\(|(open|read\w*)\(\s*0\b|\bfd: *0|::In\b|\$input\b|\bARGF\b|<>`)
	})

	// imported matches a module that Python or JavaScript loads, and Python's further ones.
	imported = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)(?:\b(?:require|import)\(|\b(?:from|import) ["'])["']?([^"')]*)|^\s*from (\S+) import|(?:^|;)\s*import ([\w., ]+?)\s*(?:$|[;#]| as \w+\s*$)`)
	})
)

func (s *inputSearch) search(code program) {
	if !code.isShell {
		s.reads = s.reads || namesInput().MatchString(code.Content) || loadsHelper(code.Content)
		return
	}
	if _, err := shell.Parse(code.Content, shell.Env{}); err != nil { // it also bounds the nesting, which the parser does not
		s.reads = true
		return
	}
	if file, err := syntax.NewParser().Parse(strings.NewReader(code.Content), ""); err == nil {
		s.walk(file, code.Content)
	}
}

// loadsHelper reports whether a program loads more than the standard modules that leave the input alone.
func loadsHelper(code string) bool {
	const plain = "os sys json re subprocess pathlib datetime time typing logging shlex shutil fnmatch __future__ fs path child_process process"
	return slices.ContainsFunc(imported().FindAllStringSubmatch(code, -1), func(m []string) bool {
		return slices.ContainsFunc(strings.Split(m[1]+m[2]+m[3], ","), func(module string) bool {
			return !slice.Among(strings.TrimPrefix(strings.TrimSpace(module), "node:"), plain)
		})
	})
}

// walk visits the commands that inherit the input: those with no pipe or redirection in its place.
func (s *inputSearch) walk(node syntax.Node, source string) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FuncDecl:
			if n.Name != nil {
				s.functions[n.Name.Value] = true
			}
		case *syntax.BinaryCmd:
			if n.Op == syntax.Pipe || n.Op == syntax.PipeAll {
				s.walk(n.X, source)
				return false
			}
		case *syntax.Stmt:
			fed := false
			for _, r := range n.Redirs {
				op := r.Op.String()
				s.reads = s.reads || op[0] == '<' && slice.Among(strings.Trim(textOf(r.Word, source), `"'`), "0 /dev/stdin /dev/fd/0")
				fed = fed || op[0] == '<' && r.N == nil
			}
			if call, simple := n.Cmd.(*syntax.CallExpr); simple && !fed {
				if line, _ := shell.Parse(textOf(call, source), shell.Env{}); len(line.Commands) > 0 {
					s.command(line.Commands[len(line.Commands)-1]) // its substitutions come first
				}
			} else if !simple && fed {
				for _, r := range n.Redirs {
					s.walk(r, source)
				}
				return false
			}
		}
		return !s.reads
	})
}

func textOf(n syntax.Node, source string) string {
	end := min(int(n.End().Offset()), len(source))
	return source[min(int(n.Pos().Offset()), end):end]
}

func (s *inputSearch) command(c shell.Command) {
	const inert = ": [ test true false echo printf exit return break continue shift set unset cd pwd dirname basename realpath date mkdir touch rm"
	name, args := c.Name(), c.Args()
	inline := slices.IndexFunc(args, func(w shell.Word) bool { return slice.Among(w.Text, "-c -lc -ec") })
	script, _ := c.Script()
	switch {
	case len(c.Words) == 0, slice.Among(name, inert):
	case slice.Among(name, "read mapfile readarray xargs tee tr dd"):
		s.reads = true
	case slice.Among(name, "cat jq yq grep egrep rg sed awk head tail cut"):
		s.reads, s.unsure = s.reads || !hasOwnInput(name, args), true
	case isShell(name) && inline >= 0 && inline+1 < len(args):
		s.search(newProgram(args[inline+1].Text, true))
	case len(c.Runs) > 0:
		for _, inner := range c.Runs {
			s.command(inner)
		}
	case s.functions[name], script.Text != "" && s.follow(path.Base(script.Text)):
	case name == "" || name == "source" || name == ".", script.Text != "" && len(s.scripts) > 0:
		s.reads = true
	default:
		s.reads, s.unsure = s.reads || namesInput().MatchString(c.String()), s.unsure || name != "command"
	}
}

// hasOwnInput reports whether a filter is evidently given a file, or needs no input.
func hasOwnInput(name string, args []shell.Word) bool {
	isOperand := func(w shell.Word) bool { return w.Text != "" && w.Text[0] != '-' }
	n := len(args)
	if n == 0 || slices.ContainsFunc(args, func(w shell.Word) bool { return containsAny(w.Text, "input", "/dev/") || w.Text == "-" }) {
		return false
	}
	if name == "jq" && slice.Among(args[0].Text, "-n -nc -cn") {
		return true
	}
	isPath := isOperand(args[n-1]) && args[n-1].Text[0] != '.' && !strings.ContainsAny(args[n-1].Text, ` "(|`)
	return isPath && (name == "cat" || n > 1 && isOperand(args[n-2]))
}

// follow searches the plugin's files of that base name, since a script's folder is
// mostly a variable. It reports whether there is one.
func (s *inputSearch) follow(base string) (found bool) {
	for i := range s.Files {
		file := &s.Files[i]
		if path.Base(file.Path) != base {
			continue
		}
		found = true
		if s.reads || slices.ContainsFunc(s.scripts, func(seen program) bool { return seen.At.File == s.pos(file.Path).File }) {
			continue
		}
		code, ok := s.readProgram(file)
		if s.reads = !ok || len(s.scripts) == maxFollowed; !s.reads {
			s.scripts = append(s.scripts, code)
			s.search(code)
		}
	}
	return found
}
