package ship

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/shell"
)

// Head stands for whatever is checked out.
const Head = "HEAD"

// previous stands for what was checked out before.
const previous = "@{-1}"

// An Action is one attempt to ship, and what it would send.
type Action struct {
	Name string // in a few words
	Dir  string // where it runs; "" if that cannot be told
	Repo string // the repository that gh is told to use

	// Revisions are what it pushes, merges or proposes. With none, that cannot be
	// told from the words, and it may be any branch.
	Revisions []string

	Merges bool // it is a local merge
	Vague  bool // no command spells it out, so all uncommitted edits may be committed first

	before []shell.Command // what the line runs first
}

// InCommand looks at each command that a shell line would run.
func InCommand(text string, env shell.Env) []Action {
	if !strings.Contains(text, "git") && !strings.Contains(text, "gh") {
		return nil
	}
	line, err := shell.Parse(text, env)
	if err != nil { // another shell may still run it
		if name := spelledOut(words(text)); name != "" {
			return []Action{{Name: name, Vague: true}}
		}
		return nil
	}
	var actions []Action
	var before []shell.Command
	for c := range line.All() {
		a := Action{before: before}
		before = append(before, c)
		switch strings.TrimSuffix(c.Name(), ".exe") {
		case "git":
			a.readGit(c.AsGit())
		case "gh":
			a.readGitHub(c)
		}
		if a.Name != "" {
			actions = append(actions, a)
		}
	}
	return actions
}

func (a *Action) readGit(git shell.Git) {
	args := shell.Flags{Valued: "omFsXP", Long: "push-option repo message file prefix strategy strategy-option receive-pack"}.Parse(git.Args)
	if !slices.ContainsFunc(git.Global, func(o shell.Option) bool { return o.Is("--git-dir", "--work-tree") }) {
		a.Dir = git.Dir
	}
	switch {
	case args.Has("--help", "-h"):
	case git.Sub == "push" && !args.Has("--dry-run", "-n", "--delete", "-d"):
		a.Name = "git push"
		if args.Has("--all", "--branches", "--mirror", "--tags") {
			return
		}
		specs := args.Operands[min(1, len(args.Operands)):]
		sent := slices.DeleteFunc(slices.Clone(specs), func(w shell.Word) bool { return len(w.Text) > 1 && w.Text[0] == ':' })
		if len(specs) > 0 && len(sent) == 0 {
			a.Name = "" // it only deletes
		}
		a.Revisions = revisions(sent, Head)
	case git.Sub == "merge" && !args.Has("--abort", "--quit"):
		a.Name, a.Merges, a.Revisions = "git merge", true, revisions(args.Operands, "MERGE_HEAD", "@{upstream}")
	case git.Sub == "subtree" && slices.ContainsFunc(args.Operands, func(w shell.Word) bool { return w.Text == "push" }):
		a.Name, a.Revisions = "git subtree push", []string{Head}
	}
}

func (a *Action) readGitHub(c shell.Command) {
	args := shell.Flags{Valued: "RtbBHFlarmpTA", Long: "repo title body base head body-file label assignee reviewer milestone project template subject"}.Parse(c.Args())
	if len(args.Operands) < 2 || args.Has("--help", "-h") {
		return
	}
	a.Name, a.Dir = spelledOut([]string{"gh", args.Operands[0].Text, args.Operands[1].Text}), c.Dir
	if repo, ok := args.Value("-R", "--repo"); ok && repo.Known() {
		a.Repo = repo.Text
	}
	if head, ok := args.Value("-H", "--head"); ok {
		a.Revisions = revisions([]shell.Word{head.From(strings.Index(head.Text, ":") + 1)})
	} else if args.Operands[1].Text != "merge" {
		a.Revisions = []string{Head}
	} // which branch a pull request holds is known only to GitHub
}

// revisions returns the source of each refspec, or none if one cannot be told.
func revisions(specs []shell.Word, otherwise ...string) []string {
	if len(specs) == 0 {
		return otherwise
	}
	var names []string
	for _, spec := range specs {
		name, _, _ := strings.Cut(strings.TrimPrefix(spec.Text, "+"), ":")
		if !spec.Known() || name == "" || strings.Contains(name, "*") {
			return nil
		}
		names = append(names, revision(name))
	}
	return names
}

// revision spells out git's short names.
func revision(name string) string {
	return cmp.Or(map[string]string{"-": previous, "@": Head}[name], name)
}
