package workflow

import (
	"cmp"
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
	if a.Repo != "" && !e.from.HasRemote(a.Repo) {
		return nil, false
	}
	h := e.history()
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

// toShipCommit holds the evidence against the code that would be sent, which
// need not be the code in the work tree.
func (e *evidence) toShipCommit(name, commit string, files []string, pending bool) holds {
	head := e.work.Resolve(ship.Head)
	if commit != head {
		there := *e
		there.setTree(e.work.FingerprintAt(commit, e.PlanFile))
		list := there.toShip()
		if len(list) > 0 {
			first := hold{name + " is not checked out", "The checks run on the files that are checked out, so first run `" +
				shell.Join("git", "-C", e.work.Root, "checkout", name) + "`, and ship from there."}
			list = slices.Insert(list, 0, first)
		}
		return list
	}
	list := e.toShip()
	if pending || len(e.plan.Gates) == 0 && !e.Mode.Autonomous() {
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
	head    string   // what is checked out where the action runs
	tip     string   // of the feature's branch
	onTrunk bool     // the feature has no branch of its own
	old     []string // git's arguments that leave out what came before, or is published
	err     error
}

func (e *evidence) history() *history {
	trunks := e.from.Trunks()
	h := &history{evidence: e, head: e.from.Resolve(ship.Head), tip: e.from.Resolve("refs/heads/" + e.Branch), old: []string{"--not"}}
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
		shared := slices.ContainsFunc(own, func(o project.Commit) bool { return o.ID == c.ID })
		files = append(files, h.changes(c.Files, ours || shared)...)
	}
	if pending {
		edited, err := h.from.Edited(h.head)
		h.err = cmp.Or(h.err, err)
		// What a host or ceconv left lying about before the work began is not its code.
		edited = slices.DeleteFunc(edited, func(file string) bool { return !h.HasBegun() && strings.HasPrefix(file, ".") && !h.plan.Names(file) })
		files = append(files, h.changes(edited, ours)...)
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

// isWorkedOn reports whether the work has moved to a branch that the state does
// not name yet.
func (h *history) isWorkedOn(name, commit string, commits, own []project.Commit) bool {
	if strings.Contains(name, h.Slug) {
		return true
	}
	moved := !h.work.Is(h.Project) && commit == h.work.Resolve(ship.Head)
	if h.visited || !moved && (!h.onTrunk || slices.ContainsFunc(own, func(c project.Commit) bool { return len(h.changes(c.Files, true)) > 0 })) {
		return false
	}
	if !h.HasBegun() {
		return commit == h.head && h.Mode.Autonomous()
	}
	return commit == h.head || len(commits) > 0 && commits[0].At.After(h.Started.Time)
}

// changes returns those of a change's files that are the feature's code.
func (h *history) changes(files []string, onItsBranch bool) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		if !project.IsCode(file) || file == h.PlanFile || file == ".gitignore" && !h.HasBegun() {
			return true
		}
		isText := slices.Contains([]string{".md", ".rst"}, path.Ext(file))
		switch {
		case isText && (strings.HasPrefix(file, project.PlansDir+"/") || strings.HasPrefix(file, "docs/brainstorms/")):
			return true
		case h.HasBegun():
			return !onItsBranch
		case h.plan.Names(file):
			return !onItsBranch && (!h.onTrunk || h.visited)
		}
		// Until the work begins, an errand that the plan does not mention is not part of it.
		return !onItsBranch || h.Ordered || isText
	})
}
