package workflow

import (
	"cmp"
	"os"
	"path"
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
	h := e.history(a)
	current := cmp.Or(a.Branch, e.from.Branch())
	if a.Merges && current == e.Branch && !h.onTrunk {
		return nil, false // it brings other work to the feature
	}
	revisions := a.Revisions
	if len(revisions) == 0 {
		revisions = []string{ship.Head, cmp.Or(e.Branch, ship.Head)}
	}
	for _, name := range revisions {
		if name == ship.Head {
			name = cmp.Or(current, ship.Head)
		}
		commit := e.from.Resolve(name)
		if commit == "" && a.Merges {
			continue
		} else if commit == "" { // the line creates it first
			commit = h.head
		}
		pending := a.Commits && !a.Merges && commit == h.head && e.from.Is(e.work)
		files := h.shipped(strings.TrimPrefix(name, "refs/heads/"), commit, pending)
		if h.err != nil {
			return e.toShip(), true
		}
		if len(files) > 0 {
			if list, ships = e.toShipCommit(name, commit, files, pending), true; len(list) > 0 {
				break
			}
		}
	}
	return list, ships
}

// toLeaveBranch says what holds back the code that would no longer count as the
// feature's once the state names another branch, as it does in next.
func (e *evidence) toLeaveBranch(next *evidence) holds {
	if !e.HasBegun() && !e.Unattended() && e.history(ship.Action{}).onTrunk {
		return nil // what is there so far is an errand
	}
	for _, name := range []string{ship.Head, cmp.Or(e.Branch, ship.Head)} {
		push := ship.Action{Revisions: []string{name}, Commits: true}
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
func (e *evidence) toShipCommit(name, commit string, files []string, pending bool) holds {
	head := e.work.Resolve(ship.Head)
	if commit != head {
		there := *e
		there.setTree(e.work.FingerprintAt(commit, e.PlanFile))
		list := there.toShip()
		if len(list) > 0 {
			move := "run `" + shell.Join("git", "-C", e.work.Root, "checkout", name) + "`"
			if p, ok := checkedOut(e.work.Siblings(), name); ok {
				move = "change to the folder " + p.Root
			}
			first := hold{name + " is not checked out here", "The checks run on the files that are checked out, so first " + move + "."}
			list = slices.Insert(list, 0, first)
		}
		return list
	}
	list := e.toShip()
	if pending || len(e.plan.Gates) == 0 {
		return list
	}
	edited, _ := e.work.Edited(head)
	if i := slices.IndexFunc(edited, func(file string) bool { return slices.Contains(files, file) }); i >= 0 {
		list = append(list, hold{edited[i] + " has uncommitted edits, so the commits are not the code that is checked", "Commit the edits."})
	}
	return list
}

// A history tells a feature's commits from the repository's others.
type history struct {
	*evidence
	merges  bool     // the action is a local merge
	head    string   // what is checked out where the action runs
	tip     string   // of the feature's branch
	onTrunk bool     // the feature has no branch of its own
	old     []string // git's arguments that leave out what came before, or is published
	err     error
}

func (e *evidence) history(a ship.Action) *history {
	trunks := e.from.Trunks()
	h := &history{evidence: e, merges: a.Merges, head: e.from.Resolve(ship.Head), tip: e.from.Resolve("refs/heads/" + e.Branch), old: []string{"--not"}}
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

// shipped returns the files that the feature changes in a commit's history and,
// if they are pending, in the uncommitted edits on top of it.
func (h *history) shipped(name, commit string, pending bool) []string {
	commits := h.commits(commit)
	var files []string
	own := commits
	if commit != h.tip && h.onTrunk {
		own = h.commits(h.tip)
	} else if commit != h.tip {
		own = h.commits(h.tip, "--first-parent") // not what was merged into it
	}
	ours := name == h.Branch || !h.onTrunk && commit == h.tip || h.isWorkedOn(name, commit, commits, own)
	for _, c := range commits {
		if ours || has(own, c) {
			files = append(files, h.changes(c.Files)...)
		}
	}
	if pending && ours {
		edited, err := h.from.Edited(h.head)
		h.err = cmp.Or(h.err, err)
		files = append(files, h.changes(slices.DeleteFunc(edited, h.isLitter))...)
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

// isWorkedOn reports whether the work has moved to a branch that the state does
// not name yet. Own are the commits of the branch that it does name.
func (h *history) isWorkedOn(name, commit string, commits, own []project.Commit) bool {
	current := commit == h.head && !h.visited
	switch {
	case strings.Contains(name, h.Slug):
		return true
	case h.from.Resolve("refs/remotes/"+name) != "":
		return false
	case !h.work.Is(h.Project) && commit == h.work.Resolve(ship.Head): // the session moved there
	case h.visited, slices.ContainsFunc(own, func(c project.Commit) bool { return len(h.changes(c.Files)) > 0 }):
		return false
	case !h.onTrunk: // its own branch has no code, so only one that grew from that can, or where nobody else works
		return current && h.Unattended() || h.HasBegun() && len(own) > 0 && has(commits, own[0])
	}
	return current && (h.HasBegun() || h.Unattended()) || slices.ContainsFunc(commits, func(c project.Commit) bool {
		return !c.At.Before(h.Started.Time) && (h.merges && h.HasBegun() || slices.ContainsFunc(c.Files, h.plan.Names))
	})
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
		isText := slices.Contains([]string{".md", ".rst"}, path.Ext(file))
		isPlan := file == h.PlanFile || isText && (strings.HasPrefix(file, project.PlansDir+"/") || strings.HasPrefix(file, "docs/brainstorms/"))
		// Until the work begins, an errand that the plan does not mention is not part of it.
		isErrand := !h.HasBegun() && !h.plan.Names(file) && (h.Ordered || isText || file == ".gitignore")
		return isPlan || isErrand || !project.IsCode(file)
	})
}
