package validate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/model"
)

// placeholders returns the arguments that a body means to take, and the
// look-alikes, such as a shell's $1, that Claude Code replaces too.
func placeholders(c *model.Prompt) (meant, accidental []model.Span) {
	for s := range spans(&c.Body, model.SpanArgument) {
		switch numbered := s.Index >= 0 && s.Name == "" && s.End-s.Start == len("$1"); {
		case numbered && len(meant)+len(accidental) > maxRepeats: // argumentAccident says so
		case numbered && (s.Aside || isPrice(&c.Body, s) || isSyntax(&c.Body, s)):
			accidental = append(accidental, s)
		default:
			meant = append(meant, s)
		}
	}
	return meant, accidental
}

// hasAmount reports whether s has a sum such as $20, $1.50 or $5k.
func hasAmount(s string) bool {
	const digits = "0123456789"
	for _, rest, found := strings.Cut(s, "$"); found; _, rest, found = strings.Cut(rest, "$") {
		if len(rest) > 1 && strings.ContainsAny(rest[:1], digits) {
			if next := strings.TrimLeft(rest[1:], ".,"); next != "" && strings.ContainsAny(next[:1], digits+"kKM") {
				return true
			}
		}
	}
	return false
}

// isPrice reports whether a $ and a digit in prose are money: they have a unit,
// or other amounts stand near them.
func isPrice(t *model.Text, s model.Span) bool {
	const near = 2000
	after := t.Content[s.End:min(len(t.Content), s.End+near)]
	before := t.Content[max(0, s.Start-near):s.Start]
	if strings.HasSuffix(before, "@") || strings.HasSuffix(before, "/") || strings.HasSuffix(before, "`") {
		return false
	}
	hasUnit := slices.ContainsFunc([]string{" per ", "/mo", "/year", "/seat", "/user", " a month", " each", " million"}, func(unit string) bool {
		return strings.HasPrefix(after, unit)
	})
	rest, _, _ := strings.Cut(after, "\n")
	return hasUnit || containsAny(sentence(t, s.Start)+rest, " cost", "price") || hasAmount(before) || hasAmount(after)
}

var foreignSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`(s/|[^`]*(\\b(awk|sed|perl|rewrite|WHERE|VALUES|SET)\\b|replace(All)?\\())[^`]*$")
})

// isSyntax reports whether a $ and a digit belong to another language, in a
// program within backticks.
func isSyntax(t *model.Text, s model.Span) bool {
	before := t.Content[max(0, s.Start-200):s.Start]
	return foreignSyntax().MatchString(before[strings.LastIndexByte(before, '\n')+1:])
}

func written(t *model.Text, s model.Span) string { return t.Content[s.Start:s.End] }

var argumentHint = Rule{
	Name: "argument-hint", Severity: model.Warning,
	Doc: "A command or skill in the menu takes arguments, and has no argument-hint.",
	Why: "The menu does not tell the user that it takes any.",
	Fix: `Add a hint to the frontmatter, as in argument-hint: "[branch]".`,
	check: func(p *pass) {
		for _, c := range p.prompts() {
			meant, _ := placeholders(c)
			if len(meant) > 0 && c.ArgumentHint == "" && len(c.Arguments) == 0 && !c.ModelOnly && !isStray(&c.Component) && !p.isLesson(&c.Body) &&
				!containsAny(lineAt(&c.Body, meant[0].Start), "unused", "ignored", "no arguments") {
				p.report(spanPos(&c.Body, meant[0]), "%q uses %s, but has no argument-hint", c.Name, written(&c.Body, meant[0]))
			}
		}
	},
}

var argumentPosition = Rule{
	Name: "argument-position", Severity: model.Warning,
	Doc: "A body counts its arguments from $1, and never takes the first.",
	Why: "Claude Code counts from 0, so $1 is the second argument. It stays as text when there is only one.",
	Fix: "Count from $0, or name the positions under arguments.",
	check: func(p *pass) {
		for _, c := range p.prompts() {
			meant, accidental := placeholders(c)
			if slices.ContainsFunc(slices.Concat(meant, accidental), func(s model.Span) bool { return s.Index == 0 }) {
				continue
			}
			if i := slices.IndexFunc(meant, func(s model.Span) bool { return s.Index > 0 && s.Name == "" }); i >= 0 && !p.isLesson(&c.Body) {
				s := meant[i]
				p.report(spanPos(&c.Body, s), "%s is argument number %d, and nothing takes the first", written(&c.Body, s), s.Index+1)
			}
		}
	},
}

var argumentAccident = Rule{
	Name: "argument-accident", Severity: model.Warning,
	Doc: "A price, or a shell's or SQL's $1, stands where Claude Code puts an argument. It is a note if nothing invites arguments.",
	Why: "Given enough arguments, Claude Code replaces $0 to $9 everywhere, in code too.",
	Fix: `Put a backslash before the dollar sign, as in \$1.`,
	check: func(p *pass) {
		for _, c := range p.prompts() {
			meant, accidental := placeholders(c)
			if len(meant)+len(accidental) > maxRepeats {
				p.unchecked(c.Body.At, "numbered arguments of a file")
			}
			if len(accidental) == 0 || slices.ContainsFunc(meant, func(s model.Span) bool { return s.Index >= 0 }) {
				continue
			}
			s := accidental[0]
			f := p.report(spanPos(&c.Body, s), "%s here is replaced by argument number %d", written(&c.Body, s), s.Index+1)
			if len(meant) == 0 && c.ArgumentHint == "" {
				f.Severity = model.Note
			}
		}
	},
}

var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{?[\w.]+\}?`) })

var placeholderKept = Rule{
	Name: "placeholder-kept", Severity: model.Warning,
	Doc: "A body has a placeholder that is misspelt, lacks its braces, is not declared in userConfig, or does not work in that kind of component.",
	Why: "Claude Code does not replace it, so the model gets the placeholder itself.",
	Fix: "Write $ARGUMENTS in a command or skill, ${CLAUDE_SKILL_DIR} in a skill, and ${CLAUDE_PLUGIN_ROOT} anywhere.",
	check: func(p *pass) {
		for _, c := range p.components() {
			seen := map[string]bool{}
			for _, start := range []string{"$ARG", "${ARG", "${CLAUDE_", "$CLAUDE_", "${user_config."} {
				for i, at := range p.occurrences(&c.Body, start) {
					text := variableName().FindString(c.Body.Content[i:])
					if !strings.HasSuffix(text, "}") {
						text, _, _ = strings.Cut(text, ".")
					}
					if cause := p.whyKept(c, text); cause != "" && !seen[text] && p.expectsValue(&c.Body, i, text) {
						seen[text] = true
						p.report(at, "%s %s", text, cause)
					}
				}
			}
		}
	},
}

// expectsValue reports whether a text counts on Claude Code to replace the placeholder
// at offset. It does not if it warns against it, or sets a variable of that name itself.
func (p *pass) expectsValue(t *model.Text, offset int, placeholder string) bool {
	return !strings.HasSuffix(t.Content[:offset], `\`) && !p.isLesson(t) && !isNegated(sentence(t, offset)) &&
		!containsAny(lineAt(t, offset), "not set", "unset", "not available", "not replaced", "not expanded", "not substituted") &&
		!strings.Contains(t.Content, strings.Trim(placeholder, "${}")+"=")
}

// whyKept says why a placeholder is not replaced, or returns "" if it is, or is a shell's own.
func (p *pass) whyKept(c *model.Component, text string) string {
	variables := []string{"${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}", "${CLAUDE_PROJECT_DIR}", "${CLAUDE_SKILL_DIR}", "${CLAUDE_SESSION_ID}"}
	isAgent := c.Kind == model.KindAgent
	switch key, isSetting := strings.CutPrefix(strings.TrimSuffix(text, "}"), "${user_config."); {
	case isSetting && !slices.ContainsFunc(p.Settings, func(s model.Setting) bool { return s.Key == key }):
		return "is not declared in userConfig"
	case text == "$ARGUMENTS" && isAgent, text == "${CLAUDE_SESSION_ID}" && isAgent:
		return "is not replaced in an agent"
	case text == "${ARGUMENTS}", text == "$ARGUMENT":
		return `is not replaced; did you mean "$ARGUMENTS"?`
	case text == "${CLAUDE_SKILL_DIR}" && c.Kind != model.KindSkill:
		return "is replaced only in a skill"
	case text == "$CLAUDE_PLUGIN_ROOT", text == "$CLAUDE_SKILL_DIR":
		return "is replaced only with its braces"
	case strings.HasSuffix(text, "}") && !slices.Contains(variables, text):
		if text == "${CLAUDE_PLUGIN_DIR}" {
			return `is not replaced; did you mean "${CLAUDE_PLUGIN_ROOT}"?`
		}
		if hint := nearest.Hint(text, variables); hint != "" {
			return "is not replaced" + hint
		}
	}
	return ""
}
