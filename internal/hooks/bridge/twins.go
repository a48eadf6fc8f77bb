package bridge

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/internal/claude/hook"
)

// StandsIn reports whether a job makes it needless to run the same handler in
// another copy of its plugin. A handler that can refuse does so only if the
// copies are alike; otherwise both run, and the stricter decides.
func (r *Runner) StandsIn(j Job, other *Plugin) bool {
	if j.Async || !hook.Blockable(j.Event) {
		return true
	}
	values := func(p *Plugin) map[string]string {
		vars := settings(p)
		Job{Handler: j.Handler, Plugin: p}.addSecrets(vars)
		return vars
	}
	return maps.Equal(values(j.Plugin), values(other)) && r.project(j.Plugin) == r.project(other) && sameFiles(j.Plugin.files(), other.files())
}

// sameFiles compares the folders themselves: a digest stored in a project would
// miss an edit, and a cloned project could lie in it.
func sameFiles(a, b string) bool {
	names := listFiles(a)
	return slices.Equal(names, listFiles(b)) && !slices.ContainsFunc(names, func(name string) bool {
		x, err1 := os.ReadFile(filepath.Join(a, name))
		y, err2 := os.ReadFile(filepath.Join(b, name))
		return err1 != nil || err2 != nil || !bytes.Equal(x, y) || runnable(a, name) != runnable(b, name)
	})
}

func runnable(dir, name string) bool {
	info, err := os.Stat(filepath.Join(dir, name))
	return err == nil && info.Mode()&0o100 != 0
}

// listFiles returns the paths of all that is in a folder and is no folder itself,
// without the files for git that only a copy in a project has.
func listFiles(dir string) (names []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error { // a missing folder has no files
		if entry != nil && !entry.IsDir() && entry.Name() != ".gitignore" && entry.Name() != ".gitattributes" {
			names = append(names, name)
		}
		return nil
	})
	return names
}
