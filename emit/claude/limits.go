package claude

import (
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

// limited returns, by path, the text of each command and skill that Claude Code's
// settings limit. Those settings don't reach a copy, so it must say so itself.
func (s selection) limited() map[string]string {
	texts := map[string]string{}
	for _, p := range slices.Concat(s.Commands, s.Skills) {
		if !p.Limited {
			continue
		}
		values := header.Values(p.Header)
		values["description"], values["when_to_use"], values["disable-model-invocation"], values["hooks"] = p.Description, p.WhenToUse, p.UserOnly, hookEvents(p.Hooks)
		var text strings.Builder
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if value := values[key]; value != nil && value != "" {
				text.WriteString(header.Scalar(key) + ": " + strings.TrimSpace(string(jsontext.Line(value))) + "\n")
			}
		}
		texts[p.Path] = "---\n" + strings.ReplaceAll(text.String(), "---", `-\u002d-`) + "---\n" + withoutInline(p.Body)
	}
	return texts
}

// withoutInline returns a text with a notice in place of each inline command that is switched off.
func withoutInline(body model.Text) string {
	text := body.Content
	for _, span := range slices.Backward(body.Spans) {
		if span.Kind == model.SpanEscape && text[span.Start] != '\\' {
			text = text[:span.Start] + span.Name + text[span.End:]
		}
	}
	return text
}
