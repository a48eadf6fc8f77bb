// Package loose reads JSON as plain values. The clients' protocols are large,
// and a test needs a few fields of each.
package loose

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Object is a JSON object.
type Object = map[string]any

// At returns the value at a dotted path, or nil.
func At(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		fields, _ := value.(Object)
		value = fields[key]
	}
	return value
}

// Text returns the string at a dotted path, or "".
func Text(value any, path string) string {
	text, _ := At(value, path).(string)
	return text
}

// List returns the list at a dotted path, or nil.
func List(value any, path string) []any {
	list, _ := At(value, path).([]any)
	return list
}

// Texts returns one field of every item in a list.
func Texts(list []any, path string) []string {
	var texts []string
	for _, item := range list {
		texts = append(texts, Text(item, path))
	}
	return texts
}

// Flatten returns the text of a message's content: a string or a list of parts.
func Flatten(content any) string {
	if text, ok := content.(string); ok {
		return text
	}
	parts, _ := content.([]any)
	var texts []string
	for _, part := range parts {
		texts = append(texts, Text(part, "text")+Text(part, "encrypted_content"))
	}
	return strings.Join(texts, "\n")
}

// Encode returns a value as JSON.
func Encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // only a test's own input to Call can fail
	}
	return string(data)
}

// Captures returns the first group of every match.
func Captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
