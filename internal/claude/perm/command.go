package perm

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/shell"
)

// Patterns and commands are both parsed and then spelt one way, so that quotes,
// spacing and $NAME against ${NAME} make no difference.

// innerSpace stands for a space within a word, which must not pass for the
// space between two.
const innerSpace = "\x00"

func spell(assigns []shell.Assign, words []shell.Word) string {
	var parts []string
	for _, a := range assigns {
		parts = append(parts, a.Name+"="+a.Value.Text)
	}
	for _, w := range words {
		parts = append(parts, w.Text)
	}
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, " ", innerSpace)
	}
	return strings.Join(parts, " ")
}

// commandPattern returns r's pattern as spell gives it, if it is one simple command.
func (r Rule) commandPattern() (string, bool) {
	text, open := r.Prefix()
	line, err := shell.Parse(text, shell.Env{})
	if err != nil || len(line.Commands) != 1 || len(line.Commands[0].Redirects) > 0 {
		return "", false
	}
	pattern := spell(line.Commands[0].Assigns, line.Commands[0].Words)
	if open {
		pattern += " *"
	}
	return pattern, true
}

func (r Rule) matchesAnyCommand(command string) bool {
	line, err := shell.Parse(command, shell.Env{})
	if err != nil || matchesText(r.Pattern, strings.TrimSpace(command)) {
		return true
	}
	pattern, ok := r.commandPattern()
	if !ok {
		return false
	}
	pattern = strings.ReplaceAll(pattern, innerSpace, " ")
	for c := range line.All() {
		byName := append([]shell.Word{shell.Literal(c.Name())}, c.Args()...)
		for _, text := range []string{spell(c.Assigns, c.Words), spell(nil, c.Words), spell(nil, byName)} {
			if matchesText(pattern, strings.ReplaceAll(text, innerSpace, " ")) {
				return true
			}
		}
	}
	return false
}

func grantsLine(rules []Rule, command string) bool {
	var patterns []string
	for _, r := range rules {
		if r.Tool != "Bash" {
			continue
		}
		if r.Pattern == "" || r.Pattern == strings.TrimSpace(command) {
			return true
		}
		if pattern, ok := r.commandPattern(); ok {
			patterns = append(patterns, pattern)
		}
	}
	line, err := shell.Parse(command, shell.Env{})
	return err == nil && !line.Defines && !line.Evaluates && len(patterns) > 0 && slices.ContainsFunc(line.Commands, runsProgram) &&
		grantsAll(patterns, line.Commands)
}

// runsProgram reports whether c does more than set variables.
func runsProgram(c shell.Command) bool {
	if c.Name() == "export" && c.OnPath() {
		return len(c.Exports()) == 0 || len(c.Exports()) < len(c.Args())
	}
	return len(c.Words) > 0
}

func grantsAll(patterns []string, commands []shell.Command) bool {
	return !slices.ContainsFunc(commands, func(c shell.Command) bool { return !grants(patterns, c) })
}

func grants(patterns []string, c shell.Command) bool {
	if slices.ContainsFunc(c.Redirects, shell.Redirect.WritesFile) {
		return false
	}
	matches := func(text string) bool {
		return slices.ContainsFunc(patterns, func(p string) bool { return matchesText(p, text) })
	}
	risky := slices.DeleteFunc(slices.Concat(c.Assigns, c.Exports()), shell.Assign.Harmless)
	if len(risky) > 0 {
		// Only a rule that itself sets the variable allows it.
		patterns := slices.DeleteFunc(slices.Clone(patterns), func(p string) bool {
			return slices.ContainsFunc(risky, func(a shell.Assign) bool { return !strings.Contains(" "+p, " "+a.Name+"=") })
		})
		return slices.ContainsFunc(patterns, func(p string) bool { return matchesText(p, spell(c.Assigns, c.Words)) })
	}
	switch {
	case !runsProgram(c):
		return true
	case c.Transparent() && slices.Contains(patterns, c.Name()+" *"):
		// Leave to use timeout is not leave to run anything through it.
		return grantsAll(patterns, c.Runs)
	case matches(spell(nil, c.Words)) || matches(spell(c.Assigns, c.Words)):
		// Nor is leave to search with find.
		return c.Name() != "find" || grantsAll(patterns, c.Runs)
	}
	return c.Transparent() && grantsAll(patterns, c.Runs)
}
