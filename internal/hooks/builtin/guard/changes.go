package guard

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/shell"
)

// changes returns the files that the call is known to write or remove.
func (r *request) changes() []shell.Change {
	if r.ToolName != "Bash" {
		change := shell.Change{Target: shell.Literal(r.file), Dir: r.dir}
		if r.Removes {
			change.Kind = shell.Removed
		}
		if r.MovedTo != "" {
			change.Kind = shell.MovedAway
		}
		return []shell.Change{change}
	}
	var changes []shell.Change
	for c := range r.line.All() {
		changes = slices.Concat(changes, c.Writes(), patchChanges(c))
	}
	return changes
}

// patchChanges returns what a command that applies a patch would change.
func patchChanges(c shell.Command) []shell.Change {
	var texts []string
	var files []shell.Word
	dir, reversed := c.Dir, false
	switch g := c.AsGit(); {
	case c.Name() == "apply_patch":
		for _, arg := range c.Args() {
			texts = append(texts, arg.Text)
		}
	case c.Name() == "git" && g.Sub == "apply":
		a := shell.Flags{Valued: "pC"}.Parse(g.Args)
		if a.Has("--check", "--stat", "--numstat", "--summary", "--cached") && !a.Has("--apply") {
			return nil
		}
		dir, files, reversed = g.Dir, a.Operands, a.Has("-R", "--reverse")
	case c.Name() == "patch":
		a := shell.Flags{Valued: "ip", Long: "input"}.Parse(c.Args())
		if a.Has("--dry-run") {
			return nil
		}
		if input, ok := a.Value("-i", "--input"); ok {
			files = append(files, input)
		}
		reversed = a.Has("-R", "--reverse")
	default:
		return nil
	}
	if c.Stdin != nil {
		texts = append(texts, c.Stdin.Text)
	}
	for _, r := range c.Redirects {
		if r.Kind == shell.Read {
			files = append(files, r.Target)
		}
	}
	for _, file := range files {
		name, _ := file.Path(dir)
		data, _ := readFile(name) // a patch that is not there yet cannot be seen
		texts = append(texts, string(data))
	}
	return filesInPatch(strings.Join(texts, "\n"), dir, reversed)
}

// filesInPatch reads the headers of a unified diff, or of the format of apply_patch.
func filesInPatch(patch, dir string, reversed bool) []shell.Change {
	var changes []shell.Change
	add := func(kind shell.ChangeKind, name string) {
		changes = append(changes, shell.Change{Kind: kind, Target: shell.Literal(name), Dir: dir})
	}
	previous := ""
	for line := range strings.Lines(patch) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), "\t") // a date may follow the name
		switch header, name, _ := strings.Cut(line, ": "); {
		case header == "*** Delete File":
			add(shell.Removed, name)
		case header == "*** Add File" || header == "*** Update File" || header == "*** Move to":
			add(shell.Written, name)
		case strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- "):
			before, after := strings.TrimPrefix(previous[4:], "a/"), strings.TrimPrefix(line[4:], "b/")
			if reversed {
				before, after = after, before
			}
			if after == "/dev/null" {
				add(shell.Removed, before)
			} else {
				add(shell.Written, after)
			}
		}
		previous = line
	}
	return changes
}

// maxFile is the size above which a file is taken for data, not text.
const maxFile = 4 << 20

var errNotText = errors.New("it is not a regular file of at most 4 MiB")

// readFile reads a file of the project, which may be a pipe or a link to a device.
func readFile(name string) ([]byte, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil, errNotText
	}
	return os.ReadFile(name)
}
