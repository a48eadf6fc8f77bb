package contract

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/mdline"
)

// Required returns the fields that an agent's definition lists under a heading
// such as "Required context".
func Required(definition string) []string {
	var fields []string
	level := 0 // of the section's heading, while inside it
	for _, line := range mdline.Split(definition) {
		switch {
		case line.Level > 0 && namesContext(line.Text):
			level = line.Level
		case line.Level > 0 && line.Level <= level:
			level = 0
		case level > 0 && line.Level == 0:
			for _, name := range listed(line) {
				if !slices.Contains(fields, name) {
					fields = append(fields, name)
				}
			}
		}
	}
	return fields
}

func namesContext(heading string) bool {
	heading = strings.ToLower(heading)
	return strings.Contains(heading, "context") && strings.Contains(heading, "require") || strings.Contains(heading, "spawn context")
}

// listed returns the names that start a line of a list, a table or a block.
// Other lines are prose, where "NOTE:" is not a field.
func listed(line mdline.Line) []string {
	text := mdline.Unlist(line.Text)
	if text == line.Text && line.Block == 0 && !strings.HasPrefix(text, "|") {
		if label, _, _ := mdline.Field(text); !isName(label) || slices.Contains([]string{"NOTE", "IMPORTANT", "WARNING"}, label) {
			return nil
		}
	}
	var names []string
	words := strings.Fields(strings.TrimLeft(text, "| "))
	for i, word := range words {
		name := strings.Trim(word, "*_`:,|.")
		// A bare capital word that a sentence follows, as in "NEVER guess", is no name.
		bare := word == name && i+1 < len(words) && !strings.Contains(name, "_") && !strings.ContainsAny(words[i+1], "-–—|(")
		if !isName(name) || bare {
			break
		}
		names = append(names, name)
		if !strings.HasSuffix(word, ",") {
			break
		}
	}
	return names
}

func isName(word string) bool {
	return len(word) > 1 && word[0] >= 'A' && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// Missing returns the fields to which a delegation's prompt gives no value. A
// value follows its "NAME:" on the same line or the next. After a blank line it
// must be a list or code, unless the name is a heading or is in bold.
func Missing(fields []string, prompt string) []string {
	missing := slices.Clone(fields)
	open, isTitle, parted := "", false, false
	for _, line := range mdline.Split(prompt) {
		value, isItem := line.Text, mdline.Unlist(line.Text) != line.Text
		label, rest, ok := mdline.Field(line.Text)
		label, _, _ = strings.Cut(label, " (") // "SCOPE (files): ..."
		switch label = strings.Trim(label, "*`"); {
		case line.Text == "":
			parted = true
			continue
		case ok && (slices.Contains(fields, label) || isName(label) && !isItem):
			open, value = label, rest
		case line.Level > 0:
			open, value = strings.Trim(line.Text, "*`"), ""
		case parted && !isTitle && !isItem && line.Block == 0:
			open = ""
		}
		if value != "" && !isPlaceholder(value) {
			missing = slices.DeleteFunc(missing, func(field string) bool { return field == open })
		}
		if value != "" {
			open = ""
		}
		isTitle, parted = line.Level > 0 || strings.HasPrefix(line.Text, "**"), false
	}
	return missing
}

// isPlaceholder reports a template's "{what goes here}" that was not filled in.
func isPlaceholder(value string) bool {
	return strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") && !strings.ContainsAny(value, `:`)
}
