// Package configedit changes single values in a config file and leaves every
// other byte alone. Deleting what was set, in any order, gives back the text
// that was parsed.
package configedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/excess"
)

// A Document is a parsed config file. A key is a path of names from its top.
type Document interface {
	// Get returns the value at key.
	Get(key []string) (Value, bool)

	// Keys returns the names in the table at key.
	Keys(key []string) []string

	// Set puts a JSON value at key, making the tables that lead to it.
	Set(key []string, value json.RawMessage) error

	// Delete removes the value at key. Comments around it stay.
	Delete(key []string)

	// Has reports whether there is a value at key, which may be empty.
	Has(key []string) bool

	// Prune removes the table or list at key if it holds nothing at all.
	Prune(key []string)

	// Bytes returns the text, after checking that it parses to what is meant.
	Bytes() ([]byte, error)
}

// A Value is one value in a document.
type Value struct {
	Data      any
	Commented bool // someone wrote a comment inside it
}

// ErrNoPlace means that a key leads through a value of another type.
var ErrNoPlace = errors.New("a value of another type is in the way")

var errGarbled = errors.New("the edited text does not say what was meant")

// A SyntaxError says why a file does not parse.
type SyntaxError struct {
	Line   int // 0 for the file as a whole
	Reason string
}

func (e *SyntaxError) Error() string { return e.Reason }

// Parse reads a file as JSON with comments, as TOML or as a set of lines, by
// the ending of its name. The error is a [*SyntaxError].
func Parse(name string, data []byte) (Document, error) {
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, &SyntaxError{Reason: "it is not saved as UTF-8 text"}
	}
	if over := Excess(name, data); over != "" {
		return nil, &SyntaxError{Reason: "it " + over}
	}
	text, hasBOM := strings.CutPrefix(string(data), bom.Mark)
	s := style{newline: "\n"}
	if hasBOM {
		s.bom = bom.Mark
	}
	if first, _, ok := strings.Cut(text, "\n"); ok && strings.HasSuffix(first, "\r") {
		s.newline = "\r\n"
	}
	switch path.Ext(name) {
	case ".json", ".jsonc":
		return parseJSON(text, s)
	case ".toml":
		return parseTOML(text, s)
	}
	return parseLines(text, s)
}

// Excess names the limit for which [Parse] refuses a file, if any, in words that
// complete "it ...".
func Excess(name string, data []byte) string {
	switch path.Ext(name) {
	case ".json", ".jsonc":
		return excess.JSON(string(data))
	case ".toml":
		return excess.TOML(string(data))
	}
	return ""
}

// style is how a file was saved.
type style struct{ bom, newline string }

// cutFinalNewline splits text before the line break that ends it, if any.
func cutFinalNewline(text string) (before, newline string) {
	before, ok := strings.CutSuffix(text, "\n")
	if ok {
		before = strings.TrimSuffix(before, "\r")
	}
	return before, text[len(before):]
}

// trimFirstNewline drops the line break that text starts with, if any.
func trimFirstNewline(text string) string {
	if rest, ok := strings.CutPrefix(text, "\r\n"); ok {
		return rest
	}
	return strings.TrimPrefix(text, "\n")
}
