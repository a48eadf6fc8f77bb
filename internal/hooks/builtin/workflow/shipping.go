package workflow

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/ship"
	"github.com/ceconv/ceconv/internal/shell"
)

// against reports whether an action would ship any of the feature's changes, and
// what then stands in its way. Where git cannot tell, it would.
func (e *evidence) against(a ship.Action) (list holds, ships bool) {
	if !e.from.Git {
		return e.toShip(), true
	}
	if a.Repo != "" && !e.from.MayBe(a.Repo) {
		return nil, false
	}
	h := e.history()
	line := a.Replay(h.repo())
	if a.Merges && line.Branch == e.Branch && !h.onTrunk {
		return nil, false // it brings other work to the feature
	}
	revisions := a.Revisions
	if len(revisions) == 0 {
		revisions = []string{ship.Head, cmp.Or(e.Branch, ship.Head)}
	}
	for _, revision := range revisions {
		for _, source := range line.Sources(revision) {
			s := shipment{source, e.from.Resolve(source.Rev)}
			if s.Merged = s.Merged || a.Merges; s.commit == "" && s.Merged {
				continue
			}
			s.commit = cmp.Or(s.commit, h.head) // the line may create it first, in a way that was not followed
			files, sent := h.shipped(s)
			if h.err != nil {
				return e.toShip(), true
			}
			if sent {
				if list, ships = e.toShipCommit(s, files), true; len(list) > 0 {
					return list, true
				}
			}
		}
	}
	return nil, ships
}

// A shipment is a commit that would be sent, and what the line does to it first.
type shipment struct {
	ship.Source
	commit string
}

func (h *history) repo() ship.Repo {
	return ship.Repo{
		Branch: h.current,
		Has:    h.from.HasRevision,
		Holds:  func(dir string) bool { return project.Find(filepath.FromSlash(dir)).Is(h.from) },
		IsCode: func(file string) bool {
			name, err := filepath.Rel(h.from.Root, filepath.FromSlash(file))
			return err == nil && filepath.IsLocal(name) && h.isCode(filepath.ToSlash(name)) && !h.from.LeavesOut(name)
		},
	}
}

func (e *evidence) isCode(file string) bool { return file != e.PlanFile && project.IsCode(file) }

// toLeaveBranch says what holds back the code that would no longer count as the
// feature's once the state names another branch, as it does in next.
func (e *evidence) toLeaveBranch(next *evidence) holds {
	if !e.HasBegun() && !e.Unattended() && e.history().onTrunk {
		return nil // what is there so far is an errand
	}
	for _, name := range []string{ship.Head, cmp.Or(e.Branch, ship.Head)} {
		push := ship.Action{Revisions: []string{name}, Vague: true}
		if _, stillGated := next.against(push); !stillGated {
			if list, _ := e.against(push); len(list) > 0 {
				return list
			}
		}
	}
	return nil
}

// toShipCommit holds the evidence against the code that would be sent, which
// need not be the code in the work tree.
func (e *evidence) toShipCommit(s shipment, files []string) holds {
	var first holds
	if command := cmp.Or(s.Edit, s.Rewrite); command != "" && len(e.plan.Gates) > 0 {
		first = holds{{"the line runs " + command + ", which may change the code before it is sent",
			"Run the commands that come first on their own, and then ship with a separate command."}}
	}
	if s.commit == e.work.Resolve(ship.Head) {
		return slices.Concat(first, e.toCommit(s, files), e.toShip())
	}
	there := *e
	there.setTree(e.work.FingerprintAt(s.commit, e.PlanFile))
	list := there.toShip()
	if len(list) == 0 {
		return append(first, e.toCommit(s, files)...)
	}
	move := "run `" + shell.Join("git", "-C", e.work.Root, "checkout", s.Rev) + "`"
	if p, ok := checkedOut(e.work.Siblings(), s.Rev); ok {
		move = "change to the folder " + p.Root
	}
	return slices.Concat(first, holds{{s.Rev + " is not checked out here", "The checks run on the files that are checked out, so first " + move + "."}}, list)
}

// toCommit says which edits the checks see, although they would stay behind.
// Files are those that the feature changes.
func (e *evidence) toCommit(s shipment, files []string) holds {
	if len(e.plan.Gates) == 0 {
		return nil
	}
	edits, err := e.work.Uncommitted()
	if err != nil {
		return holds{{"the uncommitted edits cannot be listed (" + err.Error() + ")", "Check that `git status` works in " + e.work.Root + "."}}
	}
	var left []string
	for _, edit := range edits {
		taken := e.from.Is(e.work) && s.Commits.Takes(filepath.ToSlash(e.from.Path(edit.File)), edit.Tracked, edit.Staged)
		if !taken && e.isCode(edit.File) && edit.File != ".gitignore" && (edit.Tracked || !e.isStray(edit.File, files)) {
			left = append(left, edit.File)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return holds{{"uncommitted edits would stay behind (" + some(left) + "), so the commits are not the code that is checked",
		"Commit the edits first, with a separate command. If a file is no part of the feature, have git ignore it or put it aside with " +
			"`git stash push --include-untracked -- FILE`; the checks must then pass without it."}}
}

// isStray reports an untracked file that the feature's files have no sign of needing:
// another repository, or a note or an older file that is not of their kind.
func (e *evidence) isStray(file string, files []string) bool {
	info, err := os.Lstat(e.work.Path(file))
	if err != nil || info.IsDir() {
		return true
	}
	isNote := project.IsDocument(file)
	alike := !strings.HasPrefix(file, ".") && slices.ContainsFunc(files, func(own string) bool {
		return path.Ext(own) == path.Ext(file) && (!isNote || path.Dir(own) == path.Dir(file) && path.Dir(file) != ".")
	})
	return !alike && !e.plan.Names(file) && (isNote || info.ModTime().Before(e.Started.Time))
}
