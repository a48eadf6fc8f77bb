package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
)

// IsLinked reports whether p is a work tree that "git worktree add" made.
func (p Project) IsLinked() bool {
	own, shared := p.gitDirs()
	return own != shared
}

// Siblings returns the other work trees of p's repository. It starts no process.
func (p Project) Siblings() []Project {
	if !p.Git {
		return nil
	}
	_, shared := p.gitDirs()
	marks := []string{shared} // each work tree's ".git"
	entries, _ := os.ReadDir(filepath.Join(shared, "worktrees"))
	if len(entries) == 0 {
		return nil
	}
	for _, entry := range entries {
		marks = append(marks, pointer(filepath.Join(shared, "worktrees", entry.Name(), "gitdir")))
	}
	var others []Project
	for _, mark := range marks {
		if other := (Project{Root: filepath.Dir(mark), Git: true}); filepath.Base(mark) == ".git" && isWorkTree(other.Root) && !other.Is(p) {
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
	return p.Root == other.Root || filename.Real(p.Root) == filename.Real(other.Root)
}

// gitDirs returns git's folder for this work tree, and the one that all share.
func (p Project) gitDirs() (own, shared string) {
	own = p.Path(".git")
	target := pointer(own)
	if target == "" {
		return own, own
	}
	if shared = pointer(filepath.Join(target, "commondir")); shared == "" {
		return target, target // a submodule
	}
	return target, shared
}

// pointer returns the path that one of git's one-line files holds, or "".
func pointer(file string) string {
	content, err := Project{Root: filepath.Dir(file)}.Read(filepath.Base(file))
	path := strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:"))
	if err != nil || path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return filepath.Clean(path)
}
