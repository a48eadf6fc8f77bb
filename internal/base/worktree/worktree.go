// Package worktree recognises git's linked worktrees, without running git.
package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
)

// Main returns the folder of the main checkout if dir is the top of a linked
// worktree, and otherwise "". The worktrees of a bare repository have none.
func Main(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, ".git")) // a folder in any other checkout
	own, ok := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: ")
	if dir == "" || !ok || filepath.Base(filepath.Dir(own)) != "worktrees" {
		return ""
	}
	if !filepath.IsAbs(own) {
		own = filepath.Join(dir, own)
	}
	main := filepath.Join(own, "..", "..", "..")
	if _, err := os.Lstat(filepath.Join(main, ".git")); err != nil {
		return ""
	}
	return main
}

// InMain returns the folder of the main checkout that corresponds to dir, or ""
// if dir is not in a linked worktree.
func InMain(dir string) string {
	top := Top(dir)
	if main := Main(top); main != "" {
		return filepath.Join(main, dir[len(top):])
	}
	return ""
}

// IsListed reports whether the main checkout lists the linked worktree that holds
// dir. Any folder can claim to be one. dir has its links resolved.
func IsListed(dir string) bool {
	top := Top(dir)
	list := filepath.Join(Main(top), ".git", "worktrees")
	entries, _ := os.ReadDir(list)
	return filepath.IsAbs(list) && slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		text, _ := os.ReadFile(filepath.Join(list, entry.Name(), "gitdir"))
		mark := strings.TrimSpace(string(text))
		if !filepath.IsAbs(mark) {
			mark = filepath.Join(list, entry.Name(), mark)
		}
		return filename.Real(filepath.Dir(mark)) == top
	})
}

// Top returns the top of the checkout that holds dir, or "" if none does.
func Top(dir string) string {
	for top := dir; top != "" && top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	return ""
}
