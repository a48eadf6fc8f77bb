// Package filename makes names that every disk accepts: Windows's rules for
// characters and devices, and disks that ignore case. It also finds the one
// name that all the paths to a file share.
package filename

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
)

const maxStem = 100 // bytes; leaves room for an ending within every limit

// Stem returns the file or folder name for an item's name. A colon becomes two
// dashes, so that "flow:plan" and "flow-plan" stay apart.
func Stem(name string) string {
	stem := Valid(strings.ReplaceAll(name, ":", "--"))
	if stem[0] == '.' { // hosts skip dot folders
		stem = "_" + stem[1:]
	}
	return Shorten(stem, maxStem)
}

// Valid returns one path element with what Windows refuses replaced.
func Valid(element string) string {
	element = strings.Map(func(r rune) rune {
		switch r {
		case '<', '>', ':', '"', '/', '\\', '|', '?', '*':
			return '-'
		}
		if unicode.IsControl(r) {
			return '-'
		}
		return r
	}, element)
	if element == "" || strings.HasSuffix(element, ".") || strings.HasSuffix(element, " ") {
		element += "_"
	}
	if base, _, _ := strings.Cut(element, "."); isDevice(base) {
		element = "_" + element
	}
	return element
}

func isDevice(base string) bool {
	base = strings.TrimRight(base, " ")
	if len(base) == 4 && unicode.IsDigit(rune(base[3])) {
		return strings.EqualFold(base[:3], "com") || strings.EqualFold(base[:3], "lpt")
	}
	return len(base) == 3 && slices.Contains([]string{"con", "prn", "aux", "nul"}, strings.ToLower(base))
}

// Shorten cuts name to at most limit bytes. A cut name ends in a hash of the
// whole, so that two long names stay apart.
func Shorten(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	tail := "-" + Hash(name)
	return strings.ToValidUTF8(name[:limit-len(tail)], "") + tail
}

// Hash returns six characters that stand for name.
func Hash(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:3])
}

// Fold returns a key that is equal for paths which differ only in case.
func Fold(path string) string { return strings.ToLower(path) }
