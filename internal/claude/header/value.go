package header

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ceconv/ceconv/model"
)

// Text returns a scalar as Claude Code prints it, and "" for a list or a map.
func Text(value any) string {
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v)
	case bool:
		return strconv.FormatBool(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return ""
}

// Bool reads a boolean as Claude Code does: what is not a word for true is false.
func Bool(value any) bool {
	switch strings.ToLower(Text(value)) {
	case "true", "yes", "on", "1":
		return true
	}
	return false
}

// Hint returns an argument hint as it was written, although YAML takes
// "[file]" for a list and "[optional: file]" for a list of maps.
func Hint(value any) string {
	var parts []string
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			text := Hint(item)
			if _, isMap := item.(map[string]any); isMap {
				text = text[1 : len(text)-1]
			}
			parts = append(parts, text)
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, strings.TrimSuffix(key+": "+Hint(v[key]), ": "))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return Text(value)
}

// List reads a list of tools or names: a YAML list, or text that is split on
// commas and spaces outside parentheses. It never returns nil.
func List(value any) []string {
	list := []string{}
	items, ok := value.([]any)
	if !ok {
		return appendWords(list, Text(value))
	}
	for _, item := range items {
		list = appendWords(list, Text(item))
	}
	return list
}

func appendWords(list []string, s string) []string {
	depth, start := 0, -1
	for i, r := range s {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth == 0 && (r == ',' || unicode.IsSpace(r)):
			if start >= 0 {
				list, start = append(list, s[start:i]), -1
			}
			continue
		}
		if start < 0 {
			start = i
		}
	}
	if start >= 0 {
		list = append(list, s[start:])
	}
	return list
}

// Values returns each field's value under its key.
func Values(fields model.Fields) map[string]any {
	values := map[string]any{}
	for _, f := range fields {
		values[f.Key] = f.Value
	}
	return values
}
