package perm

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/shell"
)

// IsPathTool reports whether the pattern in a rule about the tool is a path.
func IsPathTool(tool string) bool {
	return slices.Contains([]string{"Read", "Edit", "Write", "MultiEdit", "NotebookEdit", "Glob", "Grep"}, tool)
}

// Restricting returns the first of a list of deny or ask rules that a call falls
// under. As in Claude Code, a rule about a path also holds for the shell's common
// file commands, and a file that may not be read may not be written by a tool.
func Restricting(rules []Rule, c Call) (Rule, bool) {
	for _, r := range rules {
		if (r.Pattern == "" || !IsPathTool(r.Tool)) && r.Matches(c) {
			return r, true
		}
	}
	if !slices.ContainsFunc(rules, func(r Rule) bool { return r.Pattern != "" && IsPathTool(r.Tool) }) {
		return Rule{}, false
	}
	for _, use := range c.files() {
		names := []string{use.file}
		if resolved, err := filepath.EvalSymlinks(use.file); err == nil {
			names = append(names, resolved)
		} else if dir, err := filepath.EvalSymlinks(filepath.Dir(use.file)); err == nil {
			names = append(names, filepath.Join(dir, filepath.Base(use.file)))
		}
		for _, name := range slices.Compact(names) {
			if r, ok := Covering(rules, c.onFile(use.tool, name)); ok {
				return r, true
			}
		}
	}
	return Rule{}, false
}

// Covering returns the deny or ask rule that covers the file of a call. As in
// .gitignore, a later pattern that starts with "!" takes a file out again.
func Covering(rules []Rule, c Call) (found Rule, ok bool) {
	for _, r := range rules {
		pattern, negated := strings.CutPrefix(r.Pattern, "!")
		if pattern != "" && IsPathTool(r.Tool) && (Rule{Tool: r.Tool, Pattern: AtAnyDepth(pattern), Base: r.Base}).Matches(c) {
			found, ok = r, !negated
		}
	}
	return found, ok
}

// AtAnyDepth rewrites "./.env" and "secrets/**" as names, which match in every
// folder. That is how Claude Code reads them wherever they restrict.
func AtAnyDepth(pattern string) string {
	if name := strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/**"); name != "" && name != "~" && !strings.Contains(name, "/") {
		return name
	}
	return pattern
}

// onFile returns the call by which a tool uses one file.
func (c Call) onFile(tool, file string) Call {
	c.Tool, c.Input, c.Dir = tool, map[string]any{"file_path": file}, cmp.Or(c.Started, c.Dir)
	return c
}

// A fileUse is a file that a call reaches, and the tool whose rules decide on that.
type fileUse struct{ tool, file string }

func (c Call) files() []fileUse {
	if IsPathTool(c.Tool) {
		file := c.text("file_path", "notebook_path", "path")
		if rest, inHome := strings.CutPrefix(file, "~/"); inHome { // a host's tool may expand it
			file = filepath.Join(c.Home, rest)
		} else if !filepath.IsAbs(file) {
			file = filepath.Join(c.Dir, file)
		}
		return []fileUse{{c.Tool, file}, {"Read", file}}
	} else if c.Tool != "Bash" {
		return nil
	}
	line, _ := shell.Parse(c.text("command"), shell.Env{Dir: c.Dir, Vars: map[string]string{"HOME": c.Home}}) // the shell will refuse it too
	var uses []fileUse
	add := func(tool string, w shell.Word, dir string) {
		dir = cmp.Or(dir, c.Dir)
		if name, ok := w.Path(dir); ok {
			uses = append(uses, fileUse{tool, name})
		}
		if pattern, ok := w.PathPattern(dir); ok && w.Glob && !w.Gaps {
			found, _ := filepath.Glob(pattern) // a bad pattern matches nothing
			for _, name := range found {
				if !strings.HasPrefix(filepath.Base(name), ".") || strings.HasPrefix(filepath.Base(pattern), ".") {
					uses = append(uses, fileUse{tool, name})
				}
			}
		}
	}
	for command := range line.All() {
		for _, w := range readBy(command) {
			add("Read", w, command.Dir)
		}
		for _, change := range command.Writes() {
			add("Edit", change.Target, change.Dir)
			for _, source := range change.Sources {
				add("Edit", shell.Literal(change.Target.Text+"/"+filepath.Base(source.Text)), change.Dir)
			}
		}
	}
	return uses
}

// readBy returns the words that name what a command reads.
func readBy(c shell.Command) []shell.Word {
	var words []shell.Word
	for _, r := range c.Redirects {
		if r.Kind == shell.Read {
			words = append(words, r.Target)
		}
	}
	operands := shell.Flags{}.Parse(c.Args()).Operands
	switch c.Name() {
	case "cat", "tac", "bat", "head", "tail", "less", "more", "nl", "sort", "uniq", "wc", "cut", "paste", "column", "rev", "fold", "comm",
		"cmp", "diff", "file", "stat", "strings", "hexdump", "od", "xxd", "base64", "md5sum", "sha1sum", "sha256sum", "ls", "source", ".":
	case "cp", "mv":
		args := shell.Flags{Valued: "tS", Long: "target-directory suffix"}.Parse(c.Args())
		if operands = args.Operands; !args.Has("-t", "--target-directory") {
			operands = operands[:max(0, len(operands)-1)]
		}
	case "grep", "egrep", "fgrep", "rg", "sed", "awk", "jq": // the first operand is what to look for
		valued := map[string]string{"sed": "ef", "awk": "Ffv", "jq": "f"}[c.Name()]
		args := shell.Flags{Valued: cmp.Or(valued, "ABCefgmt"), Long: "regexp file expression glob include exclude"}.Parse(c.Args())
		if operands = args.Operands; !args.Has("-e", "-f", "--regexp", "--file", "--expression") && len(operands) > 0 {
			operands = operands[1:]
		}
		if file, ok := args.Value("-f", "--file"); ok {
			words = append(words, file)
		}
	case "git":
		if g := c.AsGit(); !slices.Contains([]string{"diff", "show", "blame", "grep"}, g.Sub) {
			return words
		}
		for _, w := range operands {
			if _, file, ok := strings.Cut(w.Text, ":"); ok && !w.Gaps { // as in HEAD:.env
				words = append(words, shell.Literal(file))
			}
		}
	default:
		return words
	}
	return append(words, operands...)
}

// Reads returns the files that a call is known to read.
func (c Call) Reads() []string {
	var files []string
	for _, use := range c.files() {
		if use.tool == "Read" {
			files = append(files, use.file)
		}
	}
	return slices.Compact(files)
}
