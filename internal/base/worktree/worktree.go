// Package worktree recognises git's linked worktrees, without running git.
package worktree

import (
	"os"
	"path/filepath"
	"strings"
)

// Main returns the folder of the main checkout if dir is the top of a linked
// worktree, and otherwise "". A bare repository counts as its parent folder.
func Main(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, ".git")) // a folder in any other checkout
	own, ok := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: ")
	if !ok || filepath.Base(filepath.Dir(own)) != "worktrees" {
		return ""
	}
	if !filepath.IsAbs(own) {
		own = filepath.Join(dir, own)
	}
	return filepath.Join(own, "..", "..", "..")
}
