package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
	"mvdan.cc/sh/v3/syntax"
)

// fields expands arguments, each of which may become several words.
func (w *walker) fields(args []*syntax.Word, s *scope) []Word {
	var words []Word
	for _, arg := range args {
		if items := listOf(arg, s); items != nil {
			for _, item := range *items {
				if item.Guess = true; w.step() {
					words = append(words, w.sized(item))
				}
			}
			continue
		}
		for _, parts := range w.braces(arg) {
			word := w.word(parts, s)
			word.Listed = word.Listed || word.output && word.Splits
			if _, bare := parts[0].(*syntax.ParamExp); !bare || len(parts) > 1 || !word.Guess || !word.Splits || word.Pattern == "*" || word.Found {
				words = append(words, word)
				continue
			}
			for field := range strings.FieldsSeq(word.Text) {
				piece := unquoted(field)
				piece.Guess, piece.Unset = true, word.Unset
				words = append(words, piece)
			}
		}
	}
	return words
}

// listOf returns the items of "$@" or "${name[@]}", if word is that and the line has set them.
func listOf(word *syntax.Word, s *scope) *[]Word {
	parts := word.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return nil
	}
	p, ok := parts[0].(*syntax.ParamExp)
	if !ok || transforms(p) || p.Exp != nil {
		return nil
	}
	if index, ok := p.Index.(*syntax.Word); ok && index.Lit() == "@" || p.Param.Value == "@" {
		return s.vars[p.Param.Value].items
	}
	return nil
}

// transforms reports whether p gives something other than a variable's value.
func transforms(p *syntax.ParamExp) bool {
	return p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Repl != nil || p.Names != 0
}

// value expands a word where the shell does not split it.
func (w *walker) value(word *syntax.Word, s *scope) Word {
	if word == nil {
		return Word{}
	}
	return w.word(word.Parts, s)
}

func (w *walker) word(parts []syntax.WordPart, s *scope) Word {
	if !w.step() {
		return Word{}
	}
	pieces := make([]Word, 0, len(parts)+1)
	for i, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok && i == 0 && strings.HasPrefix(lit.Value, "~") {
			user, _, _ := strings.Cut(lit.Value[1:], "/")
			pieces = append(pieces, w.tilde(user, s), unquoted(lit.Value[1+len(user):]))
			continue
		}
		pieces = append(pieces, w.part(part, s, false))
	}
	word := concat(pieces, "")
	w.steps += len(w.unsure) / 8
	if slices.ContainsFunc(w.unsure, func(text string) bool { return strings.Contains(word.Text, text) }) {
		word.Guess = true
	}
	return w.sized(word)
}

// sized counts a word against the limit, since variables can double in length
// at every assignment.
func (w *walker) sized(word Word) Word {
	if w.expanded += len(word.Text); w.expanded > 4*maxBytes {
		w.fail(errTooComplex)
	}
	return word
}

func (w *walker) tilde(user string, s *scope) Word {
	home, ok := w.lookup("HOME", s)
	switch {
	case user == "+" && s.dir != "":
		return Literal(s.dir)
	case ok && user == "":
		return home
	case ok && user == path.Base(home.Text):
		home.Guess = true
		return home
	}
	return gap("~"+user, false)
}

func (w *walker) part(part syntax.WordPart, s *scope, quoted bool) Word {
	if w.err != nil {
		return Word{}
	}
	switch p := part.(type) {
	case *syntax.Lit:
		if quoted {
			return Literal(unescape(p.Value, "$`\"\\"))
		}
		return unquoted(p.Value)
	case *syntax.SglQuoted:
		if p.Dollar {
			return Literal(cEscapes(p.Value))
		}
		return Literal(p.Value)
	case *syntax.DblQuoted:
		pieces := make([]Word, len(p.Parts))
		for i, inner := range p.Parts {
			pieces[i] = w.part(inner, s, true)
		}
		return concat(pieces, "")
	case *syntax.ParamExp:
		word := w.param(p, s, quoted)
		if p.Param != nil && word.Gaps {
			word = word.like(s.vars[p.Param.Value])
		}
		return w.sized(word)
	case *syntax.ExtGlob:
		w.line.Evaluates = true // the parser leaves it unread, and zsh takes it for qualifiers, which can run code
		return Word{Text: w.text(p), Pattern: "*", Glob: true}
	case *syntax.CmdSubst:
		return w.substitution(p, s, quoted)
	case *syntax.ProcSubst:
		word := gap(w.text(p), !quoted)
		if printed := w.output(p.Stmts, s); printed != nil && printed.Found {
			word.content = printed
		}
		return word
	}
	w.nested(part, s)
	return gap(w.text(part), !quoted)
}

// commitOrNothing is the pattern of a commit's hash, which a failing git leaves empty.
const commitOrNothing = "{,[0-9a-f]*}"

// substitution returns what $(...) gives, which for a few commands can be told in part.
func (w *walker) substitution(p *syntax.CmdSubst, s *scope, quoted bool) Word {
	word := gap(w.text(p), !quoted)
	word.output = true
	if printed := w.output(p.Stmts, s); printed != nil && printed.Found {
		word.Pattern, word.Found, word.Guess = printed.Pattern, true, printed.Guess
		return word
	}
	if len(p.Stmts) != 1 || len(w.out) == 0 {
		return word
	}
	if _, simple := p.Stmts[0].Cmd.(*syntax.CallExpr); !simple {
		return word
	}
	switch c := w.out[len(w.out)-1]; {
	case !c.OnPath() || len(c.Runs) > 0:
	case c.Name() == "pwd" && s.dir != "":
		word = Literal(s.dir)
		word.Guess = true
	case c.Name() == "mktemp":
		word.Temporary, word.output = true, false
	case slice.Among(c.Name(), "basename date dirname id readlink realpath seq whoami"): // no list of files
		word.output, word.Listed = false, slices.ContainsFunc(c.Args(), func(arg Word) bool { return arg.Listed || arg.Glob })
	case w.env.Repository != nil && c.String() == "git rev-parse --show-toplevel" && len(c.Assigns) == 0 && s.dir != "" && s.fallback == "":
		if top := w.env.Repository(s.dir); top != "" && (quoted || !strings.Contains(top, " ")) {
			word = Literal(top)
			word.Guess = true
		}
	case c.Name() == "git" && c.AsGit().Sub == "merge-base" && !slices.ContainsFunc(c.Args(), isOption):
		word.Pattern, word.Splits = commitOrNothing, false
	}
	return word
}

// output walks the statements of a substitution, and returns what they print if that can be told.
func (w *walker) output(list []*syntax.Stmt, s *scope) *Word {
	w.line.Substitutes = true
	return w.stmts(list, s.fork())
}

func (w *walker) param(p *syntax.ParamExp, s *scope, quoted bool) Word {
	if transforms(p) || p.Index != nil {
		w.nested(p, s)
		return gap(w.text(p), !quoted || p.Index != nil || p.Names != 0)
	}
	name, text := p.Param.Value, "${"+p.Param.Value+"}"
	value, ok := w.lookup(name, s)
	if p.Exp != nil {
		w.nested(p, s)
		text = w.text(p)
		if _, set := s.vars[name]; name == "TMPDIR" && !ok && !set && (p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull) {
			value, ok = w.value(p.Exp.Word, s), true // set or not, it names a temporary folder
			value.Guess = true
		}
		value, ok = w.operator(p.Exp, value, ok, s)
	}
	switch {
	case !ok:
		return gap(text, !quoted || name == "@")
	case quoted || !value.Guess || value.Temporary:
	case value.Found:
		value.Splits = true
	case value.Gaps || strings.ContainsAny(value.Text, " \t\n"):
		value.Gaps, value.Splits = true, true
		if strings.ContainsAny(value.Text, "$`") {
			word := gap("${"+name+"}", true)
			if !strings.ContainsAny(value.Pattern, " \t\n\\") { // as if /tmp/run-$ID were written here
				word.Pattern, word.Unset = value.Pattern, value.Unset
			}
			return word
		}
	case !value.Glob && !strings.Contains(value.Text, `\`): // the wildcards in a value count now
		again := unquoted(value.Text)
		value.Pattern, value.Glob = again.Pattern, again.Glob
	}
	return value
}

// operator applies the ":-word" or "%word" of an expansion to a variable's value.
func (w *walker) operator(e *syntax.Expansion, value Word, known bool, s *scope) (Word, bool) {
	switch e.Op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return value, known && value.Text != ""
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		if e.Word == nil {
			return value, false
		}
		suffix := e.Word.Lit()
		known = known && !value.Gaps && suffix != "" && suffix == escapeGlob(suffix) && strings.HasSuffix(value.Pattern, suffix)
		value.Text, value.Pattern = strings.TrimSuffix(value.Text, suffix), strings.TrimSuffix(value.Pattern, suffix)
		return value, known
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if known && value.Text != "" {
			return value, true
		}
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
	default:
		return value, false
	}
	if w.line.Defaults = true; !w.env.Defaults {
		return value, false
	}
	value = w.value(e.Word, s)
	value.Guess = true
	return value, value.Text != ""
}

// braces returns the words that a{b,c} stands for. A sequence such as {1..9}
// gives its two ends.
func (w *walker) braces(word *syntax.Word) [][]syntax.WordPart {
	opens := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opens += strings.Count(lit.Value, "{")
		}
	}
	if opens > maxDepth {
		w.fail(errTooComplex)
		return nil
	}
	split := *word // a loop's body is read more than once, so leave the tree alone
	if opens == 0 || !syntax.SplitBraces(&split) {
		return [][]syntax.WordPart{word.Parts}
	}
	return slices.DeleteFunc(w.alternatives(split.Parts), func(parts []syntax.WordPart) bool { return len(parts) == 0 })
}

func (w *walker) alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	i := slices.IndexFunc(parts, func(p syntax.WordPart) bool { _, ok := p.(*syntax.BraceExp); return ok })
	if i < 0 {
		return [][]syntax.WordPart{slices.DeleteFunc(slices.Clone(parts), func(p syntax.WordPart) bool {
			lit, ok := p.(*syntax.Lit)
			return ok && lit.Value == ""
		})}
	}
	var all [][]syntax.WordPart
	for _, choice := range parts[i].(*syntax.BraceExp).Elems {
		if w.steps += len(parts); !w.step() {
			return nil
		}
		all = append(all, w.alternatives(slices.Concat(parts[:i], choice.Parts, parts[i+1:]))...)
	}
	return all
}
