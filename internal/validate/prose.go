package validate

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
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
	block, inside := p.blockAt(t, offset)
	return block.language, inside
}

func (p *pass) blockAt(t *model.Text, offset int) (fence, bool) {
	all, known := p.fences[t]
	if !known {
		all = fences(t.Content)
		p.fences[t] = all
	}
	return blockAt(all, offset)
}

func blockAt(all []fence, offset int) (fence, bool) {
	i, _ := slices.BinarySearchFunc(all, offset+1, func(f fence, offset int) int { return f.end - offset })
	if i < len(all) && all[i].start <= offset {
		return all[i], true
	}
	return fence{}, false
}

func isShell(language string) bool {
	return slices.Contains([]string{"!", "sh", "bash", "shell", "zsh"}, language)
}

// showsSample reports whether the value at offset is only shown: it is in a table,
// in a block that is no shell's, or among words that call it an example.
func (p *pass) showsSample(t *model.Text, offset int) bool {
	line := strings.TrimSpace(lineAt(t, offset))
	block, fenced := p.blockAt(t, offset)
	return strings.HasPrefix(line, "|") || fenced && (!isShell(block.language) || p.isBeside(t) || strings.HasPrefix(line, "#")) || callsSample(t, offset, block)
}

// callsSample reports whether the words around offset call its value an example. block holds it, or is zero.
func callsSample(t *model.Text, offset int, block fence) bool {
	around := lineAt(t, offset)
	if block != (fence{}) { // the comment above the line, and the words above the block
		around += strings.ToLower(t.Content[max(block.start, offset-120):offset] + t.Content[max(0, block.start-120):block.start])
	}
	return isNegated(around) || containsAny(around,
		"e.g.", "example", "sample", "such as", "like ", "output", "prints", "returns", "fake", "dummy", "placeholder",
		"bad", "wrong", "avoid", "hardcod", "hard-cod", "❌", "✗", "→", "例")
}

// lineAt returns the line around offset, or the nearer part of a long one, in lower case.
func lineAt(t *model.Text, offset int) string {
	before := t.Content[max(0, offset-400):offset]
	after, _, _ := strings.Cut(t.Content[offset:min(len(t.Content), offset+400)], "\n")
	return strings.ToLower(before[strings.LastIndexByte(before, '\n')+1:] + after)
}

// isOptional reports whether a line allows that what it names is absent, or speaks of another time.
func isOptional(t *model.Text, offset int) bool {
	line := lineAt(t, offset)
	return containsAny(line, "if ", "when ", "where ", "unless ") && containsAny(line, "available", "installed", "exist", "present", "you have ") ||
		containsAny(line, "optional", "formerly", "previously", "renamed", "was removed", "deprecated", "no longer", "not yet", "coming soon", "planned", "(future")
}

// isStandIn reports whether a name is one that authors write in place of a real one.
func isStandIn(name string) bool {
	name = name[strings.LastIndexByte(name, ':')+1:]
	first, rest, _ := strings.Cut(strings.ReplaceAll(name, "_", "-"), "-")
	generic := []string{"name", "command", "cmd", "skill", "agent", "subagent", "foo", "bar", "x", "xxx", "xyz"}
	return slices.Contains([]string{"my", "your", "some", "other"}, first) && rest != "" ||
		slices.Contains(generic, first) && slices.Contains([]string{"", "name", "id", "type", "a", "b"}, rest)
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
	verb, alone := verbBefore(t, offset)
	isStep := alone && len(verb) > 1 && strings.Trim(verb, "0123456789.)") == ""
	return isStep || slice.Among(verb, "run call invoke execute load use using skill skill: then launch spawn dispatch delegate")
}

// verbBefore returns the last word that matters before offset, and whether it opens its
// sentence. It returns "" if the sentence is no order to the model.
func verbBefore(t *model.Text, offset int) (verb string, alone bool) {
	lead := sentence(t, offset)
	if isNegated(lead) || containsAny(lead, "user ", "they ", "you can ", "|", "e.g.", "example", "suggest", "recommend") {
		return "", false
	}
	words := strings.FieldsFunc(lead, func(r rune) bool { return strings.ContainsRune(" \t`*\"'(=", r) })
	for i, word := range slices.Backward(words) {
		if !slice.Among(word, "the slash command tool with to") {
			return word, i == 0
		}
	}
	return "", false
}
