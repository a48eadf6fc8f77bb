// Package bom knows the byte order mark that some editors put before UTF-8 text.
package bom

// Mark is the byte order mark.
const Mark = "\uFEFF"

// Trim returns text without a mark at its start.
func Trim[T ~string | ~[]byte](text T) T {
	if len(text) >= len(Mark) && string(text[:len(Mark)]) == Mark {
		return text[len(Mark):]
	}
	return text
}
