// Package jsontext encodes JSON for files and people. It leaves "<", ">" and
// "&" as they are, as Claude Code does: hook scripts search the raw text.
package jsontext

import (
	"bytes"
	"encoding/json"
)

// Line returns value on one line, with no line break at the end.
func Line(value any) []byte { return bytes.TrimSuffix(encode(value), []byte("\n")) }

// File returns value indented, with a line break at the end.
func File(value any) []byte {
	var out bytes.Buffer
	_ = json.Indent(&out, encode(value), "", "  ") // unlike the encoder's, this makes room once
	return out.Bytes()
}

// encode panics on an error. Callers pass only plain data of their own making,
// and JSON that has been parsed before, so no input can cause one.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return out.Bytes()
}
