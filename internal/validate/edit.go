package validate

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

// The edits here work on lines, and a header may be written so that a line is
// not a field: in braces, indented, or with a value on the next line. So each
// edit is read back, and is dropped unless it did just what was meant.

// verified returns edited if its fields are those of text after change, and the
// rest reads as it did. Otherwise it returns text.
func verified(text, edited string, change func(fields map[string]any)) string {
	before, errBefore := header.Read("", text)
	after, errAfter := header.Read("", edited)
	want := header.Values(before.Fields)
	change(want)
	if errBefore != nil || errAfter != nil || after.Fault != before.Fault ||
		strings.TrimSpace(after.Body) != strings.TrimSpace(before.Body) || !reflect.DeepEqual(header.Values(after.Fields), want) {
		return text
	}
	return edited
}

// setField gives a key a text or true. Of the old line it keeps the comment, if asked to.
func setField(text, key string, value any, keepComment bool) string {
	line := key + ": true"
	if s, ok := value.(string); ok {
		line = key + ": " + header.Scalar(s)
	}
	edited := header.Append(text, line)
	if hasKey(text, key) {
		edited = header.EditKey(text, key, func(old string) string {
			if i := strings.Index(old, " #"); i >= 0 && keepComment {
				return line + old[i:]
			}
			return line
		})
	}
	return verified(text, edited, func(fields map[string]any) { fields[key] = value })
}

// fillField is setField for a command's key that has no value, under its own
// name or a misspelt one. No repair renames a key to "name".
func fillField(text, key string, value any) string {
	h, _ := header.Read("", text)
	if slices.ContainsFunc(h.Fields, func(f model.Field) bool {
		return f.Key == key && header.Hint(f.Value) != "" || key != "name" && meantKey(model.KindCommand, f.Key) == key
	}) {
		return text
	}
	return setField(text, key, value, true)
}

func renameKey(text, from, to string) string {
	if hasKey(text, to) {
		return text
	}
	return verified(text, header.EditKey(text, from, func(value string) string { return to + ":" + value }), func(fields map[string]any) {
		fields[to] = fields[from]
		delete(fields, from)
	})
}

func addComment(text, comment string) string {
	return verified(text, header.Append(text, comment), func(map[string]any) {})
}

func hasKey(text, key string) bool {
	h, _ := header.Read("", text)
	_, ok := h.Fields.Get(key)
	return ok
}
