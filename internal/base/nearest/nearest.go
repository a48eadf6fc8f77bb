// Package nearest finds the name that a misspelt word was meant to be.
package nearest

import (
	"fmt"
	"strings"
	"unicode"
)

// maxLength bounds the work: nobody mistypes a name this long.
const maxLength = 200

// Name returns the one of names that is closest to word, or "" if none is
// close. Case, hyphens and underscores count for nothing; of equals the first wins.
func Name(word string, names []string) string {
	if len(word) > maxLength {
		return ""
	}
	w := fold(word)
	best, limit := "", min(len(w)/4, 3)
	if len(w) == 3 {
		limit = 1
	}
	for _, name := range names {
		n := fold(name)
		if len(n) > len(w)+limit || len(w) > len(n)+limit {
			continue
		}
		if d := distance(w, n); d <= limit {
			best, limit = name, d-1
		}
	}
	return best
}

// Hint returns `; did you mean "name"?` for the end of a message, or "" if no
// name is close.
func Hint(word string, names []string) string {
	if name := Name(word, names); name != "" {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}

func fold(s string) []rune {
	return []rune(strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, s))
}

// distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func distance(a, b []rune) int {
	before, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
		before, last, row = last, row, before
	}
	return last[len(b)]
}
