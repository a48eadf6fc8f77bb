package perm

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// matchesPath reads the pattern as a line of .gitignore, where "//" starts at
// the root, "~/" at home, "/" at the rule's base and anything else at the
// working folder.
func (r Rule) matchesPath(c Call) bool {
	dir := cmp.Or(c.Dir, c.Project, "/")
	file := c.text("file_path", "notebook_path", "path")
	if !filepath.IsAbs(file) && !path.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	base, pattern := dir, strings.TrimSuffix(r.Pattern, "/")
	switch {
	case strings.HasPrefix(pattern, "//"):
		base = filepath.VolumeName(file) + "/"
	case strings.HasPrefix(pattern, "~/"):
		base, pattern = c.Home, pattern[1:]
	case strings.HasPrefix(pattern, "/"):
		base = cmp.Or(r.Base, c.Project, dir)
	case !strings.Contains(pattern, "/"):
		pattern = "**/" + pattern
	}
	inside, err := filepath.Rel(base, file)
	if err != nil || !filepath.IsLocal(inside) {
		return false
	}
	// A pattern that names a folder covers what is in it.
	ok, _ := doublestar.Match(path.Join(strings.TrimSuffix(strings.TrimLeft(pattern, "/"), "/**"), "**"), filepath.ToSlash(inside))
	return ok
}
