package guard

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
	"github.com/ceconv/ceconv/internal/shell"
)

// A discard is a git command that overwrites or removes files in the working tree.
type discard struct {
	paths    []shell.Word // none means the whole tree
	source   *shell.Word  // the revision that they are set to; nil for the index
	orBranch bool         // paths[0] may be a revision instead
	resolves bool         // it picks a side of a conflict
	removes  bool         // it is git rm, which writes no file
	recurses bool         // into submodules
}

// readDiscard reports what a command would overwrite, if it is one that does.
// With --patch it is only if its questions are answered.
func readDiscard(g shell.Git, answered bool) (d discard, ok bool) {
	if !slices.Contains([]string{"reset", "checkout", "switch", "restore", "rm", "checkout-index", "read-tree"}, g.Sub) {
		return d, false
	}
	a := shell.Flags{Valued: "bBcCs", Long: "source orphan create force-create pathspec-from-file"}.Parse(g.Args)
	head, forced := shell.Literal("HEAD"), a.Has("-f", "--force", "--discard-changes")
	d = discard{paths: a.Operands, source: &head, resolves: a.Has("--ours", "--theirs", "-2", "-3", "-m", "--merge", "--conflict"), recurses: a.Has("--recurse-submodules")}
	if a.Has("--pathspec-from-file") {
		d.paths = append(d.paths, shell.Word{Gaps: true})
	}
	patch := a.Has("-p", "--patch")
	if patch && len(d.paths) == 0 {
		d.paths = []shell.Word{shell.Literal(":/")}
	}
	wholeTree := func(ok bool) (discard, bool) {
		if d.paths, d.resolves = nil, false; len(a.Operands) > 0 {
			d.source = &a.Operands[0]
		}
		return d, ok
	}
	switch dashes := slices.IndexFunc(g.Args, func(w shell.Word) bool { return w.Text == "--" }); {
	case patch && !answered, a.Has("-n", "--dry-run"):
		return d, false
	case g.Sub == "reset":
		return wholeTree(a.Has("--hard"))
	case g.Sub == "read-tree":
		return wholeTree(a.Has("-u") && a.Has("--reset"))
	case g.Sub == "switch":
		return wholeTree(forced)
	case g.Sub == "rm":
		d.removes = true
		return d, forced && !a.Has("--cached") && len(d.paths) > 0
	case g.Sub == "checkout-index":
		d.source = nil
		return d, forced && !a.Has("--prefix")
	case g.Sub == "restore":
		if source, given := a.Value("-s", "--source"); given {
			d.source = &source
		} else if !a.Has("-S", "--staged") {
			d.source = nil
		}
		return d, len(d.paths) > 0 && (!a.Has("-S", "--staged") || a.Has("-W", "--worktree"))
	case len(d.paths) == 0 || dashes == len(g.Args)-1 || a.Has("-b", "-B", "--orphan", "--detach", "-t", "--track"):
		return wholeTree(forced)
	case dashes >= 0 && len(a.Operands) > len(g.Args[dashes+1:]):
		d.source, d.paths = &a.Operands[0], d.paths[1:]
	case dashes >= 0 || strings.HasPrefix(d.paths[0].Text, "."): // no revision starts with a dot
		d.source = nil
	case (forced || patch) && len(d.paths) == 1 && !mayBePath(d.paths[0], g.Dir):
		return wholeTree(true)
	case len(d.paths) > 1 && !mayBePath(d.paths[0], g.Dir):
		d.source, d.paths = &a.Operands[0], d.paths[1:]
	case forced || len(d.paths) > 1: // a name that may be either, so suppose the worst of both
		d.paths = []shell.Word{shell.Literal(":/")}
		if !forced {
			d.paths = a.Operands
		}
	default:
		d.source, d.orBranch = nil, !patch
	}
	return d, true
}

// discardByHand reads the two ways to do what git restore does without it:
// "git show HEAD:file > file" and "git diff | git apply -R".
func (s step) discardByHand(g shell.Git) (d discard, ok bool) {
	a := shell.Flags{}.Parse(g.Args)
	switch {
	case (g.Sub == "show" || g.Sub == "cat-file") && len(a.Operands) > 0:
		_, name, _ := strings.Cut(a.Operands[len(a.Operands)-1].Text, ":")
		for _, r := range s.Redirects {
			if r.WritesFile() && name != "" && path.Clean(r.Target.Text) == path.Clean(name) {
				d.paths = append(d.paths, r.Target)
			}
		}
	case g.Sub == "apply" && !a.Has("--check", "--stat", "--cached") && len(a.Operands) == 0:
		return s.undoesDiff(a, g.Dir)
	}
	return d, len(d.paths) > 0
}

// judgePatch judges "git diff | patch -R".
func (s step) judgePatch() hook.Result {
	a := shell.Flags{Valued: "dp"}.Parse(s.Args())
	d, ok := s.undoesDiff(a, s.Dir)
	if !ok || a.Has("--dry-run", "-i", "--input", "-o", "--output", "-d", "--directory") {
		return hook.Result{}
	}
	g := shell.Git{Dir: s.Dir}
	return s.weigh(g, s.discarding(g, d))
}

// undoesDiff reports what a command with these arguments discards, if it applies
// in reverse what a git diff just before it prints.
func (s step) undoesDiff(a shell.Args, dir string) (d discard, ok bool) {
	fromFile := slices.ContainsFunc(s.Redirects, func(r shell.Redirect) bool { return r.Kind == shell.Read && !r.Target.Gaps })
	if s.at == 0 || s.Stdin != nil || fromFile {
		return d, false
	}
	last := s.commands[s.at-1]
	diff := shell.Flags{}.Parse(last.AsGit().Args)
	if last.Name() != "git" || last.AsGit().Sub != "diff" || a.Has("-R", "--reverse") == diff.Has("-R") {
		return d, false
	}
	d.paths = slices.DeleteFunc(diff.Operands, func(w shell.Word) bool { return !mayBePath(w, dir) })
	return d, true
}

// mayBePath reports whether an operand of git checkout may be a path, and not a
// branch. It spares an ordinary change of branch the cost of a look.
func mayBePath(w shell.Word, dir string) bool {
	name, known := w.Path(dir)
	if w.Gaps {
		return w.Found
	}
	if w.Glob || strings.ContainsAny(w.Text, "*?") || strings.HasSuffix(w.Text, "/") || strings.HasPrefix(w.Text, ":/") || known && ondisk.Taken(name) {
		return true
	}
	extension := strings.TrimPrefix(path.Ext(w.Text), ".")
	return extension != "" && extension != "x" && len(extension) < 7 && strings.Trim(extension, "abcdefghijklmnopqrstuvwxyz") == ""
}

func (s step) discarding(g shell.Git, d discard) *danger {
	does, advice := "discards uncommitted edits", "Commit them or use git stash first, unless the user wants them gone."
	if g.Sub == "reset" {
		does, advice = "is a hard reset", "Use git stash or git reset --keep, unless the user wants the work gone."
	}
	look := func() (cost, error) {
		if d.orBranch {
			if branch, err := s.resolves(g.Dir, d.paths[0].Text+"^{commit}"); branch || err != nil {
				return nil, err
			}
		}
		lost, err := s.overwritten(g.Dir, d)
		if err != nil || g.Sub != "reset" || d.source.Text == "HEAD" {
			return lost, err
		}
		branch, err := s.git(g.Dir, "rev-parse", "--symbolic-full-name", "HEAD")
		if err != nil {
			return lost, err
		}
		commits, err := s.stranded(g.Dir, []string{branch}, []string{d.source.Text})
		return append(lost, commits...), err
	}
	return &danger{does: does, advice: advice, look: look, leaves: makesNoWork, ifSeen: d.resolves}
}

// overwritten lists the uncommitted work that a discard would replace.
func (s step) overwritten(dir string, d discard) (cost, error) {
	t, err := s.tree(dir)
	if err != nil {
		return nil, err
	}
	paths, known := pathspecs(d.paths, dir)
	if !known || len(paths) == 0 || s.r.converted() && !slices.ContainsFunc(paths, func(name string) bool { return ondisk.Taken(path.Join(dir, name)) }) {
		paths = []string{":/"}
	}
	args := []string{"-z", "--full-name"}
	if d.source != nil && d.source.Text == "-" {
		d.source = new(shell.Literal("@{-1}"))
	}
	if d.source != nil {
		if !d.source.Settled() {
			return nil, errUnknownWords
		}
		args = append(args, "--with-tree="+d.source.Text)
	}
	out, err := s.git(dir, "ls-files", slices.Concat(args, []string{"--"}, paths)...)
	var lost casualties
	for _, name := range slices.Compact(safegit.Names(out)) {
		status := t.status[name]
		noticed, tracked := t.tracked[name]
		staged, unstaged := isStaged(status), !noticed || status != "" && status[1] != ' '
		info, missing := os.Lstat(path.Join(t.top, name))
		switch {
		case inConflict(status) && len(d.paths) > 0: // choosing a version, or none, resolves it
		case !tracked && missing == nil && !d.removes: // the revision has a file where an untracked one is
			err = errors.Join(err, s.walk(t, path.Join(t.top, name), everything, &lost))
		case missing == nil && info.IsDir() && (d.recurses || d.removes) && ondisk.Taken(path.Join(t.top, name, ".git")):
			err = errors.New("it reaches into the submodule " + name)
		case missing == nil && info.IsDir() && status != " D": // a submodule, whose files stay
		case !tracked:
		case unstaged && missing == nil, staged && d.source != nil:
			lost.edited = append(lost.edited, name)
		}
	}
	return lost.cost(), err
}

// pathspecs returns words as git gets them, if they can be told.
func pathspecs(words []shell.Word, dir string) ([]string, bool) {
	var all []string
	for _, w := range words {
		if !w.Settled() {
			return nil, false
		}
		if names, _ := expand(w, dir); w.Glob && len(names) > 0 {
			all = append(all, names...)
		} else {
			all = append(all, w.Text)
		}
	}
	return all, true
}
