package project

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
)

// maxHashed is the size above which a file's time stands in for its content.
const maxHashed = 1 << 20

// IsCode reports whether a file counts as part of the work. The workflow's own
// files do not, nor any feature's plans, brainstorms and lesson pages.
func IsCode(name string) bool {
	_, isState := slugOf(name)
	isPage := IsDocument(name) && slices.ContainsFunc([]string{PlansDir, brainstormsDir, solutionsDir}, func(dir string) bool { return strings.HasPrefix(name, dir+"/") })
	return !isState && !isPage && !strings.HasPrefix(name, OwnDir+"/")
}

// IsDocument reports whether a file is prose, by its name.
func IsDocument(name string) bool { return slice.Among(strings.ToLower(path.Ext(name)), ".md .rst") }

// A Snapshot has a digest of each file of the code, by name.
type Snapshot map[string]string

// Snapshot returns the code in the work tree, without what git ignores and the
// files in skip. Staging and committing do not change it.
func (p Project) Snapshot(skip ...string) (Snapshot, error) { return p.snapshot(nil, skip) }

// Changes returns the files that differ in a later snapshot.
func (s Snapshot) Changes(later Snapshot) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(s)), maps.Keys(later))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return s[name] == later[name] })
}

// Fingerprint returns a value that changes when the snapshot does.
func (s Snapshot) Fingerprint() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(sum, "%s\x00%s\x00", strings.TrimSuffix(name, "/"), s[name])
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

// Fingerprint returns that of the work tree's [Project.Snapshot].
func (p Project) Fingerprint(skip ...string) (string, error) { return p.fingerprint(nil, skip) }

// FingerprintAt returns what the fingerprint would be after a switch to commit.
// It differs where git would convert a file as it checks it out.
func (p Project) FingerprintAt(commit string, skip ...string) (string, error) {
	out, err := p.git("diff-tree", "-z", "-r", "--no-renames", "HEAD", commit, "--")
	if err != nil {
		return "", err
	}
	return p.fingerprint(maps.Collect(rawChanges(out)), skip)
}

// A blob is a file as git holds it.
type blob struct{ mode, id string }

func (p Project) fingerprint(blobs map[string]blob, skip []string) (string, error) {
	s, err := p.snapshot(blobs, skip)
	if err != nil {
		return "", err
	}
	return s.Fingerprint(), nil
}

// snapshot takes the files in blobs from git, and the rest from the disk.
func (p Project) snapshot(blobs map[string]blob, skip []string) (Snapshot, error) {
	names, err := p.Files()
	if err != nil {
		return nil, err
	}
	names = slices.AppendSeq(names, maps.Keys(blobs))
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !IsCode(name) || slices.Contains(skip, name) })

	digests := make([]string, len(names))
	parallel.Each(len(names), func(i int) {
		if b, ok := blobs[names[i]]; ok {
			digests[i] = p.digestBlob(b)
		} else {
			digests[i] = digest(p.Path(names[i]))
		}
	})

	s := make(Snapshot, len(names))
	for i, name := range names {
		if digests[i] != "" {
			s[name] = digests[i]
		}
	}
	return s, nil
}

// Files returns the names of the files that git does not ignore.
func (p Project) Files() ([]string, error) {
	if p.Git {
		out, err := p.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
		return safegit.Names(out), err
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
	case info.IsDir() && worktree.IsTop(path):
		inner, _ := Project{Root: path, Git: true}.Fingerprint()
		return "repository " + inner
	case !info.Mode().IsRegular():
		return ""
	}
	if info.Size() <= maxHashed {
		if content, err := os.ReadFile(path); err == nil {
			return digestContent(content, info.Mode()&0o100 != 0)
		}
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func digestContent(content []byte, executable bool) string {
	return fmt.Sprintf("%t %x", executable, sha256.Sum256(content))
}

// digestBlob is digest for a file that is not checked out.
func (p Project) digestBlob(b blob) string {
	if b.mode == "000000" {
		return ""
	}
	out, err := p.git("cat-file", "blob", b.id)
	if b.mode == "120000" {
		return "link " + out
	}
	// The output has lost its last newline, if it had one. The object's name tells.
	content := []byte(out)
	if object := fmt.Appendf(nil, "blob %d\x00%s", len(out), out); b.id != fmt.Sprintf("%x", sha1.Sum(object)) && b.id != fmt.Sprintf("%x", sha256.Sum256(object)) {
		content = append(content, '\n')
	}
	if err != nil {
		return b.id
	}
	return digestContent(content, b.mode == "100755")
}
