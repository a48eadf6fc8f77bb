// Package excess names the limit that a text exceeds, before a parser spends
// time, stack and memory on it. An answer completes the sentence "it ...", and
// is empty for a text within the limits.
package excess

import "strings"

const (
	maxDepth      = 64
	maxJSONValues = 200000
	maxTOMLMarks  = 100000 // the TOML decoder compares each key with every other
)

// TOML counts the marks that start a key or a value, wherever they stand.
func TOML(text string) string {
	marks := 0
	for _, mark := range []string{"=", "[", ".", ","} {
		marks += strings.Count(text, mark)
	}
	if marks > maxTOMLMarks {
		return "has more than the limit of 100,000 keys and values"
	}
	return ""
}

// JSON checks the depth and the number of values. The text may have comments.
func JSON(text string) string {
	depth, values := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			i += commentLength(text[i:])
		case '[', '{':
			if depth++; depth > maxDepth {
				return "is nested deeper than the limit of 64 levels"
			}
			values++
		case ']', '}':
			depth--
		case ',':
			values++
		}
	}
	if values > maxJSONValues {
		return "has more than the limit of 200,000 values"
	}
	return ""
}

// commentLength returns how many bytes follow the first in the comment that starts s.
func commentLength(s string) int {
	end := "\n"
	if strings.HasPrefix(s, "/*") {
		end = "*/"
	}
	if i := strings.Index(s[min(2, len(s)):], end); i >= 0 {
		return i + 1 + len(end)
	}
	return len(s)
}
