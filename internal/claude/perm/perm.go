// Package perm says whether Claude Code's permission rules, such as
// Bash(git add:*), cover a tool call.
//
// There are two questions. [Rule.Matches] asks whether any part of a call
// falls under a rule, which is right for a deny rule or a hook's "if".
// [Granted] asks whether every part does, which is right for allow rules.
package perm

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// A Rule is a tool, and optionally a pattern that narrows it.
type Rule struct {
	Tool    string
	Pattern string // "" covers every call

	// Base is the folder that a path pattern such as /src/** starts from: that
	// of the settings which hold the rule. If it is "", the project's is used.
	Base string
}

// Parse reads a rule: Tool or Tool(pattern).
func Parse(text string) (Rule, error) {
	tool, rest, narrowed := strings.Cut(strings.TrimSpace(text), "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	if tool == "" || strings.ContainsAny(tool, " \t\n),") || narrowed && (!closed || strings.TrimSpace(pattern) == "") {
		return Rule{}, fmt.Errorf("%q is not a permission rule: write Tool or Tool(pattern), as in Bash(git add:*)", text)
	}
	if pattern = strings.TrimSpace(pattern); pattern == "*" {
		pattern = ""
	}
	return Rule{Tool: tool, Pattern: pattern}, nil
}

// ParseAll reads a list of rules, leaving out what is not one.
func ParseAll(texts []string) []Rule {
	var rules []Rule
	for _, text := range texts {
		if rule, err := Parse(text); err == nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

func (r Rule) String() string {
	if r.Pattern == "" {
		return r.Tool
	}
	return r.Tool + "(" + r.Pattern + ")"
}

// A Call is one use of a tool, under Claude Code's names.
type Call struct {
	Tool  string
	Input map[string]any

	Dir, Project, Home string // for rules about paths

	// Started is where a relative pattern starts for [Restricting], if not at Dir.
	Started string

	// For [Granted]: further variables that a command may set, and whether no
	// variable or wrapper at all is to be set aside.
	Harmless []string
	Verbatim bool
}

// Bash returns the call that runs a command line.
func Bash(command string) Call { return Call{Tool: "Bash", Input: map[string]any{"command": command}} }

// text returns the first of the named arguments that the call has.
func (c Call) text(names ...string) string {
	for _, name := range names {
		if s, _ := c.Input[name].(string); s != "" {
			return s
		}
	}
	return ""
}

// Matches reports whether any part of the call falls under r. A command line
// that cannot be parsed may hold anything, so it does.
func (r Rule) Matches(c Call) bool {
	if !r.names(c.Tool) {
		return false
	}
	if r.Pattern == "" {
		return true
	}
	switch c.Tool {
	case "Bash":
		return r.matchesAnyCommand(c.text("command"), false)
	case "Read", "Edit", "Write", "MultiEdit", "NotebookEdit", "Glob", "Grep":
		return r.matchesPath(c)
	case "Agent", "Task":
		return wildcard(r.Pattern, c.text("subagent_type"))
	case "Skill":
		return matchesText(strings.TrimPrefix(r.Pattern, "/"), strings.TrimSpace(strings.TrimPrefix(c.text("skill"), "/")+" "+c.text("args"))) ||
			r.Pattern == c.text("skill")
	case "WebFetch":
		domain, ok := strings.CutPrefix(r.Pattern, "domain:")
		address, err := url.Parse(c.text("url"))
		return ok && err == nil && wildcard(strings.ToLower(domain), strings.ToLower(strings.TrimSuffix(address.Hostname(), ".")))
	}
	return false
}

// Forbids is [Rule.Matches] for a rule that a guard enforces. Unlike Claude Code,
// it also sees past options before a subcommand, as in "git -C web clean".
func (r Rule) Forbids(c Call) bool {
	if r.Tool == "Bash" && c.Tool == "Bash" && r.Pattern != "" {
		return r.matchesAnyCommand(c.text("command"), true)
	}
	return r.Matches(c)
}

// Granted reports whether the rules allow every part of the call.
func Granted(rules []Rule, c Call) bool {
	if c.Tool == "Bash" {
		return grantsLine(rules, c)
	}
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.Matches(c) })
}

// names reports whether r is about the tool.
func (r Rule) names(tool string) bool {
	switch {
	case r.Tool == tool:
		return true
	case r.Tool == "Task" || r.Tool == "Agent":
		return tool == "Task" || tool == "Agent"
	case r.Tool == "Edit" && r.Pattern != "": // a rule about paths covers every way to change them
		return tool == "Write" || tool == "MultiEdit" || tool == "NotebookEdit"
	case r.Tool == "Read" && r.Pattern != "":
		return tool == "Glob" || tool == "Grep"
	case strings.HasPrefix(r.Tool, "mcp__"):
		wholeServer := strings.Count(r.Tool, "__") == 1
		return wildcard(r.Tool, tool) || wholeServer && strings.HasPrefix(tool, r.Tool+"__")
	}
	return false
}

// Prefix returns the words that a pattern such as "git add:*" or "git add *"
// asks a command to start with, and whether it has that form.
func (r Rule) Prefix() (string, bool) { return cutPrefixForm(r.Pattern) }

func cutPrefixForm(pattern string) (string, bool) {
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		return prefix, true
	}
	return strings.CutSuffix(pattern, " *")
}

// matchesText is wildcard, except that a closing ":*" or " *" stands for any
// further words, or none.
func matchesText(pattern, text string) bool {
	if prefix, ok := cutPrefixForm(pattern); ok {
		return wildcard(prefix, text) || wildcard(prefix+" *", text)
	}
	return wildcard(pattern, text)
}

// wildcard matches the whole of text, where "*" stands for anything.
func wildcard(pattern, text string) bool {
	pieces := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(text, pieces[0])
	if !ok || len(pieces) == 1 {
		return ok && rest == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, rest, ok = strings.Cut(rest, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[len(pieces)-1])
}
