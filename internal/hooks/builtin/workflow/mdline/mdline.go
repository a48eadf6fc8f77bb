// Package mdline reads the "Label: value" lines that plans, delegations and
// agents' reports are made of. Models and people dress them in any Markdown,
// and put them in code blocks as often as not, so it goes line by line.
package mdline

import (
	"strings"

	"github.com/ceconv/ceconv/internal/base/bom"
)

// A Line is one line of a document, trimmed. Fences are not lines.
type Line struct {
	Text  string // of a heading, without its marks
	Level int    // a heading's, else 0
	Block int    // which code block it is in, counted from 1, else 0
}

// Split returns a document's lines.
func Split(text string) []Line {
	var lines []Line
	fence, blocks := "", 0
	for raw := range strings.Lines(bom.Trim(text)) {
		text := strings.TrimSpace(raw)
		marks := leadingRun(text)
		rest := text[len(marks):]
		isFence := len(marks) >= 3 && (marks[0] == '~' || marks[0] == '`' && !strings.Contains(rest, "`"))
		switch {
		case fence == "" && isFence:
			fence = marks
			blocks++
		case fence != "" && rest == "" && strings.HasPrefix(marks, fence):
			fence = ""
		case fence != "":
			lines = append(lines, Line{Text: text, Block: blocks})
		case strings.HasPrefix(marks, "#") && strings.HasPrefix(rest, " "):
			lines = append(lines, Line{Text: strings.TrimSpace(rest), Level: len(marks)})
		default:
			lines = append(lines, Line{Text: text})
		}
	}
	return lines
}

// leadingRun returns the first character of text, as often as it repeats.
func leadingRun(text string) string {
	end := 0
	for end < len(text) && text[end] == text[0] {
		end++
	}
	return text[:end]
}

// Unlist returns a line without its quote marks, bullet, number or check box.
func Unlist(line string) string {
	for {
		marker, rest, ok := strings.Cut(line, " ")
		switch strings.TrimLeft(marker, "0123456789") {
		case "-", "*", "+", ">", ".", ")", "[", "]", "[x]", "[X]":
			if ok {
				line = strings.TrimSpace(rest)
				continue
			}
		}
		return line
	}
}

// Field splits a line such as "- **Label:** value" or "`LABEL`: value".
func Field(line string) (label, value string, ok bool) {
	dressed, value, ok := strings.Cut(Unlist(line), ":")
	const marks = "*_`\""
	label = strings.Trim(dressed, marks+" ")
	if opening := dressed[:len(dressed)-len(strings.TrimLeft(dressed, marks))]; !strings.HasSuffix(dressed, opening) {
		value = strings.TrimPrefix(value, opening) // the emphasis closes after the colon
	}
	return label, strings.TrimSpace(value), ok && label != ""
}

// Code returns the code span that value starts with, or else value.
func Code(value string) string {
	if strings.HasPrefix(value, "`") {
		value, _ = CutCode(value)
	}
	return strings.TrimSpace(value)
}

// CutCode splits text that starts with a backtick into its first code span and the rest.
func CutCode(text string) (code, rest string) {
	ticks := leadingRun(text)
	code, rest, _ = strings.Cut(text[len(ticks):], ticks)
	return strings.TrimSpace(code), rest
}
