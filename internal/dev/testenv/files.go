package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TempDir is t.TempDir with symbolic links resolved, so that it equals the
// path that a child process reports.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

// Copy returns a writable copy of a folder, under the same base name. Run bits
// and symbolic links are kept.
func Copy(t testing.TB, dir string) string {
	t.Helper()
	target := filepath.Join(TempDir(t), filepath.Base(dir))
	must(t, os.CopyFS(target, os.DirFS(dir)))
	return target
}

// WriteFiles writes files, keyed by slash-separated path, under dir and returns
// dir. A file that starts with "#!" can be run.
func WriteFiles(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path, mode := filepath.Join(dir, filepath.FromSlash(name)), os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), mode))
	}
	return dir
}

// ReadFile returns the text of the file at elem.
func ReadFile(t testing.TB, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	must(t, err)
	return string(data)
}
