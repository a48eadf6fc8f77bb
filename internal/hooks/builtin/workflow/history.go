package workflow

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/ship"
)

// A history tells a feature's commits from the repository's others.
type history struct {
	*evidence
	head    string   // what is checked out where the action runs
	current string   // its branch
	tip     string   // of the feature's branch
	onTrunk bool     // the feature has no branch of its own
	old     []string // git's arguments that leave out what came before, or is published
	err     error
}

func (e *evidence) history() *history {
	trunks := e.from.Trunks()
	h := &history{evidence: e, head: e.from.Resolve(ship.Head), current: e.from.Branch(), tip: e.from.Resolve("refs/heads/" + e.Branch), old: []string{"--not"}}
	h.onTrunk = h.tip == "" || project.IsTrunk(trunks, e.Branch)
	for _, ref := range trunks {
		if strings.HasPrefix(ref, "refs/remotes/") {
			h.old = append(h.old, ref)
		}
	}
	if base := e.base(); base != "" {
		h.old = append(h.old, base)
	}
	return h
}

// shipped reports whether a shipment has changes of the feature, and returns the
// files that are known to be among them.
func (h *history) shipped(s shipment) (files []string, ships bool) {
	commits := h.commits(s.commit)
	own := commits
	if s.commit != h.tip && h.onTrunk {
		own = h.commits(h.tip)
	} else if s.commit != h.tip {
		own = h.commits(h.tip, "--first-parent") // not what was merged into it
	}
	if pending := h.pending(s); len(pending) > 0 {
		commits = append([]project.Commit{{At: time.Now(), Files: pending}}, commits...)
	}
	ours := s.Name == h.Branch || !h.onTrunk && s.commit == h.tip && (s.Name == s.Rev || len(own) > 0) || h.isWorkedOn(s, commits, own)
	// Uncommitted edits go along when the line leaves the feature's branch.
	carried := h.current == h.Branch && (!h.onTrunk || h.HasBegun())
	for _, c := range commits {
		if ours || c.ID == "" && carried || has(own, c) || h.copies(own, c) {
			files = append(files, h.changes(c.Files)...)
		}
	}
	if len(files) > 0 && h.onErrand() && h.isTouchUp(s, commits, files) {
		return nil, false
	}
	return files, len(files) > 0 || ours && s.Edit != "" && (h.HasBegun() || h.Unattended())
}

// pending returns the uncommitted files that the line may commit.
func (h *history) pending(s shipment) []string {
	if s.Commits.IsEmpty() || !h.from.Is(h.work) {
		return nil
	}
	edits, err := h.from.Uncommitted()
	h.err = cmp.Or(h.err, err)
	var files []string
	for _, edit := range edits {
		if !h.isLitter(edit.File) && s.Commits.MayTake(filepath.ToSlash(h.from.Path(edit.File)), edit.Tracked, edit.Indexed) {
			files = append(files, edit.File)
		}
	}
	return files
}

func (h *history) commits(tip string, flags ...string) []project.Commit {
	if tip == "" {
		return nil
	}
	commits, err := h.from.Log(slices.Concat(flags, []string{tip}, h.old)...)
	h.err = cmp.Or(h.err, err)
	return commits
}

func has(commits []project.Commit, c project.Commit) bool {
	return slices.ContainsFunc(commits, func(other project.Commit) bool { return other.ID == c.ID })
}

// copies reports whether c leaves a file as an earlier one of the feature's own
// commits did, which a squash, a rebase and a cherry-pick do.
func (h *history) copies(own []project.Commit, c project.Commit) bool {
	for _, original := range own {
		for i, blob := range c.Blobs {
			if j := slices.Index(original.Files, c.Files[i]); j >= 0 && original.Blobs[j] == blob && !c.At.Before(original.At) && h.isCode(c.Files[i]) {
				return true
			}
		}
	}
	return false
}

// isWorkedOn reports whether the work has moved to a branch that the state does
// not name yet. Own are the commits of the branch that it does name.
func (h *history) isWorkedOn(s shipment, commits, own []project.Commit) bool {
	current := s.commit == h.head && !h.visited
	moved := !h.work.Is(h.Project) && s.commit == h.work.Resolve(ship.Head) // the session moved there
	switch {
	case strings.Contains(s.Name, h.Slug):
		return true
	case h.from.Resolve("refs/remotes/"+s.Name) != "":
		return false
	case moved:
	case h.visited, slices.ContainsFunc(own, func(c project.Commit) bool { return len(h.changes(c.Files)) > 0 }):
		return false
	case !h.onTrunk: // its own branch has no code, so only one that grew from that can, or where nobody else works
		return current && h.Unattended() || h.HasBegun() && len(own) > 0 && has(commits, own[0])
	}
	underWay := h.HasBegun() || h.Unattended()
	var named []string
	for _, c := range commits {
		if c.At.Before(h.Started.Time) {
			continue
		} else if s.Merged && h.HasBegun() {
			return true
		}
		named = append(named, slices.DeleteFunc(h.changes(c.Files), func(file string) bool { return !h.plan.Names(file) })...)
	}
	if underWay || len(named) == 0 {
		return underWay && (current || len(named) > 0)
	}
	subject := ship.SubjectOfBranch(s.Name, h.Slug)
	return subject == ship.Feature || subject != ship.Errand && !h.isTouchUp(s, commits, named)
}

func (h *history) onErrand() bool { return h.Ordered && !h.HasBegun() && !h.Mode.Autonomous() }

// isTouchUp reports whether commits change too little of some files to be the planned work.
func (h *history) isTouchUp(s shipment, commits []project.Commit, files []string) bool {
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	base := s.commit
	if oldest := commits[len(commits)-1].ID; oldest != "" {
		base = oldest + "^"
	}
	if commits[0].ID == "" { // it is not made yet
		return h.from.IsTouchUp(files, base)
	}
	return h.from.IsTouchUp(files, base, s.commit)
}

// isLitter reports an uncommitted file that was lying about before the work
// began, or that is a tool's own, as what ceconv installs is.
func (h *history) isLitter(file string) bool {
	info, err := os.Lstat(h.from.Path(file))
	return !h.HasBegun() && !h.plan.Names(file) && (strings.HasPrefix(file, ".") || err == nil && info.ModTime().Before(h.Started.Time))
}

// changes returns those of the files changed on the feature's branch that are its code.
func (h *history) changes(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		// Until the work begins, an errand that the plan does not mention is not part of it.
		isErrand := !h.HasBegun() && !h.plan.Names(file) && (h.onErrand() || project.IsDocument(file) || file == ".gitignore")
		return isErrand || !h.isCode(file)
	})
}
