package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// sed sorts the arguments of sed into its options, its scripts and its files.
func sed(words []Word) (a Args, scripts, files []Word) {
	a = Flags{Valued: "efl", Attached: "iI", Long: "expression file line-length"}.Parse(words)
	// BSD's sed -i '' takes an empty suffix as a word of its own.
	files = slices.DeleteFunc(a.Operands, func(w Word) bool { return w.Text == "" })
	scripts = a.values("-e", "--expression")
	if len(scripts) == 0 && !a.Has("-f", "--file") && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	return a, scripts, files
}

// printingSed matches a script made of commands that neither write nor execute.
// Brackets are matched whole, since a delimiter inside them does not count.
var printingSed = sync.OnceValue(func() *regexp.Regexp {
	const bracket = `\[\^?\]?(?:\[:[a-z]+:\]|[^\]\[\n])*\]`
	search := func(d string) string { return `(?:\\.|` + bracket + `|[^\\\[\n` + d + `])*` + d }
	var substitutions []string
	for _, d := range []string{"/", `\|`, "#", ",", "@"} {
		substitutions = append(substitutions, `s`+d+search(d)+`(?:\\.|[^\\\n`+d+`])*`+d+`[gpiImM0-9]*`)
	}
	address := `(?:[+~]?[0-9]+(?:~[0-9]+)?|\$|/` + search("/") + `I?)`
	command := `(?:[pPdDnNgGhHxlqQz=]|` + strings.Join(substitutions, "|") + `)[ \t]*(?:[;\n}]|$)`
	return regexp.MustCompile(`^(?:[\s;}]|(?:` + address + `(?:\s*,\s*` + address + `)?)?[ !]*(?:\{|` + command + `))*$`)
})

func sedReads(words []Word) bool {
	a, scripts, _ := sed(words)
	const harmless = "-n -e -E -r -s -u -z --quiet --silent --expression --regexp-extended --separate --null-data --posix"
	return !slices.ContainsFunc(a.Options, func(o Option) bool { return !slice.Among(o.Name, harmless) }) &&
		!slices.ContainsFunc(scripts, func(s Word) bool { return s.Gaps || !printingSed().MatchString(s.Text) })
}

// awkEffects matches what may write or execute in an awk program. A ">" or "|"
// after print counts as a redirection, even where it would be something else.
var awkEffects = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)(?:^|[^a-z_]|[0-9][a-z]+)system|getline|ARGV|@[\w:\s]*[("]|\\\r?\n|print.*[>|]`)
})

func awkReads(words []Word) bool {
	a := Flags{Valued: "Fv", InOrder: true}.Parse(words)
	if len(a.Operands) == 0 || slices.ContainsFunc(a.Options, func(o Option) bool { return !o.Is("-F", "-v") }) {
		return false
	}
	program := a.Operands[0]
	connects := slices.ContainsFunc(a.Operands, func(w Word) bool { return strings.HasPrefix(w.Text, "/inet") })
	return !program.Gaps && !connects && !awkEffects().MatchString(strings.ReplaceAll(program.Text, "||", " "))
}
