package guard

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
	"github.com/ceconv/ceconv/internal/shell"
)

// abandoned lists the edits that giving up a rebase, a merge or their like would
// lose. What git merged by itself does not count, nor does a file that had a conflict.
func (l *looker) abandoned(g shell.Git) (cost, error) {
	if going, err := l.underWay(g); !going {
		return nil, err
	}
	t, err := l.tree(g.Dir)
	if err != nil {
		return nil, err
	}
	resolved, err := l.git(t.top, "ls-files", "-z", "--resolve-undo")
	conflicts := map[string]bool{}
	for _, entry := range safegit.Names(resolved) {
		_, name, _ := strings.Cut(entry, "\t")
		conflicts[name] = true
	}
	for name, status := range t.status {
		if inConflict(status) {
			conflicts[name] = true
		}
	}
	// AUTO_MERGE is what git staged by itself. Where there is none, what is staged
	// is taken for git's own, unless nothing shows that a merge took place.
	out, missing := l.git(t.top, "diff-index", "--cached", "-z", "--name-only", "AUTO_MERGE", "--")
	byHand, noMerge := safegit.Names(out), missing != nil && g.Sub == "reset" && len(conflicts) == 0
	var lost casualties
	for _, name := range slices.Sorted(maps.Keys(t.status)) {
		status := t.status[name]
		staged := isStaged(status) && (noMerge || slices.Contains(byHand, name))
		unstaged := g.Sub == "rebase" && strings.ContainsAny(status[1:], "MAT") // the others keep these
		if (staged || unstaged) && !conflicts[name] && !isDir(path.Join(t.top, name)) {
			lost.edited = append(lost.edited, name)
		}
	}
	return lost.cost(), errors.Join(err, l.ctx.Err())
}

// underWay reports whether there is anything to give up. If not, git changes nothing.
func (l *looker) underWay(g shell.Git) (bool, error) {
	switch g.Sub {
	case "reset":
		return true, nil
	case "rebase":
		dir, err := l.git(g.Dir, "rev-parse", "--absolute-git-dir")
		return err == nil && (ondisk.Taken(path.Join(dir, "rebase-merge")) || ondisk.Taken(path.Join(dir, "rebase-apply"))), err
	}
	return l.resolves(g.Dir, strings.ToUpper(strings.ReplaceAll(g.Sub, "-", "_"))+"_HEAD")
}
