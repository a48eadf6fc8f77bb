// Package project is the folder that a workflow runs in: where its root is,
// what git says of it, and how its files are replaced safely.
//
// Everything here works in a sandbox where only the project's own files can
// be written, and runs no program that the repository or its git config names.
package project

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/worktree"
)

// A Project is a root folder.
type Project struct {
	Root string // absolute
	Git  bool   // Root is the top of a git work tree
}

// OwnDir holds what outlives a feature. It keeps itself out of git.
const OwnDir = ".ceconv"

// PlansDir is where plans are kept.
const PlansDir = "docs/plans"

// Where brainstorms and lesson pages are kept.
const brainstormsDir, solutionsDir = "docs/brainstorms", "docs/solutions"

const localSuffix = ".local.md"

// Find returns the project that holds dir: the nearest git work tree, else
// the nearest folder with signs of a workflow, else dir itself.
func Find(dir string) Project {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if top := worktree.Top(dir); top != "" {
		return Project{Root: top, Git: true}
	}
	home, _ := os.UserHomeDir()
	for d := range worktree.Upward(dir) {
		if d != dir && (d == home || isShared(d)) {
			break
		}
		if p := (Project{Root: d}); p.Has(PlansDir) || p.Has(OwnDir) || len(p.Slugs()) > 0 {
			return p
		}
	}
	return Project{Root: dir}
}

// isShared reports a folder such as /tmp, whose files may be anyone's.
func isShared(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || info.Mode()&fs.ModeSticky != 0
}

// Path returns the absolute path of a name from the root.
func (p Project) Path(name string) string { return filepath.Join(p.Root, filepath.FromSlash(name)) }

// Has reports whether a name from the root exists.
func (p Project) Has(name string) bool {
	_, err := os.Lstat(p.Path(name))
	return err == nil
}

// Rel returns an existing file's name from the root, with slashes and with
// links followed. It reports false for a file outside the project.
func (p Project) Rel(path string) (string, bool) {
	root, rootErr := filepath.EvalSymlinks(p.Root)
	path, err := filepath.EvalSymlinks(path)
	if rootErr != nil || err != nil {
		return "", false
	}
	name, err := filepath.Rel(root, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// Folders yields the folder with that name and each one above it, as names
// from the root, which comes last as ".".
func Folders(name string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for d := name; yield(d) && d != path.Dir(d); {
			d = path.Dir(d)
		}
	}
}

// StateFile returns the name of a feature's state file.
func StateFile(slug string) string { return "." + slug + localSuffix }

// Slugs returns, sorted, the slug of each file in the root that is named like
// a state file. It opens none of them.
func (p Project) Slugs() []string {
	dir, err := os.Open(p.Root)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	var slugs []string
	for _, name := range names {
		if slug, ok := slugOf(name); ok && name != scratchFile {
			slugs = append(slugs, slug)
		}
	}
	slices.Sort(slugs)
	return slugs
}

func slugOf(name string) (string, bool) {
	rest, dotted := strings.CutPrefix(name, ".")
	slug, local := strings.CutSuffix(rest, localSuffix)
	return slug, dotted && local && slug != "" && !strings.Contains(slug, "/")
}
