package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
)

// The clients' protocols are large and a test needs a few fields of each, so
// they are read as plain JSON values.
type object = map[string]any

// at returns the value at a dotted path, or nil.
func at(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		fields, _ := value.(object)
		value = fields[key]
	}
	return value
}

func textAt(value any, path string) string {
	text, _ := at(value, path).(string)
	return text
}

func listAt(value any, path string) []any {
	list, _ := at(value, path).([]any)
	return list
}

// textsAt returns one field of every item in a list.
func textsAt(list []any, path string) []string {
	var texts []string
	for _, item := range list {
		texts = append(texts, textAt(item, path))
	}
	return texts
}

// flatten returns the text of a message's content: a string or a list of parts.
func flatten(content any) string {
	if text, ok := content.(string); ok {
		return text
	}
	parts, _ := content.([]any)
	var texts []string
	for _, part := range parts {
		texts = append(texts, textAt(part, "text")+textAt(part, "encrypted_content"))
	}
	return strings.Join(texts, "\n")
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // only a test's own input to Call can fail
	}
	return string(data)
}

// captures returns the first group of every match.
func captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
