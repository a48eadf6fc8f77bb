package install

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// A folder is a node in the tree of the paths that a run cares about. Work
// follows this tree with one handle for each folder, so that a file costs no
// walk of its path and no link is followed by accident.
type folder struct {
	path  string // from the root, which is "."
	subs  []*folder
	files []*file

	onDisk   bool
	linked   bool // it is a link that the user made to a folder elsewhere
	obstacle bool // something else has its name

	writes, removes bool // here or below, in the pass being applied
}

// A tree finds folders and files by path.
type tree struct {
	folders map[string]*folder
	files   map[string]*file
}

func newTree() *tree {
	return &tree{folders: map[string]*folder{".": {path: "."}}, files: map[string]*file{}}
}

func (t *tree) folder(name string) *folder {
	dir := t.folders[name]
	if dir == nil {
		dir = &folder{path: name}
		t.folders[name] = dir
		parent := t.folder(path.Dir(name))
		parent.subs = append(parent.subs, dir)
	}
	return dir
}

func (t *tree) file(name string) *file {
	f := t.files[name]
	if f == nil {
		f = &file{path: name}
		t.files[name] = f
		parent := t.folder(path.Dir(name))
		parent.files = append(parent.files, f)
	}
	return f
}

func (t *tree) sortedFiles() []*file {
	files := make([]*file, 0, len(t.files))
	for _, f := range t.files {
		files = append(files, f)
	}
	slices.SortFunc(files, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return files
}

// followsLink reports whether a link at that path is taken for the folder that
// it leads to. Dotfile managers link agents/ and its like; deeper links are
// other tools' installs, and a project's may have come with a clone.
func (d *Destination) followsLink(name string, mode fs.FileMode) bool {
	return mode&fs.ModeSymlink != 0 && d.Project == "" && !strings.Contains(name, "/")
}

func (d *Destination) openFolder(parent *os.Root, dir *folder) (*os.Root, error) {
	if dir.linked {
		return os.OpenRoot(d.abs(dir.path))
	}
	return parent.OpenRoot(path.Base(dir.path))
}

// settled reports whether the paths that are wanted are those that were recorded.
func (t *tree) settled() bool {
	for _, f := range t.files {
		if len(f.wants) == 0 || len(f.claims) == 0 {
			return false
		}
	}
	return true
}
