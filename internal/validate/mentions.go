package validate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/model"
)

// The model has a span for a bare name only if it is the plugin's. The functions
// here find the others, where the words around them leave no doubt.

// A mention is a name that a text sends the model to.
type mention struct {
	name   string
	offset int
	at     model.Pos
}

func isNameRune(r rune) bool {
	return r == '-' || r == '_' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9'
}

// unshipped returns the names of that kind in t that have no span.
func (p *pass) unshipped(t *model.Text, kind model.SpanKind) []mention {
	var all []mention
	switch kind {
	case model.SpanSkill:
		all = slices.Concat(p.beforeNoun(t, "skill"), p.skillCalls(t))
	case model.SpanSlash:
		all = p.afterRun(t)
	default:
		all = slices.Concat(p.beforeNoun(t, "agent"), p.beforeNoun(t, "subagent"), p.beforeNoun(t, "sub-agent"))
	}
	return slices.DeleteFunc(all, func(m mention) bool {
		i, _ := slices.BinarySearchFunc(t.Spans, m.offset+1, func(s model.Span, offset int) int { return s.End - offset })
		return i < len(t.Spans) && t.Spans[i].Start <= m.offset || p.isLesson(t) || p.isSample(t, m.offset)
	})
}

// beforeNoun finds "use the `name` noun".
func (p *pass) beforeNoun(t *model.Text, noun string) []mention {
	var all []mention
	for i, at := range p.occurrences(t, "` "+noun) {
		start := len(strings.TrimRightFunc(t.Content[:i], func(r rune) bool { return isNameRune(r) || r == ':' }))
		rest := strings.TrimPrefix(ahead(t, i), "` "+noun)
		goesOn := slices.ContainsFunc([]string{"s", "ic", "-", " mode", " role", " name", " id", " file", " field", " pattern", " template"}, func(word string) bool {
			return strings.HasPrefix(rest, word)
		})
		if start < i && strings.HasSuffix(t.Content[:start], "`") && !goesOn && commands(t, start) {
			all = append(all, mention{t.Content[start:i], start, at})
		}
	}
	return all
}

var skillCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^Skill\( ?\{? ?(?:"?(?:skill|command|name)"? ?[=:] ?)?["']/?([a-z][\w:-]*)["'] ?[,)}]|^Skill\(([a-z]\w*[:-][\w:-]*)\)`)
})

// skillCalls finds Skill(skill="name") and its other spellings.
func (p *pass) skillCalls(t *model.Text) []mention {
	var all []mention
	for i, at := range p.occurrences(t, "Skill(") {
		m, lead := skillCall().FindStringSubmatch(ahead(t, i)), sentence(t, i)
		inWord := strings.TrimRightFunc(lead, isNameRune) != lead || strings.HasSuffix(lead, ".")
		if m != nil && !inWord && !isNegated(lead) && !containsAny(lead, "e.g.", "example", "tools:", `"`) {
			name := m[1] + m[2]
			all = append(all, mention{name, i + strings.LastIndex(m[0], name), at})
		}
	}
	return all
}

// afterRun finds "run /name".
func (p *pass) afterRun(t *model.Text) []mention {
	var all []mention
	for i, at := range p.matches(t, "/", func(i int) bool { return followsRun(t.Content[:i]) }) {
		start := i + 1
		rest := strings.TrimLeftFunc(t.Content[start:], isNameRune)
		name := t.Content[start : len(t.Content)-len(rest)]
		ends := rest == "" || strings.ContainsAny(rest[:1], " `,\r\n") || strings.TrimSpace(rest[:min(2, len(rest))]) == "."
		if _, fenced := p.fenceAt(t, start); name != "" && ends && !fenced && commands(t, i) {
			all = append(all, mention{name, start, at})
		}
	}
	return all
}

func followsRun(before string) bool {
	before = strings.TrimSuffix(before, "`")
	return strings.HasSuffix(before, "un ") || strings.HasSuffix(before, "nvoke ")
}
