package ship

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/shell"
)

// A Repo is a repository before a line runs. Paths are absolute, with forward slashes.
type Repo struct {
	Branch string                 // what is checked out, if it is a branch
	Has    func(rev string) bool  // whether a name is a revision
	Holds  func(dir string) bool  // whether a folder is in it
	IsCode func(path string) bool // whether a file is part of its code
}

// A Source is code that a revision will hold by the time that an action runs.
type Source struct {
	Name   string // the branch or tag that has it
	Rev    string // where it is before the line runs
	Merged bool   // the line brings it in from another branch

	Commits Selection // the uncommitted edits that the line commits on top of it
	Edit    string    // a command whose changes to files the line may commit there
	Rewrite string    // a command that changes its commits
}

// A Line is what the commands before an action do to a repository.
type Line struct {
	Branch string // what they leave checked out

	repo                Repo
	left                string              // the branch before that
	moved               map[string][]Source // the branches and tags that they make or change
	added               Selection
	edit                string // the first that may change the code
	stashed, stashedNew bool   // the edits of tracked files are put aside; new files are too
}

// Replay follows the commands that run before the action, supposing that each succeeds.
func (a Action) Replay(repo Repo) *Line {
	l := &Line{Branch: cmp.Or(repo.Branch, Head), repo: repo, left: previous, moved: map[string][]Source{}}
	if a.Vague {
		l.update(func(s *Source) { s.Commits = Selection{picks: []pick{{untracked: true}}} })
	}
	for _, c := range a.before {
		if l.edit == "" && mayEdit(c, repo) {
			l.edit = cmp.Or(c.Name(), "a command")
		}
		if git := c.AsGit(); c.Name() == "git" && !c.ReadsOnly() && (git.Dir == "" || repo.Holds(git.Dir)) {
			l.follow(git)
		}
	}
	return l
}

// Sources returns what a revision will hold.
func (l *Line) Sources(rev string) []Source {
	name := strings.TrimPrefix(strings.TrimPrefix(revision(rev), "refs/heads/"), "refs/tags/")
	suffix := ""
	if i := strings.IndexAny(name, "~^"); i > 0 {
		name, suffix = name[:i], name[i:]
	}
	name = cmp.Or(map[string]string{Head: l.Branch, previous: l.left}[name], name)
	if sources, ok := l.moved[name]; ok {
		return slices.Clone(sources)
	}
	return []Source{{Name: name + suffix, Rev: name + suffix}}
}

// update changes each source of the branch that is checked out.
func (l *Line) update(change func(*Source)) {
	sources := l.Sources(Head)
	for i := range sources {
		change(&sources[i])
	}
	l.moved[l.Branch] = sources
}

// point gives a name to the first of the revisions, or else to what is checked out.
func (l *Line) point(name string, revs ...shell.Word) {
	from := Head
	if len(revs) > 0 && revs[0].Known() {
		from = revs[0].Text
	}
	name = strings.TrimPrefix(name, "refs/heads/")
	sources := l.Sources(from)
	sources[0].Name = name
	l.moved[name] = sources
}

// join brings other revisions' code to the branch that is checked out.
func (l *Line) join(git shell.Git, revs []shell.Word) {
	l.update(func(s *Source) { s.Rewrite = cmp.Or(s.Rewrite, "git "+git.Sub) })
	for _, rev := range revs {
		for _, s := range l.Sources(rev.Text[strings.LastIndex(".."+rev.Text, ".."):]) { // of a range, the end
			s.Merged = true
			l.moved[l.Branch] = append(l.moved[l.Branch], s)
		}
	}
}

func (l *Line) switchTo(name string) {
	name = revision(name)
	l.left, l.Branch = l.Branch, cmp.Or(map[string]string{Head: l.Branch, previous: l.left}[name], name)
}

func (l *Line) follow(git shell.Git) {
	args := shell.Flags{Valued: "mFXs", Long: "message file strategy strategy-option onto"}.Parse(git.Args)
	if git.Sub == "branch" || git.Sub == "tag" {
		args = shell.Flags{Valued: map[string]string{"tag": "mFu"}[git.Sub], Long: "message file"}.Parse(git.Args)
	}
	operands := args.Operands
	switch git.Sub {
	case "add", "stage":
		l.added.add(git)
	case "commit":
		l.update(func(s *Source) {
			if s.Edit = l.edit; !l.stashedNew {
				onlyNew := l.stashed && (s.Commits.IsEmpty() || s.Commits.onlyNew)
				s.Commits = s.Commits.with(l.added, git)
				s.Commits.onlyNew = onlyNew
			}
		})
	case "stash":
		l.stashed = len(operands) == 0 || len(operands) == 1 && operands[0].Text == "push"
		l.stashedNew = l.stashed && args.Has("-u", "-a", "--include-untracked", "--all")
	case "checkout", "switch":
		l.checkout(git)
	case "branch", "tag", "update-ref":
		if len(operands) == 0 || args.Has("-d", "-D", "--delete", "-u", "--set-upstream-to") {
			return
		}
		if !args.Has("-m", "-M", "-c", "-C", "--move", "--copy") || git.Sub != "branch" {
			l.point(operands[0].Text, operands[1:]...)
		} else {
			l.point(operands[len(operands)-1].Text, operands[:len(operands)-1]...)
		}
	case "fetch":
		for _, spec := range operands[min(1, len(operands)):] {
			if from, to, ok := strings.Cut(spec.Text, ":"); ok && operands[0].Text == "." {
				l.point(to, shell.Literal(strings.TrimPrefix(from, "+")))
			}
		}
	case "pull":
		if len(operands) == 0 || operands[0].Text != "." {
			operands = nil // what a remote has is shipped already
		}
		l.join(git, operands[min(1, len(operands)):])
	case "rebase":
		if len(operands) > 1 {
			l.switchTo(operands[1].Text)
		}
		if onto, ok := args.Value("--onto"); ok {
			operands = []shell.Word{onto}
		}
		l.join(git, operands[:min(1, len(operands))])
	case "merge", "cherry-pick":
		l.join(git, operands)
	case "revert", "am":
		l.join(git, nil)
	case "reset":
		if l.added = (Selection{}); args.Has("--hard", "--keep") && len(operands) == 1 {
			l.point(l.Branch, operands...)
		} else {
			l.join(git, operands[:min(1, len(operands))])
		}
	}
}

func (l *Line) checkout(git shell.Git) {
	args := shell.Flags{Valued: "bBcC", Long: "create force-create orphan"}.Parse(git.Args)
	if name, ok := args.Value("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"); ok {
		l.point(name.Text, args.Operands...)
		l.switchTo(name.Text)
		return
	}
	if len(args.Operands) == 0 {
		return
	}
	first := args.Operands[0]
	switch _, made := l.moved[first.Text]; {
	case len(args.Operands) > 1 || git.Args[0].Text == "--": // it takes files from there
		l.edit = cmp.Or(l.edit, "git checkout")
		l.join(git, args.Operands[:1])
	case made || git.Sub == "switch" || !first.Known() || slice.Among(first.Text, "- @") || l.repo.Has(first.Text):
		l.switchTo(first.Text)
	default:
		l.edit = cmp.Or(l.edit, "git checkout")
	}
}
