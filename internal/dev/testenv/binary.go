package testenv

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

var built struct {
	once sync.Once
	path string
	err  error
}

// Binary returns the path of ceconv, built from this checkout without cgo. It
// is alone in its folder, which can therefore go on a PATH.
func Binary(t testing.TB) string {
	t.Helper()
	root := Root(t)
	built.once.Do(func() { built.path, built.err = build(root) })
	must(t, built.err)
	return built.path
}

// build keeps one binary for each checkout. The go command leaves it alone
// while it is current, so the packages of one test run link it only once.
func build(root string) (string, error) {
	if err := dependOnSources(root); err != nil {
		return "", err
	}
	key := sha256.Sum256(fmt.Append(nil, os.Getuid(), root))
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("ceconv-test-%x", key[:6]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	path := filepath.Join(dir, "bin", "ceconv")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/ceconv")
	cmd.Dir, cmd.Env = root, append(slices.Clone(startEnv), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building ceconv: %w\n%s", err, out)
	}
	return path, nil
}

// dependOnSources lists every source folder. go test notes what a test opens,
// and would otherwise reuse a cached result after the binary has changed.
func dependOnSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != root && entry.IsDir() &&
			(strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		return err
	})
}
