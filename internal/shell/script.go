package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// TestsForFile reports whether a line asks if a file is there, as in [ -x FILE ].
func TestsForFile(line string) bool { return fileTest().MatchString(line) }

var fileTest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\[|test) +(! +)?-[defrsx] `) })

// Relocates reports whether a flag makes what the command runs start in another folder.
func (c Command) Relocates() bool {
	return slices.ContainsFunc(c.Args(), func(w Word) bool { return slices.Contains([]string{"--directory", "--cwd", "--prefix"}, w.Text) })
}

// scriptless returns the flags after which an interpreter takes no script from
// the current folder. It returns nil for any other program.
func scriptless(program string) []string {
	switch strings.TrimRight(program, "0123456789.") {
	case "sh", "bash", "zsh", "dash", "source", "": // "" is the dot command
		return []string{"-c"}
	case "python", "node", "bun", "deno", "tsx", "ruby", "perl", "php", "uv":
		return []string{"-c", "-e", "-m", "-p", "--eval", "--project"}
	}
	return nil
}

// Script returns the file that a command runs, as its program or through an interpreter.
func (c Command) Script() (word Word, direct bool) {
	if c.Name() == "" {
		return word, false
	}
	stops := scriptless(c.Name())
	if stops == nil {
		if strings.Contains(c.Words[0].Text, "/") {
			return c.Words[0], true
		}
		return word, false
	}
	afterFlag := false
	for _, w := range c.Args() {
		isFlag := strings.HasPrefix(w.Text, "-")
		switch {
		case slices.Contains(stops, w.Text):
			return word, false
		case isFlag || w.Text == "run" || scriptless(w.Text) != nil: // "uv run python"
		case path.Ext(w.Text) != "" || strings.Contains(w.Text, "/"):
			return w, false
		case !afterFlag: // a subcommand, and not a value as in "-o pipefail"
			return word, false
		}
		afterFlag = isFlag
	}
	return word, false
}
