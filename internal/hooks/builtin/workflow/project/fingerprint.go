package project

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/parallel"
)

// maxHashed is the size above which a file's time stands in for its content.
const maxHashed = 1 << 20

// Fingerprint returns a value that changes when a file of the work tree does.
// It leaves out what git ignores, the workflow's own files and those in skip.
// Staging and committing do not change it.
func (p Project) Fingerprint(skip ...string) (string, error) {
	names, err := p.files()
	if err != nil {
		return "", err
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		_, isState := slugOf(name)
		return name == "" || isState || strings.HasPrefix(name, OwnDir+"/") || slices.Contains(skip, name)
	})

	digests := make([]string, len(names))
	parallel.Each(len(names), func(i int) { digests[i] = digest(p.Path(names[i])) })

	sum := sha256.New()
	for i, name := range names {
		if digests[i] != "" {
			fmt.Fprintf(sum, "%s\x00%s\x00", strings.TrimSuffix(name, "/"), digests[i])
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8]), nil
}

func (p Project) files() ([]string, error) {
	if p.Git {
		out, err := p.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
		return strings.Split(out, "\x00"), err
	}
	var names []string
	err := fs.WalkDir(os.DirFS(p.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			names = append(names, name)
		case slices.Contains([]string{".git", "node_modules", ".venv", "__pycache__"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}

// digest describes one file. It is empty for one that is gone, so that
// committing a deletion changes nothing, and for the devices and empty folders
// that a sandbox mounts over paths which it protects.
func digest(path string) string {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return ""
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return "link " + target
	case info.IsDir() && isWorkTree(path):
		inner, _ := Project{Root: path, Git: true}.Fingerprint()
		return "repository " + inner
	case !info.Mode().IsRegular():
		return ""
	}
	if info.Size() <= maxHashed {
		if content, err := os.ReadFile(path); err == nil {
			return fmt.Sprintf("%t %x", info.Mode()&0o100 != 0, sha256.Sum256(content))
		}
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}
