package guard

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/shell"
)

// elements splits a clean absolute path. The root has none.
func elements(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}

// within returns name as a path from dir, if it is dir or lies in it.
func within(dir, name string) (string, bool) {
	if name == dir {
		return ".", dir != ""
	}
	rel, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
	return rel, ok && dir != ""
}

// physical resolves the symbolic links in as much of name as exists.
func physical(name string) string {
	for rest, dir := "", name; dir != path.Dir(dir); dir, rest = path.Dir(dir), path.Join(path.Base(dir), rest) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return path.Join(filepath.ToSlash(resolved), rest)
		}
	}
	return name
}

// physicalParent is physical for a program that acts on a link, not on its target.
func physicalParent(name string) string { return path.Join(physical(path.Dir(name)), path.Base(name)) }

// matches is doublestar.Match, where a malformed pattern matches nothing.
func matches(pattern, name string) bool {
	ok, _ := doublestar.Match(pattern, name)
	return ok
}

// matchesAny reads patterns from the config. As in .gitignore, one without a
// slash matches at any depth, and a folder stands for all that is in it.
func matchesAny(patterns []string, rel string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if pattern = strings.TrimSuffix(pattern, "/"); !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		return matches(path.Join(strings.TrimPrefix(pattern, "/"), "**"), strings.TrimPrefix(rel, "/"))
	})
}

// expand returns the paths that a word names from dir, wildcards resolved as a
// shell would. It reports false if they cannot be told.
func expand(w shell.Word, dir string) ([]string, bool) {
	name, ok := w.Path(dir)
	if !ok || !w.Glob {
		return []string{name}, ok
	}
	pattern, _ := w.PathPattern(dir)
	names, err := filepath.Glob(strings.ReplaceAll(pattern, "[!", "[^"))
	var visible []string
	for _, name := range names {
		if name = filepath.ToSlash(name); strings.HasPrefix(path.Base(pattern), ".") || !strings.HasPrefix(path.Base(name), ".") {
			visible = append(visible, name)
		}
	}
	if len(visible) == 0 && ondisk.Taken(name) { // the shell passes on what matches nothing, as with app/[id]
		visible = []string{name}
	}
	return visible, err == nil && !strings.Contains(pattern, "[:") // Glob has no [[:classes:]]
}

// display returns a path as the user knows it: from the project, if it is in it.
func (r *request) display(name string) string {
	if rel, ok := within(r.project, name); ok {
		return rel
	}
	return name
}
