package hook

import (
	"slices"
	"strings"
)

// A Matcher selects handlers by an event's [Input.Subject]. The zero value
// matches everything.
type Matcher struct {
	names []string
	expr  expression
}

// ParseMatcher reads a matcher: nothing or "*" for everything, exact names
// split by "|" or ",", or else an unanchored JavaScript expression. Claude Code
// never matches one for which this returns an error.
func ParseMatcher(text string) (Matcher, error) {
	if text == "" || text == "*" {
		return Matcher{}, nil
	}
	if !strings.ContainsFunc(text, isExpression) {
		names := strings.Split(strings.ReplaceAll(text, ",", "|"), "|")
		for i, name := range names {
			names[i] = strings.TrimSpace(name)
		}
		return Matcher{names: names}, nil
	}
	expr, err := compile(text)
	return Matcher{expr: expr}, err
}

func isExpression(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_-|, ", r)
}

// Names returns the names of an exact list, and nil for any other matcher.
func (m Matcher) Names() []string { return m.names }

// All reports whether the matcher is one that says "everything".
func (m Matcher) All() bool { return m.names == nil && m.expr == nil }

// Match reports whether the matcher selects subject. The tool Agent also
// answers to its former name, Task. An expression that runs away is an error.
func (m Matcher) Match(subject string) (bool, error) {
	ok, err := m.match(subject)
	if !ok && err == nil && subject == "Agent" {
		return m.match("Task")
	}
	return ok, err
}

func (m Matcher) match(subject string) (bool, error) {
	if m.expr != nil {
		return m.expr(subject)
	}
	return m.All() || slices.Contains(m.names, subject), nil
}

// Union returns one matcher for all that two valid ones select. It reports false
// if they are known to select nothing in common.
func Union(first, second string) (string, bool) {
	a, _ := ParseMatcher(first)
	b, _ := ParseMatcher(second)
	switch {
	case first == second:
		return first, true
	case a.All() || b.All():
		return "", true
	case (a.names != nil || b.names != nil) && !a.selectsAny(b.names) && !b.selectsAny(a.names):
		return "", false
	case a.names != nil && b.names != nil:
		return strings.Join(append(a.names, slices.DeleteFunc(b.names, func(name string) bool { return slices.Contains(a.names, name) })...), "|"), true
	}
	return a.source(first) + "|" + b.source(second), true
}

func (m Matcher) selectsAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		ok, _ := m.Match(name) // an expression that runs away selects nothing
		return ok
	})
}

// source returns a matcher's text as an expression.
func (m Matcher) source(text string) string {
	if m.names != nil {
		return "^(?:" + strings.Join(m.names, "|") + ")$"
	}
	return "(?:" + text + ")"
}
