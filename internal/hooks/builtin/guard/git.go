package guard

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

// A danger is a git command that may destroy work.
type danger struct {
	does, advice string

	look   func() (cost, error)     // nil if there is nothing to look at
	leaves func(shell.Command) bool // see [step.canLook]
	ifSeen bool                     // it is mostly harmless, so only what is seen is asked about
}

func (s step) judgeGit() hook.Result {
	g := s.AsGit()
	return s.weigh(g, s.dangerOf(g))
}

// weigh asks about a danger, unless a look shows that nothing would be lost.
func (s step) weigh(g shell.Git, d *danger) hook.Result {
	if d == nil || slices.ContainsFunc(g.Args, func(w shell.Word) bool { return w.Text == "--help" || w.Text == "-h" }) {
		return hook.Result{}
	}
	if d.look == nil {
		return ask("%s %s. %s", quoted(s.Command), d.does, d.advice)
	}
	var lost cost
	err := errors.New("it points git at another repository, or changes git's settings")
	if s.plainGit(g) {
		if err = s.canLook(g.Dir, d.leaves); err == nil {
			lost, err = d.look()
		} else if s.r.isTemporary(g.Dir) && s.Fallback == "" {
			err = nil
		}
	}
	if found := verdict(lost, err); found != "" && (len(lost) > 0 || !d.ifSeen) {
		return ask("%s %s. %s %s", quoted(s.Command), d.does, found, d.advice)
	}
	return hook.Result{}
}

// plainGit reports whether the command sees the repository as the guard's own git does.
func (s step) plainGit(g shell.Git) bool {
	for c := range s.r.line.All() {
		if slices.ContainsFunc(c.Assigns, func(a shell.Assign) bool { return strings.HasPrefix(a.Name, "GIT_") && !a.Harmless() }) {
			return false
		}
	}
	return !slices.ContainsFunc(g.Global, func(o shell.Option) bool { return !o.Is("-C", "-P", "--no-pager", "--no-optional-locks") })
}

func (s step) dangerOf(g shell.Git) *danger {
	if d, ok := readDiscard(g, s.answered()); ok && (!d.orBranch || mayBePath(d.paths[0], g.Dir)) {
		return s.discarding(g, d)
	}
	if d, ok := s.discardByHand(g); ok {
		return s.discarding(g, d)
	}
	a := shell.Flags{}.Parse(g.Args)
	verb := ""
	if len(a.Operands) > 0 {
		verb = a.Operands[0].Text
	}
	forced, dry := a.Has("-f", "--force"), a.Has("-n", "--dry-run")
	prune, _ := a.Value("--prune")
	switch {
	case g.Sub == "push":
		return pushing(g)
	case g.Sub == "clean":
		return s.cleaning(g)
	case slice.Among(g.Sub, "rebase merge cherry-pick revert") && a.Has("--abort", "--skip"), g.Sub == "reset" && a.Has("--merge"):
		return &danger{does: "discards edits that are no part of a conflict", advice: "Copy them elsewhere first, unless the user wants them gone.",
			leaves: makesNoWork, ifSeen: true, look: func() (cost, error) { return s.abandoned(g) }}
	case slice.Among(g.Sub, "branch checkout switch"):
		return s.branching(g)
	case g.Sub == "stash" && (verb == "drop" || verb == "clear"):
		return &danger{does: "deletes stashed work", advice: "Use git stash pop, or leave the stash, unless the user wants it gone.",
			leaves: keepsRefs, look: func() (cost, error) { return s.stashes(g.Dir, a.Operands) }}
	case g.Sub == "worktree" && verb == "remove" && forced && len(a.Operands) > 1:
		return &danger{does: "deletes a worktree with all that is in it", advice: "Commit its work, and remove it without --force.",
			leaves: makesNoWork, look: func() (cost, error) { return s.worktree(g.Dir, a.Operands[1]) }}
	case g.Sub == "submodule" && (verb == "deinit" || verb == "update") && forced:
		return &danger{does: "discards uncommitted edits in submodules", advice: "Leave out --force, and git stops where work would be lost."}
	case g.Sub == "update-ref" && a.Has("-d"):
		return &danger{does: "deletes a ref, and with it the name of its commits", advice: "Use git branch -d, which stops where work would be lost."}
	case g.Sub == "update-ref":
		if operands := (shell.Flags{Valued: "m"}).Parse(g.Args).Operands; len(operands) > 1 && strings.HasPrefix(operands[0].Text, heads) {
			return s.moving(g, []shell.Word{operands[0].From(len(heads))}, operands[1:2])
		}
	case g.Sub == "fetch" || g.Sub == "pull":
		return s.fetching(g, a)
	case dry:
	case g.Sub == "reflog" && slices.Contains([]string{"expire", "delete", "drop"}, verb), g.Sub == "prune",
		g.Sub == "gc" && (prune.Text == "now" || prune.Text == "all"), g.Sub == "filter-repo" && !a.Has("--analyze", "--help", "--version"):
		return &danger{does: "removes the records from which git recovers lost commits", advice: "Go on only if the user wants them gone for good."}
	}
	return nil
}

func pushing(g shell.Git) *danger {
	a := shell.Flags{Valued: "o", Long: "push-option repo receive-pack exec"}.Parse(g.Args)
	starts := func(mark string) bool {
		return slices.ContainsFunc(a.Operands, func(w shell.Word) bool { return strings.HasPrefix(w.Text, mark) && w.Text != mark })
	}
	switch {
	case a.Has("-n", "--dry-run"):
	case starts("+") || a.Has("-f", "--force", "--force-with-lease", "--mirror"):
		return &danger{does: "is a force push. It overwrites the remote's history, and other people's commits with it",
			advice: "Push without forcing, unless the user wants the history rewritten."}
	case starts(":") || a.Has("-d", "--delete", "--prune"):
		return &danger{does: "deletes a branch or tag on the remote, where it may hold other people's commits",
			advice: "Go on only if the user wants it gone."}
	}
	return nil
}

func (s step) cleaning(g shell.Git) *danger {
	a := shell.Flags{Valued: "e", Long: "exclude"}.Parse(g.Args)
	if a.Has("-n", "--dry-run") || a.Has("-i", "--interactive") && !s.answered() {
		return nil
	}
	look := func() (cost, error) {
		var args []string
		for _, o := range a.Options {
			if o.Is("-d", "-x", "-X", "-f", "--force") {
				args = append(args, o.Name)
			} else if o.Is("-e", "--exclude") {
				args = append(args, "--exclude="+o.Value.Text)
			}
		}
		paths, known := pathspecs(a.Operands, g.Dir)
		if !known || !settled(g.Args) {
			return nil, errUnknownWords
		}
		out, err := s.git(g.Dir, "clean", slices.Concat(args, []string{"--"}, paths)...)
		if err != nil || out == "" {
			return nil, err
		}
		t, err := s.tree(g.Dir)
		var lost casualties
		for line := range strings.SplitSeq(out, "\n") {
			if name, ok := strings.CutPrefix(line, "Would remove "); ok && err == nil {
				if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
					name = plain
				}
				err = s.walk(t, path.Join(physical(g.Dir), name), everything, &lost)
			}
		}
		return lost.cost(), err
	}
	// Without -f, git refuses unless its settings say otherwise.
	return &danger{does: "deletes files that git does not track", advice: "Use git stash -u, or name the files that should go.",
		look: look, leaves: makesNoWork, ifSeen: !a.Has("-f", "--force", "-i", "--interactive") && len(g.Global) == 0}
}

// branching judges a command that deletes a branch, or moves one by force.
func (s step) branching(g shell.Git) *danger {
	a := shell.Flags{Valued: "BC", Long: "force-create"}.Parse(g.Args)
	if g.Sub == "branch" {
		a = shell.Flags{}.Parse(g.Args)
	}
	names, kept := a.Operands, []shell.Word{shell.Literal("HEAD")}
	switch name, resets := a.Value("-B", "-C", "--force-create"); {
	case g.Sub != "branch" && resets:
		if names = []shell.Word{name}; len(a.Operands) > 0 {
			kept = a.Operands[:1]
		}
	case g.Sub != "branch" || len(names) == 0 || a.Has("-r", "--remotes"):
		return nil
	case a.Has("-D") || a.Has("-d", "--delete") && a.Has("-f", "--force"):
		d := s.moving(g, names, nil)
		d.does, d.ifSeen = "deletes a branch even if it is not merged", false
		return d
	case a.Has("-M") && len(names) == 2:
		names, kept = names[1:], names[:1]
	case a.Has("-f", "--force") && !a.Has("-m", "--move", "-c", "--copy"):
		if len(names) > 1 {
			names, kept = names[:1], names[1:2]
		}
	default:
		return nil
	}
	return s.moving(g, names, kept)
}

const heads = "refs/heads/"

// fetching judges a fetch that overwrites local branches, as with +main:feat.
func (s step) fetching(g shell.Git, a shell.Args) *danger {
	var names []shell.Word
	for _, w := range a.Operands[min(1, len(a.Operands)):] {
		_, to, _ := strings.Cut(w.Text, ":")
		name := strings.TrimPrefix(to, heads)
		if name != "" && !strings.HasPrefix(name, "refs/") && (a.Has("-f", "--force") || w.Text[0] == '+') {
			names = append(names, w.From(len(w.Text)-len(name)))
		}
	}
	if len(names) == 0 || a.Has("--dry-run") {
		return nil
	}
	return s.moving(g, names, nil)
}

// moving is the danger of setting the named branches to other commits, such as kept.
func (s step) moving(g shell.Git, names, kept []shell.Word) *danger {
	d := &danger{does: "moves a branch off its commits", advice: "Merge or push the branch first, unless the user wants its commits gone.",
		leaves: keepsRefs, ifSeen: true}
	d.look = func() (cost, error) {
		if !settled(names) || !settled(kept) || slices.ContainsFunc(names, func(w shell.Word) bool { return w.Text == "-" || strings.Contains(w.Text, "@{") }) {
			return nil, errUnknownWords
		}
		var refs []string
		for _, name := range names {
			refs = append(refs, heads+name.Text)
		}
		return s.stranded(g.Dir, refs, texts(kept))
	}
	return d
}

// stranded lists the commits that only the refs lead to, and none of kept.
func (l *looker) stranded(dir string, refs, kept []string) (cost, error) {
	var tips, others []string
	for _, ref := range refs {
		if others = append(others, "--exclude="+strings.TrimPrefix(ref, heads)); strings.Contains(ref, "*") {
			ref = "--glob=" + ref
		}
		tips = append(tips, ref)
	}
	out, err := l.git(dir, "log", slices.Concat([]string{"--format=%h %<(50,trunc)%s", "--no-color", "--ignore-missing", fmt.Sprint("-", maxCounted)},
		tips, []string{"--not"}, others, []string{"--branches", "--tags", "--remotes", "--end-of-options"}, kept, []string{"--"})...)
	return cost{}.with("commit%s that no other branch or tag has", lines(out)), err
}

func (l *looker) stashes(dir string, operands []shell.Word) (cost, error) {
	if some, err := l.resolves(dir, "refs/stash"); !some {
		return nil, err
	}
	out, err := l.git(dir, "log", "--walk-reflogs", "--no-color", "--format=%gs", "refs/stash", "--")
	all := lines(out)
	if operands[0].Text == "drop" {
		n := 0
		if len(operands) > 1 {
			var unclear error
			if n, unclear = strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(operands[1].Text, "stash@{"), "}")); unclear != nil {
				return nil, errUnknownWords
			}
		}
		all = all[min(n, len(all)):min(n+1, len(all))]
	}
	return cost{}.with("stashed change%s", all), err
}

func (l *looker) worktree(dir string, target shell.Word) (cost, error) {
	top, _ := target.Path(dir)
	if target.Temporary && !target.Unset {
		return nil, nil
	}
	if top = physical(top); !target.Settled() || !ondisk.Taken(path.Join(top, ".git")) {
		return nil, fmt.Errorf("no worktree is at %s now", target.Text)
	}
	t, err := l.tree(top)
	if err != nil {
		return nil, err
	}
	var lost casualties
	err = l.walk(t, top, func(name string) bool { return name != path.Join(top, ".git") }, &lost)
	return lost.cost(), err
}

func settled(words []shell.Word) bool {
	return !slices.ContainsFunc(words, func(w shell.Word) bool { return !w.Settled() })
}

func lines(text string) (all []string) {
	for line := range strings.Lines(text) {
		all = append(all, strings.TrimSpace(line))
	}
	return all
}
