package hooklog

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/ceconv/ceconv/internal/base/secret"
)

// withoutInput hides each word of a failure that the hook may have taken from its input.
// It goes by words, since a traceback may quote, escape, split or shorten what it repeats.
func (r Run) withoutInput(failure string) string {
	const shortest = 4
	in := r.Input
	if in == nil {
		return failure
	}
	var texts strings.Builder
	raw, _ := json.Marshal([]any{ // it was read from JSON
		in.ToolInput, in.ToolResponse, in.ToolCalls, in.Error, in.Prompt, in.LastAssistantMessage, in.Message, in.CommandArgs, in.CompactSummary,
	})
	var values any
	if json.Unmarshal(raw, &values) != nil {
		return secret.Hidden
	}
	writeTexts(&texts, values)
	known := strings.Join([]string{in.Cwd, r.Folder, r.Hook}, "\n")
	own := regexp.MustCompile(`^it [\w .]*(: |$)`).FindString(failure) // the runtime's words
	failure = failure[len(own):]
	const escape = `\\(u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|.)|`
	for _, word := range []string{`[^\s\\'"]+`, `[\pL\pN]+`} {
		failure = regexp.MustCompile(escape+word).ReplaceAllStringFunc(failure, func(word string) string {
			if len(word) >= shortest && strings.Contains(texts.String(), word) && !strings.Contains(known, word) {
				return secret.Hidden
			}
			return word
		})
	}
	return own + failure
}

// writeTexts leaves out the keys, which an error often names.
func writeTexts(to *strings.Builder, value any) {
	switch value := value.(type) {
	case string:
		to.WriteString(value + "\n")
	case []any:
		for _, item := range value {
			writeTexts(to, item)
		}
	case map[string]any:
		for _, item := range value {
			writeTexts(to, item)
		}
	}
}
