package shell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// readingCmdlets lists PowerShell's commands, and their aliases, that no plain
// argument makes write or run anything.
const readingCmdlets = "get-content gc cat type get-childitem gci ls dir get-item gi get-itemproperty get-location gl pwd " +
	"set-location sl cd test-path resolve-path split-path join-path select-string sls select-object select sort-object " +
	"where-object measure-object measure group-object compare-object get-filehash get-date get-command " +
	"format-list fl format-table ft out-string write-output echo convertfrom-json convertto-json"

// ReadOnlyPowerShell is [ReadOnly] for a line that PowerShell runs. It accepts
// only commands with literal arguments, joined by ";", "|" or line ends.
func ReadOnlyPowerShell(line string) error {
	commands, err := literalCommands(line)
	for _, words := range commands {
		if err == nil && !slice.Among(strings.ToLower(words[0]), readingCmdlets) {
			// A POSIX shell, which Windows may have too, would drop the backslashes.
			err = cmp.Or(ReadOnly(Join(words...)), ReadOnly(strings.ReplaceAll(Join(words...), `\`, "")))
		}
	}
	return err
}

// OnlyReadingCmdlets reports whether a line is made of commands such as
// Get-Content alone, which do no harm whichever shell runs them.
func OnlyReadingCmdlets(line string) bool {
	commands, err := literalCommands(line)
	return err == nil && !slices.ContainsFunc(commands, func(words []string) bool {
		return !strings.Contains(words[0], "-") || !slice.Among(strings.ToLower(words[0]), readingCmdlets)
	})
}

func literalCommands(line string) (commands [][]string, err error) {
	unclear := []string{`\'`, `\"`, "--%", ",-"}
	if strings.ContainsAny(line, "‘’‚‛“”„–—―") || slices.ContainsFunc(unclear, func(s string) bool { return strings.Contains(line, s) }) {
		return nil, errors.New("it has quotes, commas or dashes that shells read in different ways")
	}
	var words []string
	for line += ";"; line != ""; {
		switch c := line[0]; c {
		case ' ', '\t':
			line = line[1:]
			continue
		case ';', '|', '\n', '\r':
			if line = line[1:]; words != nil {
				commands, words = append(commands, words), nil
			}
			continue
		}
		var word string
		if word, line, err = literalWord(line); err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return commands, nil
}

// literalWord cuts off the first word of a line that ends with a semicolon.
func literalWord(line string) (word, rest string, err error) {
	const ends = " \t;|\r\n"
	active, end := "$`(){}<>&@#'\"", strings.IndexAny(line, ends)
	word, rest = line[:end], line[end:]
	if quote := line[:1]; quote == `'` || quote == `"` {
		// Windows PowerShell lets a double quote split a program's argument in two.
		if active = `"`; quote == `"` {
			active = "$`"
		}
		var closed bool
		if word, rest, closed = strings.Cut(line[1:], quote); !closed || !strings.ContainsAny(rest[:1], ends) {
			return "", "", errors.New("it has a quote that is not around a whole argument")
		}
	}
	if i := strings.IndexAny(word, active); i >= 0 {
		return "", "", fmt.Errorf("it has the character %c, which can hide a command in PowerShell", word[i])
	}
	return word, rest, nil
}
