package hookdata

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

// InlineWord is the word of the hook that supplies the output of a plugin's [Inline] commands.
const InlineWord = "inline-commands"

// InlinePurpose tells a user what the hook with [InlineWord] is.
const InlinePurpose = "ceconv's runner for inline commands that only read"

// An Inline is a command whose output Claude Code puts into the text of a skill.
// The user reviews none, so the runtime itself sees to it that it only reads.
type Inline struct {
	In    string `json:"in"`    // the host's name for the skill
	Shown string `json:"shown"` // the command as the converted text has it

	// Command may hold Claude Code's folders, and what [Argument] returns.
	Command string `json:"command"`
}

const argumentName = "CECONV_ARGUMENT_"

// Argument returns the placeholder for an argument, counted from 0, or with -1 for them all.
func Argument(index int) string { return "${" + argumentName + strconv.Itoa(index) + "}" }

// Fill returns the command with the arguments in it. As in Claude Code, they go
// in as text.
func (in Inline) Fill(arguments string) string {
	return Expand(in.Command, func(name string) (string, bool) {
		number, ok := strings.CutPrefix(name, argumentName)
		index, _ := strconv.Atoi(number)
		if !ok || index < 0 {
			return arguments, ok
		}
		words := strings.Fields(arguments)
		if line, err := shell.Parse(": "+arguments, shell.Env{}); err == nil && len(line.Commands) == 1 {
			words = words[:0]
			for _, w := range line.Commands[0].Args() {
				words = append(words, w.Text)
			}
		}
		if index < len(words) {
			return words[index], true
		}
		return "", true
	})
}

// OnlyReadsProject reports whether a command is known to read nothing but the
// files of the project and the plugin. It may not read the environment either,
// of which a host shows its model only a part.
func OnlyReadsProject(command string) bool {
	plain := Expand(command, func(name string) (string, bool) { return ".", name == hook.EnvPluginRoot || name == hook.EnvProjectDir })
	line, err := shell.Parse(plain, shell.Env{})
	if err != nil || shell.ReadOnly(plain) != nil || line.ReachesOutside() {
		return false
	}
	for c := range line.All() {
		if readsMore(c) {
			return false
		}
	}
	return true
}

// readsMore reports whether a command may read what none of its words names.
func readsMore(c shell.Command) bool {
	has := func(letters, long string) bool {
		return slices.ContainsFunc(c.Args(), func(w shell.Word) bool {
			isShort := strings.HasPrefix(w.Text, "-") && !strings.HasPrefix(w.Text, "--")
			return isShort && strings.ContainsAny(w.Text, letters) || strings.HasPrefix(w.Text, long)
		})
	}
	switch c.Name() {
	case "env", "printenv", "ps", "xargs", "ceconv":
		return true
	case "grep", "egrep", "fgrep": // these options follow links
		return has("RS", "--der")
	case "rg":
		return has("L", "--follow")
	case "diff":
		return has("r", "--rec")
	case "find":
		return len(c.Runs) > 0
	}
	return has("", "--files0")
}
