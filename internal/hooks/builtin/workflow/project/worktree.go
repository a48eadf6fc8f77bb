package project

import (
	"slices"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/worktree"
)

// IsLinked reports whether p is a work tree that "git worktree add" made.
func (p Project) IsLinked() bool { return worktree.IsLinked(p.Root) }

// Siblings returns the other work trees of p's repository. It starts no process.
func (p Project) Siblings() []Project {
	var others []Project
	for _, top := range append([]string{worktree.Main(p.Root)}, worktree.Linked(p.Root)...) {
		if other := (Project{Root: top, Git: true}); top != "" && worktree.IsTop(top) && !other.Is(p) {
			others = append(others, other)
		}
	}
	return others
}

// IsMergedInto reports whether another work tree has all of p's work, and more.
func (p Project) IsMergedInto(other Project) bool {
	own, theirs := p.Resolve("HEAD"), other.Resolve("HEAD")
	if _, err := p.git("merge-base", "--is-ancestor", own, theirs); err != nil || own == theirs {
		return false
	}
	edited, err := p.Edited(own)
	return err == nil && !slices.ContainsFunc(edited, IsCode)
}

// Is reports whether both are the same folder, by whatever path.
func (p Project) Is(other Project) bool {
	return filename.Same(p.Root, other.Root)
}
