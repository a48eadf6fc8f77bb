package toolset

import (
	"iter"
	"strings"
)

// Mentions yields each offset at which a name stands alone in text, and not in a
// longer name or a path.
func Mentions(text, name string) iter.Seq[int] {
	isWord := func(i int) bool { return 0 <= i && i < len(text) && IsWord(rune(text[i])) }
	isMark := func(i int, marks string) bool {
		return 0 <= i && i < len(text) && strings.IndexByte(marks, text[i]) >= 0
	}
	// A search is quickest from a byte that is rare, as these are beside a letter.
	rare := max(0, strings.IndexAny(name, "_:-"))
	return func(yield func(int) bool) {
		for from := min(rare, len(text)); name != ""; from++ {
			n := strings.Index(text[from:], name[rare:])
			if n < 0 {
				return
			}
			from += n
			start, end := from-rare, from-rare+len(name)
			if text[start:end] != name {
				continue
			}
			goesOn := isWord(end) || isMark(end, "/") || isMark(end, ".:") && isWord(end+1)
			if !isWord(start-1) && !isMark(start-1, "/.:@$#~<") && !goesOn && !yield(start) {
				return
			}
		}
	}
}

// FirstMention returns the first of the [Mentions], or -1.
func FirstMention(text, name string) int {
	for i := range Mentions(text, name) {
		return i
	}
	return -1
}

// IsWord reports whether r may stand in the name of a tool.
func IsWord(r rune) bool {
	return r == '-' || r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
