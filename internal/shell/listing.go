package shell

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// ListsOnly returns nil if a line that only reads is known to show the names of
// files, and nothing of what is in them.
func ListsOnly(line string) error {
	parsed, err := Parse(line, Env{})
	if err != nil {
		return err
	}
	for c := range parsed.All() {
		if !lists(c) || slices.ContainsFunc(c.Redirects, func(r Redirect) bool { return r.Kind == Read }) {
			return fmt.Errorf("`%s` may show what is in a file", c)
		}
	}
	return nil
}

func lists(c Command) bool {
	args := c.Args()
	if slices.ContainsFunc(args, func(w Word) bool { return strings.Contains(w.Text, "-files0") }) { // it takes names from a file
		return false
	}
	switch c.Name() {
	case "rg":
		return len(args) > 0 && args[0].Text == "--files"
	case "git":
		return c.AsGit().Sub == "ls-files"
	case "head", "tail", "sort", "wc": // only at the end of a pipe
		var flags Flags
		if slice.Among(c.Name(), "head tail") {
			flags.Valued = "n"
		}
		return len(flags.Parse(args).Operands) == 0 && !slices.ContainsFunc(args, func(w Word) bool { return w.Gaps || w.Glob || strings.HasPrefix(w.Text, "--") })
	}
	return slice.Among(strings.ToLower(c.Name()), "cd find get-childitem ls pwd")
}
