package header

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// The functions in this file edit a whole Markdown file. They change only the
// lines that they must, and keep comments and line ends.

// Scalar returns s as a YAML value on one line that cannot end a header.
func Scalar(s string) string {
	if s != "" && s == strings.TrimSpace(s) && !needsQuotes(s) && !strings.Contains(s, fence) {
		if value, ok := simpleScalar(s); ok && value == s {
			return s
		}
	}
	return strings.ReplaceAll(strconv.Quote(s), fence, `-\x2d-`)
}

func lineEnd(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

// Append adds a line at the end of the header, and a header if there is none.
func Append(text, line string) string {
	h, eol := split(text), lineEnd(text)
	if h.Start == 0 {
		if h.Fault != None {
			return text
		}
		return strings.TrimSuffix(text, h.Body) + fence + eol + line + eol + fence + eol + eol + h.Body
	}
	end := strings.LastIndexByte(text[:h.End], '\n') + 1
	return text[:end] + line + eol + text[end:]
}

// EditKey replaces the line of the last field called key with what edit makes
// of its value, the text after the colon.
func EditKey(text, key string, edit func(value string) (line string)) string {
	h, _ := Read("", text)
	f, ok := h.Fields.Get(key)
	if !ok {
		return text
	}
	lines := strings.SplitAfterN(text, "\n", f.At.Line+1)
	if len(lines) <= f.At.Line {
		return text
	}
	old := lines[f.At.Line-1]
	content := strings.TrimRight(old, "\r\n")
	if value, ok := strings.CutPrefix(content, key+":"); ok {
		lines[f.At.Line-1] = edit(value) + old[len(content):]
	}
	return strings.Join(lines, "")
}

// Mend rewrites a header that Claude Code loses or cuts, so that it reads there
// as [Read] recovers it. It returns text itself if that cannot be done.
func Mend(text string) string {
	h, err := Read("", text)
	if err != nil || h.Fault != Lost && h.Fault != Cut {
		return text
	}
	block, eol := text[h.Start:h.End], lineEnd(text)
	list, size := entries(block), 0
	if len(list) != len(h.Fields) {
		return text
	}
	var b strings.Builder
	for i, e := range list {
		size += len(e.text)
		b.WriteString(e.mended(h.Fields[i].Value, eol))
	}
	mended := text[:h.End-size] + b.String() + text[h.End:]

	after, err := Read("", mended)
	if err != nil || after.Fault != None || after.Body != h.Body || len(after.Fields) != len(h.Fields) {
		return text
	}
	for i, f := range after.Fields {
		if f.Key != h.Fields[i].Key || !reflect.DeepEqual(f.Value, h.Fields[i].Value) {
			return text
		}
	}
	return mended
}

// mended returns the entry as strict YAML for value.
func (e entry) mended(value any, eol string) string {
	fields, err := decode(e.text, model.Pos{})
	cuts := strings.Contains(e.text, fence)
	if err == nil && len(fields) == 1 && !cuts && reflect.DeepEqual(fields[0].Value, value) {
		return e.text
	}
	s, isText := value.(string)
	if !isText {
		spaced := e.text
		if rest := e.text[len(e.key)+1:]; strings.TrimLeft(rest, " \t\r\n") == rest {
			spaced = e.key + ": " + rest
		}
		return strings.ReplaceAll(strings.ReplaceAll(repair(spaced, true), "\r\n", "\n"), "\n", eol)
	}
	lines := []string{e.key + ": " + Scalar(s)}
	if strings.Contains(s, "\n") && !cuts {
		lines[0] = e.key + ": |-"
		for line := range strings.SplitSeq(s, "\n") {
			lines = append(lines, strings.TrimRight("  "+line, " "))
		}
	}
	for line := range strings.Lines(e.text) {
		if strings.HasPrefix(line, "#") {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	return strings.Join(lines, eol) + eol
}
