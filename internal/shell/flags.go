package shell

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// Flags describes a program's options as far as is needed to tell them from
// its operands. Options that take no value need no mention.
type Flags struct {
	Valued   string // short options that take a value
	Attached string // short options whose value, if any, is in the same word
	Long     string // long options that take a value, without dashes, between spaces
	InOrder  bool   // the first operand ends the options
}

// An Option is one option: "-f" from "-rf", or "--force".
type Option struct {
	Name  string
	Value Word
}

// Args is a command's arguments, sorted by [Flags.Parse].
type Args struct {
	Options  []Option
	Operands []Word
}

// Parse sorts words as GNU getopt would.
func (f Flags) Parse(words []Word) Args {
	var a Args
	for len(words) > 0 {
		word, wantsValue := words[0], false
		words = words[1:]
		switch {
		case word.Text == "--":
			a.Operands = append(a.Operands, words...)
			return a
		case strings.HasPrefix(word.Text, "--"):
			name, _, attached := strings.Cut(word.Text, "=")
			a.Options = append(a.Options, Option{name, word.From(min(len(name)+1, len(word.Text)))})
			wantsValue = !attached && slice.Among(name[2:], f.Long)
		case len(word.Text) > 1 && word.Text[0] == '-':
			wantsValue = f.cluster(word, &a)
		case f.InOrder:
			a.Operands = append([]Word{word}, words...)
			return a
		default:
			a.Operands = append(a.Operands, word)
		}
		if wantsValue && len(words) > 0 {
			a.Options[len(a.Options)-1].Value, words = words[0], words[1:]
		}
	}
	return a
}

// cluster adds the options of a word such as "-rf", and reports whether the
// next word is the value of the last.
func (f Flags) cluster(word Word, a *Args) bool {
	for i := 1; i < len(word.Text); i++ {
		letter := word.Text[i : i+1]
		if letter == "$" { // the rest is a variable's name, not options
			break
		}
		if strings.Contains(f.Valued+f.Attached, letter) {
			a.Options = append(a.Options, Option{"-" + letter, word.From(i + 1)})
			return i+1 == len(word.Text) && strings.Contains(f.Valued, letter)
		}
		a.Options = append(a.Options, Option{Name: "-" + letter})
	}
	return false
}

// Is reports whether o is one of names. A long option may be abbreviated.
func (o Option) Is(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name == o.Name || len(o.Name) > 2 && strings.HasPrefix(name, o.Name)
	})
}

// Value returns the value of the last option that is one of names.
func (a Args) Value(names ...string) (Word, bool) {
	for _, o := range slices.Backward(a.Options) {
		if o.Is(names...) {
			return o.Value, true
		}
	}
	return Word{}, false
}

// values returns the value of every option that is one of names.
func (a Args) values(names ...string) []Word {
	var values []Word
	for _, o := range a.Options {
		if o.Is(names...) {
			values = append(values, o.Value)
		}
	}
	return values
}

// Has reports whether any option is one of names.
func (a Args) Has(names ...string) bool {
	_, ok := a.Value(names...)
	return ok
}

// A Git is a call of git, split at its subcommand.
type Git struct {
	Global []Option // before the subcommand
	Dir    string   // the working folder after each -C
	Sub    string
	Args   []Word
}

// AsGit reads c's arguments as git would, whatever its program is.
func (c Command) AsGit() Git {
	a := Flags{Valued: "Cc", Long: "git-dir work-tree namespace config-env attr-source", InOrder: true}.Parse(c.Args())
	g := Git{Global: a.Options, Dir: c.Dir}
	for _, o := range a.Options {
		if o.Name == "-C" {
			g.Dir = enter(g.Dir, o.Value)
		}
	}
	if len(a.Operands) > 0 {
		g.Sub, g.Args = a.Operands[0].Text, a.Operands[1:]
	}
	return g
}
