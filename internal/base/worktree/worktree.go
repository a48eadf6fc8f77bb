// Package worktree finds git's checkouts and linked worktrees, without running git.
package worktree

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/ondisk"
)

// IsTop reports whether dir is the top of a checkout. Like git, it passes over the
// empty .git folder that a sandbox may leave behind.
func IsTop(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil && (!info.IsDir() || ondisk.Taken(filepath.Join(dir, ".git", "HEAD")))
}

// Upward yields dir and each folder above it, as far as the top of its checkout.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for d := dir; yield(d) && !IsTop(d) && d != filepath.Dir(d); {
			d = filepath.Dir(d)
		}
	}
}

// Top returns the top of the checkout that holds dir, or "" if none does.
func Top(dir string) string {
	for ; dir != "" && !IsTop(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// IsLinked reports whether "git worktree add" made the checkout at top.
func IsLinked(top string) bool { return sharedOfLinked(top) != "" }

// Main returns the folder of the main checkout if top is a linked worktree, and
// otherwise "". The worktrees of a bare repository have none.
func Main(top string) string {
	if shared := sharedOfLinked(top); filepath.Base(shared) == ".git" && ondisk.Taken(shared) {
		return filepath.Dir(shared)
	}
	return ""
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

// Linked returns the linked worktrees that the repository of the checkout at top lists.
func Linked(top string) []string {
	own := filepath.Join(top, ".git") // in a submodule, it points to the folder
	shared := cmp.Or(sharedOfLinked(top), pointer(own), own)
	var tops []string
	entries, _ := os.ReadDir(filepath.Join(shared, "worktrees")) // most have none
	for _, entry := range entries {
		if mark := pointer(filepath.Join(shared, "worktrees", entry.Name(), "gitdir")); filepath.Base(mark) == ".git" {
			tops = append(tops, filepath.Dir(mark))
		}
	}
	return tops
}

// IsListed reports whether the main checkout lists the linked worktree that holds
// dir. Any folder can claim to be one. dir has its links resolved.
func IsListed(dir string) bool {
	top := Top(dir)
	return Main(top) != "" && slices.ContainsFunc(Linked(top), func(listed string) bool { return filename.Real(listed) == top })
}

// sharedOfLinked returns git's folder for the whole repository if top is a linked worktree, or "".
func sharedOfLinked(top string) string {
	if list := filepath.Dir(pointer(filepath.Join(top, ".git"))); top != "" && filepath.Base(list) == "worktrees" {
		return filepath.Dir(list)
	}
	return ""
}

// pointer returns the path that one of git's one-line files holds, or "".
func pointer(file string) string {
	const maxSize = 8 << 10
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return ""
	}
	text, _ := os.ReadFile(file)
	path := strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
	if path == "" {
		return ""
	} else if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}
