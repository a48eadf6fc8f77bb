package shell

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Word is an argument after quotes, braces and known variables are resolved.
type Word struct {
	// Text is the value. A gap stays in it as shell text, a plain variable
	// always as ${NAME}.
	Text string
	// Pattern is a glob for the values that the word may take. A gap is "*",
	// and a quoted wildcard is behind a backslash.
	Pattern string

	Glob   bool // it has a wildcard that the shell expands
	Gaps   bool // it has an expansion whose value cannot be told
	Splits bool // a gap may become several words
	Guess  bool // it uses a variable that the line sets, so Text is only likely
	Found  bool // it is a result of find, so Pattern, where ** spans folders, covers every value
}

// Literal returns the word whose value is exactly text.
func Literal(text string) Word { return Word{Text: text, Pattern: escapeGlob(text)} }

// gap returns a word about which nothing is known.
func gap(text string, splits bool) Word {
	return Word{Text: text, Pattern: "*", Gaps: true, Splits: splits}
}

// Known reports whether Text is certain. It may still be a [Word.Glob].
func (w Word) Known() bool { return !w.Gaps && !w.Guess }

// Path returns the clean absolute path that w names from dir, if it can be told.
func (w Word) Path(dir string) (string, bool) {
	switch {
	case w.Gaps:
		return "", false
	case path.IsAbs(w.Text) || filepath.IsAbs(w.Text):
		return path.Clean(filepath.ToSlash(w.Text)), true
	case dir == "":
		return "", false
	}
	return path.Join(dir, w.Text), true
}

// PathPattern is [Word.Path] for the word's Pattern.
func (w Word) PathPattern(dir string) (string, bool) {
	w.Text, w.Gaps = w.Pattern, w.Gaps && !w.Found
	return w.Path(escapeGlob(dir))
}

// From returns the word without its first n bytes, as the value in "of=file".
func (w Word) From(n int) Word {
	w.Pattern = strings.TrimPrefix(w.Pattern, escapeGlob(w.Text[:n]))
	w.Text = w.Text[n:]
	return w
}

func escapeGlob(text string) string {
	const special = `\*?[]{}`
	if !strings.ContainsAny(text, special) {
		return text
	}
	var b strings.Builder
	for _, c := range []byte(text) {
		if strings.IndexByte(special, c) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(c)
	}
	return b.String()
}

// concat joins pieces into one word, with sep between them.
func concat(pieces []Word, sep string) Word {
	if len(pieces) == 1 {
		return pieces[0]
	}
	var w Word
	texts, patterns := make([]string, len(pieces)), make([]string, len(pieces))
	for i, p := range pieces {
		texts[i], patterns[i] = p.Text, p.Pattern
		w.Glob, w.Gaps = w.Glob || p.Glob, w.Gaps || p.Gaps
		w.Splits, w.Guess = w.Splits || p.Splits, w.Guess || p.Guess
	}
	w.Text, w.Pattern = strings.Join(texts, sep), strings.Join(patterns, sep)
	return w
}

// fields expands arguments, each of which may become several words.
func (w *walker) fields(args []*syntax.Word, s *scope) []Word {
	var words []Word
	for _, arg := range args {
		for _, parts := range w.braces(arg) {
			word := w.word(parts, s)
			if _, bare := parts[0].(*syntax.ParamExp); !bare || len(parts) > 1 || !word.Guess || !word.Splits || word.Pattern == "*" {
				words = append(words, word)
				continue
			}
			for field := range strings.FieldsSeq(word.Text) {
				piece := unquoted(field)
				piece.Guess = true
				words = append(words, piece)
			}
		}
	}
	return words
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
	return w.sized(concat(pieces, ""))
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
		return w.sized(w.param(p, s, quoted))
	case *syntax.ExtGlob:
		if strings.ContainsAny(p.Pattern.Value, "$`") { // the parser leaves these unread
			w.line.Evaluates = true
		}
		return Word{Text: w.text(p), Pattern: "*", Glob: true}
	case *syntax.CmdSubst:
		if text := w.text(p); s.dir != "" && (text == "$(pwd)" || text == "`pwd`") {
			w.nested(p, s)
			dir := Literal(s.dir)
			dir.Guess = true
			return dir
		}
	}
	w.nested(part, s)
	return gap(w.text(part), !quoted)
}

func (w *walker) param(p *syntax.ParamExp, s *scope, quoted bool) Word {
	if p.Param == nil || p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil || p.Names != 0 {
		w.nested(p, s)
		return gap(w.text(p), !quoted || p.Index != nil || p.Names != 0)
	}
	name := p.Param.Value
	value, ok := w.lookup(name, s)
	if p.Exp != nil {
		w.nested(p, s)
		switch p.Exp.Op {
		case syntax.ErrorUnset, syntax.ErrorUnsetOrNull, syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
			ok = ok && value.Text != ""
		default:
			ok = false
		}
		if !ok {
			return gap(w.text(p), !quoted || name == "@")
		}
	}
	if !ok {
		return gap("${"+name+"}", !quoted || name == "@")
	}
	if !quoted && value.Guess && (value.Gaps || strings.ContainsAny(value.Text, " \t\n")) {
		value.Gaps, value.Splits = true, true
		if strings.ContainsAny(value.Text, "$`") {
			return gap("${"+name+"}", true)
		}
	}
	return value
}

// unquoted reads text outside any quotes, where wildcards and backslashes count.
func unquoted(text string) Word {
	if !strings.ContainsAny(text, `\*?[]{}`) {
		return Word{Text: text, Pattern: text}
	}
	var value, pattern strings.Builder
	glob, lastBracket := false, strings.LastIndexByte(text, ']')
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\\' && i+1 < len(text):
			i++
			pattern.WriteString(escapeGlob(text[i : i+1]))
		case c == '*' || c == '?' || c == '[' && i < lastBracket || c == ']' && glob:
			glob = true
			pattern.WriteByte(c)
		default:
			pattern.WriteString(escapeGlob(text[i : i+1]))
		}
		value.WriteByte(text[i])
	}
	return Word{Text: value.String(), Pattern: pattern.String(), Glob: glob}
}

// unescape drops each backslash that stands before one of special.
func unescape(text, special string) string {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// cEscapes decodes the escapes of $'...' and printf.
func cEscapes(text string) string {
	var b strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			r, rest = rune(text[0]), text[1:]
		}
		b.WriteRune(r)
		text = rest
	}
	return b.String()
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
