package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/secret"
)

// configText matches a string or a comment of JSON or TOML. A JSON key is matched with its colon.
var configText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"(?: *:)?|'[^'\n]*'|(?:#|//|/\*).*`)
})

// MaskDiff returns the unified diff of a config file with only the texts that
// are new in it. Any of the user's own may be a secret, and a plan is often
// pasted or logged.
func MaskDiff(diff string) string {
	lines := slices.Collect(strings.Lines(diff))
	body := lines[min(len(lines), 2):] // after the two file names

	// A line that only gains a comma is removed, and added again.
	removed := map[string]int{}
	for _, line := range body {
		if line[0] == '-' {
			for _, text := range configText().FindAllString(strings.TrimSpace(line), -1) {
				removed[text]++
			}
		}
	}
	for i, line := range body {
		// A line with no syntax is inside a long string or comment.
		if text := strings.TrimSpace(line[1:]); line[0] != '+' && line[0] != '@' && line[0] != '\\' && text != "" && !strings.ContainsAny(text, `="'[]{}#`) {
			line = line[:1] + secret.Hidden
		}
		body[i] = configText().ReplaceAllStringFunc(strings.TrimRight(line, " \t\r\n"), func(text string) string {
			if line[0] == '+' {
				if removed[text]--; removed[text] < 0 {
					return text
				}
			}
			return hidden(text)
		}) + "\n"
	}
	return secret.Mask(strings.Join(lines, ""))
}

func hidden(text string) string {
	switch {
	case text[0] == '#':
		return "# ***"
	case text[0] == '/':
		return "// ***"
	case strings.HasSuffix(text, ":"):
		return text
	}
	return text[:1] + "***" + text[:1]
}
