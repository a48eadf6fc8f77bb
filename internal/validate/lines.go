package validate

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/model"
)

// A sourceFile is a file that a finding points into. The parser has read it, so
// it is a regular file of a sound size.
type sourceFile struct {
	text    string
	lines   []string
	waivers []waiver
}

// A waiver is a suppression comment.
type waiver struct {
	line  int // 0 for the whole file
	rules []string
}

const waiverMark = "ceconv-ignore"

func (r *run) file(name string) *sourceFile {
	if read, ok := r.files.Load(name); ok {
		return read.(func() *sourceFile)()
	}
	read, _ := r.files.LoadOrStore(name, sync.OnceValue(func() *sourceFile {
		data, _ := fs.ReadFile(r.fsys, name) // without it, a finding only lacks its excerpt
		f := &sourceFile{text: string(data)}
		f.lines = strings.Split(f.text, "\n")
		if strings.Contains(f.text, waiverMark) {
			f.waivers = waivers(f.lines)
		}
		return f
	}))
	return read.(func() *sourceFile)()
}

func waivers(lines []string) []waiver {
	var all []waiver
	for i, line := range lines {
		before, rules, found := strings.Cut(line, waiverMark)
		before = strings.TrimSpace(before)
		if !found || !strings.HasSuffix(before, "#") && !strings.HasSuffix(before, "<!--") {
			continue
		}
		w := waiver{line: i + 1}
		if rest, whole := strings.CutPrefix(rules, "-file"); whole {
			w.line, rules = 0, rest
		}
		rules, _, _ = strings.Cut(rules, "-->")
		w.rules = strings.FieldsFunc(rules, func(r rune) bool { return strings.ContainsRune(":, \t\r", r) })
		all = append(all, w)
	}
	return all
}

// line returns the text at a place, or "".
func (r *run) line(at model.Pos) string {
	if at.Line == 0 {
		return ""
	}
	if lines := r.file(at.File).lines; at.Line <= len(lines) {
		return bom.Trim(strings.TrimSuffix(lines[at.Line-1], "\r"))
	}
	return ""
}

// seek returns the nearest line that holds text, going from a place by step.
// The model knows where a key is, but not each item of its value.
func (p *pass) seek(from model.Pos, step int, text string) model.Pos {
	const reach = 400
	for at, n := from, 0; at.Line > 0 && n < reach && !p.spent(); at.Line, n = at.Line+step, n+1 {
		if strings.Contains(p.line(at), text) {
			return at
		}
	}
	return from
}

// below returns the place of text within the value of the key at from.
func (p *pass) below(from model.Pos, text string) model.Pos { return p.seek(from, 1, text) }

// pos returns the place of a path from the plugin's folder.
func (p *pass) pos(name string) model.Pos { return model.Pos{File: path.Join(p.Dir, name)} }

// pathOf returns the path of a text's file from the plugin's folder.
func (p *pass) pathOf(t *model.Text) string { return strings.TrimPrefix(t.At.File, p.Dir+"/") }
