package shell

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"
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
	Unset  bool // that variable may have no value after all: setting it may be skipped, or it is not exported

	// Found marks a result of find. Pattern, where ** spans folders, covers every
	// value, and with Guess it may cover other paths too.
	Found     bool
	Temporary bool // it is the path that mktemp made, or one below it
	Listed    bool // it stands for each item of a list that a command prints or a loop reads

	output  bool    // it holds what a command prints, which is a list once it is split
	content *Word   // of <(find ...)
	items   *[]Word // of an array, or of "$@"
}

// Literal returns the word whose value is exactly text.
func Literal(text string) Word { return Word{Text: text, Pattern: escapeGlob(text)} }

// gap returns a word about which nothing is known.
func gap(text string, splits bool) Word {
	return Word{Text: text, Pattern: "*", Gaps: true, Splits: splits}
}

// like returns w as a list, or an item of one, if other is.
func (w Word) like(other Word) Word {
	w.Listed, w.output = w.Listed || other.Listed, w.output || other.output
	return w
}

// Known reports whether Text is certain. It may still be a [Word.Glob].
func (w Word) Known() bool { return !w.Gaps && !w.Guess }

// Settled reports whether Text is certain, or follows from what the line itself sets.
func (w Word) Settled() bool {
	return w.Known() || !w.Gaps && !w.Unset && !strings.ContainsAny(strings.ReplaceAll(w.Text, "${$}", ""), "$`")
}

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
		w.Splits, w.Guess, w.Unset = w.Splits || p.Splits, w.Guess || p.Guess, w.Unset || p.Unset
		w = w.like(p)
	}
	w.Text, w.Pattern = strings.Join(texts, sep), strings.Join(patterns, sep)
	if len(pieces) > 0 && pieces[0].Temporary && sep == "" {
		// If mktemp fails, "$dir"/* is everything.
		rest := strings.Join(texts[1:], "")
		w.Temporary = !strings.Contains(rest, "..") && (rest == "" || strings.Trim(rest, "/*") != "" || rest == "/")
	}
	return w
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
