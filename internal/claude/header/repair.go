package header

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// repair does what Claude Code does to a header that is not YAML: it quotes the
// values that hold punctuation. Claude Code leaves indented lines alone; nested
// repairs them too. Every line keeps its number.
func repair(block string, nested bool) string {
	var b strings.Builder
	for line := range strings.Lines(block) {
		text := strings.TrimLeft(line, " \t")
		if nested {
			text = strings.TrimPrefix(text, "- ")
		}
		indent := line[:len(line)-len(text)]
		b.WriteString(strings.ReplaceAll(indent, "\t", "  "))
		key, raw, ok := cutKey(text)
		value := strings.TrimSpace(raw)
		if ok && (nested || indent == "" && !strings.ContainsAny(key, "0123456789")) && isIndented(raw) && needsQuotes(value) {
			text = key + ": " + strconv.Quote(value) + "\n"
		}
		b.WriteString(text)
	}
	return b.String()
}

func needsQuotes(value string) bool {
	if isQuoted(value) || !strings.Contains(value, ": ") && !strings.ContainsAny(value, "{}[]*&#!|>%@`") {
		return false
	}
	return value[0] != '[' || value[len(value)-1] != ']' || !parses("list: "+value)
}

// An entry is a key with all the lines of its value.
type entry struct {
	key  string
	text string // from the key on
	line int    // counted from 0 within the header
}

// salvage reads a header that Claude Code gives up on, one key at a time, so
// that a broken value costs no other. It also returns the first line at fault.
func salvage(block string, first model.Pos) (fields model.Fields, fault int, err error) {
	stranded := 0 // a value that is sound until the repair of another one quotes it
	list := entries(block)
	if len(list) > maxKeys {
		return nil, first.Line, errKeys
	}
	for _, e := range list {
		at := model.Pos{File: first.File, Line: first.Line + e.line}
		value, sound, err := e.value()
		if err != nil {
			return nil, at.Line, err
		}
		fields = append(fields, model.Field{Key: e.key, Value: value, At: at})
		switch {
		case !sound && fault == 0:
			fault = at.Line
		case sound && stranded == 0 && !parses(repair(e.text, false)):
			stranded = at.Line
		}
	}
	for _, line := range []int{fault, stranded} {
		if line != 0 {
			return fields, line, nil
		}
	}
	return fields, first.Line, nil
}

// entries splits a header at the lines that the author meant as keys.
func entries(block string) []entry {
	var list []entry
	lastExample := strings.LastIndex(block, "</example>")
	start, offset, number, inExample := 0, 0, 0, false
	for line := range strings.Lines(block) {
		key, raw, ok := cutKey(line)
		if ok && (len(list) == 0 || !inExample && isKey(key, raw)) {
			list, start = append(list, entry{key: key, line: number}), offset
		}
		offset += len(line)
		number++
		if len(list) > 0 {
			list[len(list)-1].text = block[start:offset]
		}
		if open, end := strings.LastIndex(line, "<example"), strings.LastIndex(line, "</example>"); open != end {
			inExample = open > end && lastExample >= offset
		}
	}
	return list
}

// isKey tells a key from the start of a line of prose, such as "user:" or "https:".
func isKey(key, raw string) bool {
	return key[0] >= 'a' && !strings.HasPrefix(raw, "//") &&
		!slices.Contains([]string{"user", "assistant", "commentary"}, key)
}

// value returns what the entry means, and whether it is YAML as it stands.
func (e entry) value() (value any, sound bool, err error) {
	head, rest, _ := strings.Cut(e.text[len(e.key)+1:], "\n")
	head = strings.TrimSpace(head)
	attempts := []string{e.text, e.key + ": " + head + "\n" + rest}
	if head == "" && e.key != "description" {
		attempts = append(attempts, repair(e.text, true))
	}
	for i, text := range attempts {
		fields, err := decode(text, model.Pos{})
		if err != nil && !errors.Is(err, errSyntax) {
			return nil, false, err
		}
		if len(fields) == 1 {
			return fields[0].Value, i == 0, nil
		}
	}
	return literal(head, rest), false, nil
}

// literal returns a value as the text that was typed, less any quotes around it.
func literal(head, rest string) string {
	separator := " " // as YAML folds a wrapped sentence
	if strings.HasPrefix(head, "|") || strings.Contains(rest, "<example") || strings.Contains(rest, ": ") {
		separator = "\n"
	}
	if strings.Trim(head, "|>+-") == "" {
		head = ""
	}
	lines := []string{head}
	for line := range strings.Lines(rest) {
		if !strings.HasPrefix(line, "#") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	text := strings.TrimSpace(strings.Join(lines, separator))
	if isQuoted(text) {
		return text[1 : len(text)-1]
	}
	return text
}
