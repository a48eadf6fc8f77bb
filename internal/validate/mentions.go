package validate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/slice"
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
		all = p.beforeNoun(t, "agent")
	}
	return slices.DeleteFunc(all, func(m mention) bool {
		i, _ := slices.BinarySearchFunc(t.Spans, m.offset+1, func(s model.Span, offset int) int { return s.End - offset })
		return i < len(t.Spans) && t.Spans[i].Start <= m.offset || p.isLesson(t) || p.isSample(t, m.offset)
	})
}

// beforeNoun finds "use the `name` noun", where the noun is "agent" or "skill".
func (p *pass) beforeNoun(t *model.Text, noun string) []mention {
	var all []mention
	for i, at := range p.matches(t, noun[1:], func(i int) bool { return markedBefore(t.Content[:i], noun[:1]) != "" }) {
		marked := markedBefore(t.Content[:i], noun[:1])
		end := len(strings.TrimRight(marked, "`*\""))
		start := len(strings.TrimRightFunc(marked[:end], func(r rune) bool { return isNameRune(r) || r == ':' }))
		name, mark, rest := marked[start:end], marked[end:], strings.ToLower(ahead(t, i)[len(noun)-1:min(len(t.Content)-i, 20)])
		goesOn := slices.ContainsFunc([]string{"s", "ic", "-", " mode", " role", " name", " id", " file", " field", " pattern", " template", " tool", " sdk"}, func(word string) bool {
			return strings.HasPrefix(rest, word)
		})
		lead, opened := strings.CutSuffix(marked[:start], mark)
		if name != "" && opened && !goesOn && (noun == "skill" && mark == "`" && commands(t, start) || noun == "agent" && callsAgent(t, lead, name, mark)) {
			at.Line -= strings.Count(t.Content[start:i], "\n")
			all = append(all, mention{name, start, at})
		}
	}
	return all
}

// markedBefore takes the text up to a noun's second letter. It returns the text up to the end
// of the word before the noun, if that is code, bold or in quotes.
func markedBefore(text, initial string) string {
	noun, ok := strings.CutSuffix(text, initial)
	spaces := " \r\n"
	if !ok { // a capital on a new line starts a sentence
		if noun, ok = strings.CutSuffix(text, strings.ToUpper(initial)); !ok {
			return ""
		}
		spaces = " "
	}
	noun = strings.TrimSuffix(strings.TrimSuffix(noun, "sub-"), "sub")
	word := strings.TrimRight(noun, spaces)
	if word == noun || word == "" || !strings.ContainsAny(word[len(word)-1:], "`*\"") || strings.Count(noun[len(word):], "\n") > 1 {
		return ""
	}
	return word
}

// Words before "agent" that name none of Claude Code's: programs that are called agents, and kinds of agent.
const (
	programAgents = "http https proxy user ssh gpg java jvm apm snmp datadog dd newrelic dynatrace splunk elastic grafana zabbix wazuh " +
		"cloudwatch ssm ecs codedeploy otel telegraf jaeger consul vault nomad puppet jenkins buildkite teamcity docker ngrok"
	agentKinds = "haiku sonnet opus general default main parent child background new fresh same other next first second last one single " +
		"right correct proper best appropriate relevant matching following existing original previous current dedicated separate specialized"
)

// callsAgent reports whether the text before a name has the model start an agent of that name.
func callsAgent(t *model.Text, lead, name, mark string) bool {
	if slice.Among(name, programAgents) || slice.Among(name, agentKinds) || mark != "`" && !strings.HasSuffix(lead, " the ") {
		return false
	}
	for _, article := range []string{" a ", " an "} {
		if before, ok := strings.CutSuffix(lead, article); ok {
			verb, _ := verbBefore(t, len(before))
			return slice.Among(verb, "spawn launch dispatch")
		}
	}
	verb, _ := verbBefore(t, len(lead))
	return verb == "ask" || commands(t, len(lead))
}

var skillCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^Skill\(\s*\{?\s*(?:(?:"?args"? ?[=:] ?"[^"]*",\s*)?"?(?:skill|command|name)"? ?[=:] ?)?["']/?([a-z][\w:-]*)["']\s*[,)}]|` +
		`^Skill\(([a-z]\w*[:-][\w:-]*)\)`)
})

// skillCalls finds Skill(skill="name") and its other spellings.
func (p *pass) skillCalls(t *model.Text) []mention {
	var all []mention
	for i, at := range p.occurrences(t, "Skill(") {
		m, lead := skillCall().FindStringSubmatch(ahead(t, i)), sentence(t, i)
		inWord := strings.TrimRightFunc(lead, isNameRune) != lead || strings.HasSuffix(lead, ".")
		quoted := strings.Count(lead, `"`)%2 == 1 || strings.Contains(lead, `":`) // as in a list of permissions
		if m != nil && !inWord && !quoted && !isNegated(lead) && !containsAny(lead, "e.g.", "example", "tools:") {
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
		if _, fenced := p.fenceAt(t, start); name != "" && ends && !fenced && commands(t, i) && !isForeign(t, i, name) {
			all = append(all, mention{name, start, at})
		}
	}
	return all
}

// otherPlace matches words that put a /name outside Claude Code.
var otherPlace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:[Ii]n|[Oo]n|[Ff]rom|[Ii]nside) (?:the |an? |your )?([A-Z][a-z]+)|(?i)\b(?:slack|discord|telegram|channel|bot|container|endpoint|route|curl)\b`)
})

// isForeign reports whether the /name at offset may be a route, a file or another program's command.
func isForeign(t *model.Text, offset int, name string) bool {
	after, _, _ := strings.Cut(ahead(t, offset), "\n")
	after, _, _ = strings.Cut(after, ". ")
	lead := sentence(t, offset)
	if strings.HasSuffix(strings.TrimSuffix(lead, "`"), "invoke ") && !strings.Contains(name, "-") && !containsAny(after, " command", " skill") {
		return true
	}
	m := otherPlace().FindStringSubmatch(t.Content[max(0, offset-len(lead)):offset] + after[1+min(len(name), len(after)-1):])
	return m != nil && !slice.Among(m[1], "Claude Step Phase")
}

func followsRun(before string) bool {
	before = strings.TrimSuffix(before, "`")
	return strings.HasSuffix(before, "un ") || strings.HasSuffix(before, "nvoke ")
}
