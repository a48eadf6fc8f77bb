package model

import (
	"slices"
	"strconv"
)

// A Pos is a place in a source.
type Pos struct {
	File string `json:"file"` // from the root of the source, with slashes
	Line int    `json:"line"` // counted from 1; 0 means the file as a whole
}

// String returns "file:line", or the file alone.
func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// A Field is one key of a header or a JSON object.
type Field struct {
	Key   string
	Value any // nil, bool, float64, string, []any or map[string]any
	At    Pos
}

// Fields are all the keys of a header or a JSON object, known or not, in the
// order written.
type Fields []Field

// Get returns the field with that key. Of two, the last wins, as in Claude Code.
func (fields Fields) Get(key string) (Field, bool) {
	for _, f := range slices.Backward(fields) {
		if f.Key == key {
			return f, true
		}
	}
	return Field{}, false
}
