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

func (r Rule) matchesAnyCommand(command string, pastOptions bool) bool {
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
		texts := []string{spell(c.Assigns, c.Words), spell(nil, c.Words)}
		starts := []int{0}
		if pastOptions {
			starts = append(starts, subcommands(c)...)
		}
		for _, start := range starts {
			texts = append(texts, spell(nil, append([]shell.Word{shell.Literal(c.Name())}, c.Args()[start:]...)))
		}
		for _, text := range texts {
			if matchesText(pattern, strings.ReplaceAll(text, innerSpace, " ")) {
				return true
			}
		}
	}
	return false
}

// subcommands returns where among c's arguments a subcommand may stand that has
// options before it. Which options take a value is known only for git.
func subcommands(c shell.Command) (starts []int) {
	const farthest = 16
	args := c.Args()
	if g := c.AsGit(); c.Name() == "git" && g.Sub != "" {
		return []int{len(args) - len(g.Args) - 1}
	}
	isOption := func(i int) bool { return i >= 0 && strings.HasPrefix(args[i].Text, "-") }
	for i := range min(len(args), farthest) {
		if isOption(i) {
			continue
		}
		if starts = append(starts, i); !isOption(i - 1) {
			break
		}
	}
	return starts
}

func grantsLine(rules []Rule, call Call) bool {
	command := call.text("command")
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
		grantsAll(call, patterns, line.Commands)
}

// runsProgram reports whether c does more than set variables.
func runsProgram(c shell.Command) bool {
	if c.Name() == "export" && c.OnPath() {
		return len(c.Exports()) == 0 || len(c.Exports()) < len(c.Args())
	}
	return len(c.Words) > 0
}

func grantsAll(call Call, patterns []string, commands []shell.Command) bool {
	return !slices.ContainsFunc(commands, func(c shell.Command) bool { return !grants(call, patterns, c) })
}

func grants(call Call, patterns []string, c shell.Command) bool {
	if slices.ContainsFunc(c.Redirects, shell.Redirect.WritesFile) {
		return false
	}
	matches := func(text string) bool {
		return slices.ContainsFunc(patterns, func(p string) bool { return matchesText(p, text) })
	}
	risky := slices.DeleteFunc(slices.Concat(c.Assigns, c.Exports()), func(a shell.Assign) bool {
		return !call.Verbatim && (a.Cosmetic() || len(c.Words) == 0 && a.Local() || slices.Contains(call.Harmless, a.Name))
	})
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
		return grantsAll(call, patterns, c.Runs)
	case matches(spell(nil, c.Words)) || matches(spell(c.Assigns, c.Words)):
		// Nor is leave to search with find.
		return c.Name() != "find" || grantsAll(call, patterns, c.Runs)
	}
	return !call.Verbatim && c.Transparent() && grantsAll(call, patterns, c.Runs)
}
