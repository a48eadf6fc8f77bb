// Package worktree recognises git's linked worktrees, without running git.
package worktree

import (
	"os"
	"path/filepath"
	"strings"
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

// Top returns the top of the checkout that holds dir, or "" if none does.
func Top(dir string) string {
	for top := dir; top != "" && top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	return ""
}
