// Package runtimes builds the hook runtime for tests of packages.
package runtimes

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// startEnv has the Go tool's own folders, whatever home a test sets later.
var startEnv = os.Environ()

var builtRuntime struct {
	once sync.Once
	err  error
}

// Folder returns a folder for "ceconv pack --runtime". It has real builds for this
// platform and stand-ins for the others, which would take minutes to build.
func Folder(t testing.TB) string {
	t.Helper()
	root, program := testenv.Root(t), testenv.Binary(t)
	dir := filepath.Join(filepath.Dir(filepath.Dir(program)), "runtime")
	builtRuntime.once.Do(func() { builtRuntime.err = buildRuntime(root, program, dir) })
	if builtRuntime.err != nil {
		t.Fatal(builtRuntime.err)
	}
	return dir
}

func buildRuntime(root, program, dir string) error {
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	own := runtime.GOOS + "-" + runtime.GOARCH
	cmd := exec.Command("go", "run", "./cmd/build-runtime", "-platform", own, dir)
	cmd.Dir, cmd.Env = root, slices.Clone(startEnv)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the runtime: %w\n%s", err, out)
	}
	for _, platform := range hookdata.Platforms() {
		for _, whole := range []bool{false, true} {
			file := filepath.Join(dir, hookdata.RuntimeFile(platform, whole))
			_, missing := os.Lstat(file)
			err := os.MkdirAll(filepath.Dir(file), 0o755)
			switch {
			case err != nil || missing == nil:
			case platform == own:
				err = os.Symlink(program, file)
			default:
				err = os.WriteFile(file, []byte("a stand-in for "+platform+"\n"), 0o755)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
