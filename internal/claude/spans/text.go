package spans

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// reach bounds how far a finder looks around a candidate, so that a text with
// one huge line costs no more than any other.
const reach = 200

// at returns the byte at i, and a line end beyond either end of the text.
func (s *scanner) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return '\n'
	}
	return s.text[i]
}

// before returns what precedes i on its line.
func (s *scanner) before(i int) string {
	text := s.text[max(0, i-reach):i]
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// after returns what follows i on its line.
func (s *scanner) after(i int) string {
	text, _, _ := strings.Cut(s.text[i:min(len(s.text), i+reach)], "\n")
	return text
}

// skip returns the end of the run of bytes from i that accept takes.
func (s *scanner) skip(i int, accept func(byte) bool) int {
	for limit := min(len(s.text), i+reach); i < limit && accept(s.text[i]); {
		i++
	}
	return i
}

// skipAny returns the end of the run of those characters from i.
func (s *scanner) skipAny(i int, chars string) int {
	return s.skip(i, func(c byte) bool { return strings.IndexByte(chars, c) >= 0 })
}

// name returns the component's name that starts at i. It takes in letters of
// other scripts only if known accepts the result, since some of those scripts
// put no space after a name.
func (s *scanner) name(i int, known func(string) bool) string {
	end := s.skip(i, isNameByte)
	if s.at(end) >= utf8.RuneSelf {
		long := s.after(i)
		if n := strings.IndexFunc(long, func(r rune) bool {
			return r < utf8.RuneSelf && !isNameByte(byte(r)) || r >= utf8.RuneSelf && !unicode.In(r, unicode.Letter, unicode.Mark)
		}); n >= 0 {
			long = long[:n]
		}
		if long = strings.TrimRight(long, ":-"); known(long) {
			return long
		}
		if r, _ := utf8.DecodeRuneInString(s.text[end:]); unicode.IsLetter(r) && r < firstUnspaced {
			return ""
		}
	}
	return strings.TrimRight(s.text[i:end], ":-")
}

// firstUnspaced is where the scripts begin whose words run on without spaces.
const firstUnspaced = 0x2E80

// nameBefore returns where the name that ends at i starts.
func (s *scanner) nameBefore(i int) int {
	for limit := max(0, i-reach); i > limit && isNameByte(s.text[i-1]); {
		i--
	}
	return i
}

// lastWord returns the word before i on its line, in lower case.
func (s *scanner) lastWord(i int) string {
	text := strings.TrimRight(s.before(i), " \t`*\"'")
	return strings.ToLower(text[strings.LastIndexAny(text, " \t`*\"'(;&|")+1:])
}

// nextWord returns the word after i on its line, in lower case.
func (s *scanner) nextWord(i int) string {
	i = s.skipAny(i, " \t`*\"'")
	return strings.ToLower(s.text[i:s.skip(i, isWordByte)])
}

// A codeState is how far a text has been read for backticks.
type codeState struct {
	offset int
	open   int // the length of the run of backticks that is open there
}

// inCodeSpan reports whether i stands between backticks on its line. Offsets
// are asked about in order, so a line of any length is read once.
func (s *scanner) inCodeSpan(i int) bool {
	c := &s.code
	if n := strings.LastIndexByte(s.text[c.offset:i], '\n'); n >= 0 {
		*c = codeState{offset: c.offset + n}
	}
	for rest := s.text[c.offset:i]; strings.Contains(rest, "`"); {
		rest = rest[strings.IndexByte(rest, '`'):]
		run := len(rest) - len(strings.TrimLeft(rest, "`"))
		switch rest = rest[run:]; c.open {
		case 0:
			c.open = run
		case run:
			c.open = 0
		}
	}
	c.offset = i
	return c.open > 0
}

func oneOf(word string, words ...string) bool { return slices.Contains(words, word) }

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isWordByte(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) || c == '_' }
func isNameByte(c byte) bool { return isWordByte(c) || c == '-' || c == ':' }
func isSpace(c byte) bool    { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
