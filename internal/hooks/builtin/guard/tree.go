package guard

import (
	"cmp"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
)

// A tree is what git knows of the files in a repository. Names start at its top.
type tree struct {
	top     string
	status  map[string]string // git's two letters, for all but the files that are as committed
	tracked map[string]bool   // true if git would notice an edit
	sources map[string]bool   // the folders with a tracked file that is not hidden
}

// tree reads the repository around dir.
func (l *looker) tree(dir string) (*tree, error) {
	l.context()
	top := repositoryOf(physical(dir))
	if t, ok := l.trees[top]; ok {
		return t, nil
	}
	var status, files string
	err := parallel.NewPool().Each(2, func(i int) (err error) {
		if i == 0 {
			status, err = l.git(top, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
		} else {
			files, err = l.git(top, "ls-files", "-z", "-v")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	t := &tree{top, map[string]string{}, map[string]bool{}, map[string]bool{}}
	for _, entry := range safegit.Names(status) {
		t.status[strings.TrimSuffix(entry[3:], "/")] = entry[:2]
	}
	for _, entry := range safegit.Names(files) {
		t.tracked[entry[2:]] = entry[0] == 'H' || entry[0] == 'M' // not assume-unchanged or skip-worktree
		if folder, base := path.Split(entry[2:]); !strings.HasPrefix(base, ".") {
			t.sources[strings.TrimSuffix(folder, "/")] = true
		}
	}
	l.trees[top] = t
	return t, nil
}

func inConflict(status string) bool {
	return strings.Contains(status, "U") || status == "AA" || status == "DD"
}

func isStaged(status string) bool { return status != "" && strings.ContainsAny(status[:1], "MAT") }

// ignoredAs returns name, or the folder around it, that git ignores; or else "".
func (t *tree) ignoredAs(name string) string {
	for ; name != "."; name = path.Dir(name) {
		if t.status[name] == "!!" {
			return name
		}
	}
	return ""
}

func (t *tree) ignores(name string) bool { return t.ignoredAs(name) != "" }

// remade reports whether a tool would make name again. That git ignores it is
// not enough: people ignore their data, their notes and their keys too.
func (t *tree) remade(name string) bool {
	if _, tracked := t.tracked[name]; !tracked && slices.ContainsFunc(elements(name), func(part string) bool { return isOneOf(part, toolCaches+" "+litter) }) {
		return true
	}
	ignored := t.ignoredAs(name)
	if ignored == "" {
		return false
	}
	parent := path.Dir(ignored)
	return ignored == name && isOneOf(path.Base(name), buildFiles) && !isDir(path.Join(t.top, name)) ||
		isOneOf(path.Base(ignored), buildFolders+" "+buildFoldersIfIgnored) && isDir(path.Join(t.top, ignored)) ||
		isOneOf(path.Base(parent), buildFolders) && !t.sources[parent] || // as with "dist/*"
		isMarkedCache(path.Join(t.top, ignored))
}

// hasSpaces reports whether a name in the tree would be split by xargs.
func (t *tree) hasSpaces() bool {
	for _, names := range []iter.Seq[string]{maps.Keys(t.status), maps.Keys(t.tracked)} {
		for name := range names {
			if strings.ContainsAny(name, " \t\n") {
				return true
			}
		}
	}
	return false
}

// isMarkedCache knows a cache or a virtual environment of any name.
func isMarkedCache(dir string) bool {
	return ondisk.Taken(path.Join(dir, "CACHEDIR.TAG")) || ondisk.Taken(path.Join(dir, "pyvenv.cfg"))
}

// casualties are the files of which git has no copy.
type casualties struct{ edited, untracked, ignored, history []string }

func (c *casualties) cost() cost {
	return cost{}.with("file%s with uncommitted edits", c.edited).with("untracked file%s", c.untracked).
		with("ignored file%s that no build is known to make", c.ignored).with("folder%s of git's own history", c.history)
}

// walk adds to lost what deleting the paths under start that takes accepts would
// cost. It reads the disk, so a file is safe only if git vouches for it.
func (l *looker) walk(t *tree, start string, takes func(name string) bool, lost *casualties) error {
	return filepath.WalkDir(start, func(full string, entry fs.DirEntry, err error) error {
		if os.IsNotExist(err) {
			return nil
		}
		if err = cmp.Or(err, l.ctx.Err()); err != nil {
			return err
		}
		full = filepath.ToSlash(full)
		name, _ := within(t.top, full)
		_, tracked := t.tracked[name]
		repository, _, inGit := strings.Cut("/"+name+"/", "/.git/")
		switch {
		case len(lost.edited)+len(lost.untracked)+len(lost.ignored) >= maxCounted:
			return fs.SkipAll
		case entry.IsDir() && t.ignores(name) && t.remade(name):
			return fs.SkipDir
		case entry.IsDir() || !takes(full) || t.tracked[name] && t.status[name] == "" || t.remade(name):
		case inGit:
			if folder := path.Join(repository, ".git"); len(lost.history) == 0 || lost.history[len(lost.history)-1] != strings.TrimPrefix(folder, "/") {
				lost.history = append(lost.history, strings.TrimPrefix(folder, "/"))
			}
		case tracked:
			lost.edited = append(lost.edited, name)
		case t.ignores(name):
			lost.ignored = append(lost.ignored, name)
		default:
			lost.untracked = append(lost.untracked, name)
		}
		return nil
	})
}

func everything(string) bool { return true }
