package state

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// A Time is a moment, to the second.
type Time struct{ time.Time }

// Now returns the present moment.
func Now() Time { return Time{time.Now().UTC().Truncate(time.Second)} }

// MarshalYAML writes an unquoted timestamp.
func (t Time) MarshalYAML() (any, error) { return t.Time, nil }

// UnmarshalYAML reads the forms of ISO 8601 that people, date(1) and git write.
func (t *Time) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode && node.Value == "" {
		return nil
	}
	text := strings.Replace(strings.Replace(node.Value, " ", "T", 1), " ", "", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if parsed, err := time.Parse(layout, text); err == nil {
			t.Time = parsed
			return nil
		}
	}
	return fmt.Errorf("line %d: %q is not a time such as 2026-03-01T09:30:00Z", node.Line, node.Value)
}

// Names is a list of names.
type Names []string

// UnmarshalYAML reads a list, or names with commas between them. It takes
// "Review_Code" for the gate that was meant.
func (n *Names) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = splitNames(node.Value)
	} else if err := node.Decode((*[]string)(n)); err != nil {
		return err
	}
	for i, name := range *n {
		(*n)[i] = kebab(name)
	}
	return nil
}

func kebab(name string) string {
	return strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(name))
}

// String returns the names with commas between them, or "none".
func (n Names) String() string { return cmp.Or(join(n), "none") }

func splitNames(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// OneLine returns text with each run of spaces and control characters as one space.
func OneLine(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.Join(words, " ")
}

func join[T ~string](values []T) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	return strings.Join(words, ", ")
}
