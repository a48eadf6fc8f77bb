package validate

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// The functions here tell what a text asks of the model from what it only shows
// or mentions. In doubt they keep a rule quiet.

// teaches reports whether a skill's text is about writing plugins. Its paths and
// placeholders are then examples.
func teaches(t *model.Text) bool {
	n := 0
	for _, term := range []string{"SKILL.md", "plugin.json", "hooks.json", "manifest.json", ".mcp.json", "frontmatter"} {
		n += strings.Count(t.Content, term) - strings.Count(t.Content, "/"+term)
	}
	return n >= 4
}

// isLesson reports whether t is, or lies beside, a skill that [teaches].
func (p *pass) isLesson(t *model.Text) bool {
	skill := p.skillAt(path.Dir(p.pathOf(t)))
	if skill == nil {
		return false
	}
	lesson, known := p.lessons[skill]
	if !known {
		lesson = teaches(&skill.Body)
		p.lessons[skill] = lesson
	}
	return lesson
}

// skillAt returns the skill whose folder is or holds dir, or nil.
func (p *pass) skillAt(dir string) *model.Prompt {
	for p.skillsByDir[dir] == nil && dir != path.Dir(dir) {
		dir = path.Dir(dir)
	}
	return p.skillsByDir[dir]
}

// A fence is a fenced code block.
type fence struct {
	start, end int
	language   string
}

func fences(content string) []fence {
	var all []fence
	open, offset := "", 0
	for raw := range strings.Lines(content) {
		offset += len(raw)
		line := strings.TrimSpace(raw)
		info := strings.TrimLeft(line, "`~")
		switch marks := line[:len(line)-len(info)]; {
		case len(marks) < 3:
		case open == "":
			open, all = marks, append(all, fence{offset, len(content), info})
		case info == "" && strings.HasPrefix(marks, open):
			open, all[len(all)-1].end = "", offset
		}
	}
	return all
}

// fenceAt returns the language of the fenced block that holds offset.
func (p *pass) fenceAt(t *model.Text, offset int) (language string, inside bool) {
	all, known := p.fences[t]
	if !known {
		all = fences(t.Content)
		p.fences[t] = all
	}
	i, _ := slices.BinarySearchFunc(all, offset+1, func(f fence, offset int) int { return f.end - offset })
	if i < len(all) && all[i].start <= offset {
		return all[i].language, true
	}
	return "", false
}

// sentence returns the sentence that leads up to offset, in lower case.
func sentence(t *model.Text, offset int) string {
	s := t.Content[max(0, offset-400):offset]
	s = s[strings.LastIndexByte(s, '\n')+1:]
	if end := strings.LastIndex(s, ". "); end > len("   12") { // not an item's number
		s = s[end+2:]
	}
	return strings.ToLower(s)
}

func isNegated(lead string) bool {
	return containsAny(lead, "do not ", "don't ", "never ", "no such", "instead of ")
}

// commands reports whether the words before offset order the model to run what
// follows: a verb, a call, or the number of a step.
func commands(t *model.Text, offset int) bool {
	lead := sentence(t, offset)
	if isNegated(lead) || containsAny(lead, "user ", "they ", "you can ", "|", "e.g.", "example", "suggest", "recommend") {
		return false
	}
	words := strings.FieldsFunc(lead, func(r rune) bool { return strings.ContainsRune(" \t`*\"'(=", r) })
	for len(words) > 0 && slices.Contains([]string{"the", "slash", "command", "skill:", "tool", "with", "to"}, words[len(words)-1]) {
		if words[len(words)-1] == "skill:" {
			return true
		}
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	isStep := len(words) == 1 && len(last) > 1 && strings.Trim(last, "0123456789.)") == ""
	return isStep || slices.Contains([]string{"run", "call", "invoke", "execute", "load", "use", "using", "skill", "then"}, last)
}

// unshipped yields the names in "run /name" and "load the `name` skill". The
// model has spans for such bare names only if they are the plugin's.
func (p *pass) unshipped(t *model.Text, kind model.SpanKind, yield func(name string, at model.Pos)) {
	isName := func(r rune) bool { return r == '-' || r == '_' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }
	if kind == model.SpanSkill {
		for i, at := range p.occurrences(t, "` skill") {
			start := len(strings.TrimRightFunc(t.Content[:i], isName))
			if start < i && strings.HasSuffix(t.Content[:start], "`") && commands(t, start) && !p.isLesson(t) {
				yield(t.Content[start:i], at)
			}
		}
		return
	}
	for i, at := range p.matches(t, "/", func(i int) bool { return followsRun(t.Content[:i]) }) {
		start := i + 1
		rest := strings.TrimLeftFunc(t.Content[start:], isName)
		name := t.Content[start : len(t.Content)-len(rest)]
		ends := rest == "" || strings.ContainsAny(rest[:1], " `,\r\n") || strings.TrimSpace(rest[:min(2, len(rest))]) == "."
		if _, fenced := p.fenceAt(t, start); name != "" && ends && !fenced && commands(t, i) && !p.isLesson(t) {
			yield(name, at)
		}
	}
}

func followsRun(before string) bool {
	before = strings.TrimSuffix(before, "`")
	return strings.HasSuffix(before, "un ") || strings.HasSuffix(before, "nvoke ")
}
