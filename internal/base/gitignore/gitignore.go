// Package gitignore tells which paths git would ignore. Starting git to ask
// would cost as much as a small conversion.
package gitignore

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/usergit"
	"github.com/ceconv/ceconv/internal/base/worktree"
)

// File is the name of a file of rules.
const File = ".gitignore"

// A Tree is the folders below one top. Its paths have slashes and start there.
type Tree struct {
	read    func(dir string) string
	folders map[string]folder
}

type folder struct {
	rules   []rule // its own, after those from above
	ignored bool
}

// New returns a tree whose folders have the rules that read gives. The top is ".".
func New(read func(dir string) string) *Tree { return &Tree{read, map[string]folder{}} }

// Above returns the rules on disk that apply in dir, with dir's path from the top
// of its repository. Outside a repository, dir is the top. The rules are by folder,
// and include dir's own.
func Above(dir string) (rules map[string]string, from string) {
	top := cmp.Or(worktree.Top(dir), dir)
	rules, from = map[string]string{}, path.Clean("./"+filepath.ToSlash(dir[len(top):]))
	for name := from; ; name = path.Dir(name) {
		if file := filepath.Join(top, name, File); isRegular(file) {
			text, _ := os.ReadFile(file) // git passes over one that it cannot read, too
			rules[name] = string(text)
		}
		if name == "." {
			return rules, from
		}
	}
}

func isRegular(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode().IsRegular()
}

// Ask returns a test for the paths that git itself ignores in dir.
// Unlike a [Tree], it knows the user's global rules and info/exclude,
// and that a tracked file is never ignored. Git is run once, when first needed.
func Ask(ctx context.Context, e env.Env, dir string) func(name string) bool {
	ignored := sync.OnceValue(func() map[string]bool {
		if worktree.Top(filename.Real(dir)) == "" {
			return nil
		}
		names := map[string]bool{}
		for name := range strings.SplitSeq(usergit.Output(ctx, e, dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"), "\x00") {
			names[strings.TrimSuffix(name, "/")] = true
		}
		return names
	})
	return func(name string) bool {
		for ; name != "." && name != "/"; name = path.Dir(name) {
			if ignored()[name] {
				return true
			}
		}
		return false
	}
}

// Ignores reports whether git ignores a file or a folder, or any folder above it.
func (t *Tree) Ignores(name string, isDir bool) bool {
	if isDir {
		return t.folder(name).ignored
	}
	return t.folder(parent(name)).ignored || t.Rule(name, false) != ""
}

// Rule returns the line that ignores this very path, or "". It takes no account
// of whether a folder above is ignored.
func (t *Tree) Rule(name string, isDir bool) string {
	rules, base := t.folder(parent(name)).rules, path.Base(name)
	for i := len(rules) - 1; i >= 0; i-- {
		if r := &rules[i]; r.matches(name, base, isDir) {
			if r.line[0] == '!' {
				break
			}
			return r.line
		}
	}
	return ""
}

func parent(name string) string {
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		return name[:i]
	}
	return "."
}

func (t *Tree) folder(dir string) folder {
	f, ok := t.folders[dir]
	if ok {
		return f
	}
	if dir != "." {
		f = t.folder(parent(dir))
		f.ignored = f.ignored || t.Rule(dir, true) != ""
	}
	if text := t.read(dir); text != "" {
		f.rules = slices.Concat(f.rules, parse(dir, text))
	}
	t.folders[dir] = f
	return f
}

// A rule is one line. Most paths are turned down by its literal start and end.
type rule struct {
	line, pattern     string
	start, end        string
	skip              int // the length of its folder's path, with the slash
	anchored, dirOnly bool
}

func parse(dir, text string) []rule {
	var rules []rule
	for line := range strings.Lines(string(bom.Trim([]byte(text)))) {
		whole := strings.TrimRight(line, "\r\n")
		if line = strings.TrimRight(whole, " "); strings.HasSuffix(line, `\`) && line != whole {
			line += " "
		}
		if line == "" || line[0] == '#' {
			continue
		}
		r := rule{line: line}
		r.pattern, r.dirOnly = strings.CutSuffix(strings.TrimPrefix(line, "!"), "/")
		r.anchored, r.pattern = strings.Contains(r.pattern, "/"), strings.TrimPrefix(r.pattern, "/")
		if dir != "." {
			r.skip = len(dir) + 1
		}
		r.pattern = strings.ReplaceAll(strings.ReplaceAll(r.pattern, "{", `\{`), "}", `\}`) // git has no alternatives
		if strings.HasSuffix(r.pattern, "/**") {
			r.pattern += "/*" // what is in the folder, and not the folder
		}
		r.start = r.pattern[:strings.IndexAny(r.pattern+"*", `*?[\`)]
		r.end = strings.TrimPrefix(r.pattern[strings.LastIndexAny(r.pattern, `*?]\`)+1:], "/")
		rules = append(rules, r)
	}
	return rules
}

func (r *rule) matches(name, base string, isDir bool) bool {
	if r.anchored {
		base = name[r.skip:]
	}
	return (isDir || !r.dirOnly) && strings.HasPrefix(base, r.start) && strings.HasSuffix(base, r.end) &&
		doublestar.MatchUnvalidated(r.pattern, base)
}

// Pattern returns the rule for one path, from the folder of the rule's file.
func Pattern(name string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?").Replace(name)
}
