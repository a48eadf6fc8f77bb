package adapter

import "strings"

// commandOutput takes out the words that OpenCode puts in place of no output.
func commandOutput(text string) string {
	if text == "(no output)" {
		return ""
	}
	return text
}

// fileContent takes the frame and the line numbers off what read gives. Any other
// text, such as a folder's listing, stays as it is.
func fileContent(text string) string {
	_, body, framed := strings.Cut(text, "<type>file</type>\n<content>\n")
	numbered, note, closed := strings.Cut(body, "\n\n(") // a line of the file is never empty: it has its number
	if !framed || !closed {
		return text
	}
	var content strings.Builder
	for line := range strings.Lines(numbered) {
		_, line, _ = strings.Cut(line, ": ")
		content.WriteString(line)
	}
	if numbered != "" && strings.HasPrefix(note, "End of file") {
		content.WriteByte('\n') // OpenCode does not tell whether there was one, and most files have it
	}
	return content.String()
}
