package configedit

import (
	"encoding/json"
	"strings"
)

// lines is a file such as .gitignore. Each line is a key whose value is true.
type lines struct {
	style
	text string
}

func parseLines(text string, s style) (Document, error) {
	if before, _, found := strings.Cut(strings.ReplaceAll(text, "\r\n", "\n"), "\r"); found {
		return nil, &SyntaxError{Line: strings.Count(before, "\n") + 1, Reason: "a carriage return has no line feed after it"}
	}
	return &lines{style: s, text: text}, nil
}

func (d *lines) find(key []string) (start int, ok bool) {
	for line := range strings.Lines(d.text) {
		if bare, _ := cutFinalNewline(line); len(key) == 1 && bare == key[0] {
			return start, true
		}
		start += len(line)
	}
	return 0, false
}

func (d *lines) Has(key []string) bool {
	_, ok := d.find(key)
	return ok
}

func (d *lines) Get(key []string) (Value, bool) { return Value{Data: true}, d.Has(key) }

func (d *lines) Keys([]string) []string { return nil }

func (d *lines) Set(key []string, _ json.RawMessage) error {
	switch {
	case len(key) != 1 || key[0] == "" || strings.ContainsAny(key[0], "\r\n"):
		return ErrNoPlace
	case d.Has(key):
	case d.text == "":
		d.text = key[0] + d.newline
	default:
		before, end := cutFinalNewline(d.text)
		d.text = before + d.newline + key[0] + end
	}
	return nil
}

func (d *lines) Delete(key []string) {
	start, ok := d.find(key)
	if !ok {
		return
	}
	before, _ := cutFinalNewline(d.text[:start])
	after := d.text[start+len(key[0]):]
	if start == 0 {
		after = trimFirstNewline(after)
	}
	d.text = before + after
}

func (d *lines) Prune([]string) {}

func (d *lines) Bytes() ([]byte, error) { return []byte(d.bom + d.text), nil }
