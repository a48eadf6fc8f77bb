// Package testenv gives tests what they need from the machine: the checkout,
// the shared material beside it, programs, a scratch home and the binary.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Tests change both, so they are read before any test runs.
var (
	startDir, _ = os.Getwd()
	startEnv    = os.Environ()
)

// Missing skips the test because the machine lacks something. When CI=true it
// fails instead, so that a broken set-up cannot pass for a green run.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	reason := fmt.Sprintf(format, args...)
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s (required when CI=true)", reason)
	}
	t.Skip(reason)
}

// Root returns the absolute path of elem in the repository.
func Root(t testing.TB, elem ...string) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, filepath.Join(elem...))
		}
	}
	t.Fatalf("no go.mod above %s", startDir)
	return ""
}

// Shared returns the absolute path of elem in the folder "shared" beside the
// repository. A lone clone has no such folder, and there it skips the test, even
// in CI. Do not write there: use [Copy].
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	if _, err := os.Stat(Root(t, "..", "shared")); err != nil {
		t.Skip("needs the folder ../shared beside the repository")
	}
	path, err := filepath.EvalSymlinks(Root(t, "..", "shared", filepath.Join(elem...)))
	if err != nil {
		Missing(t, "../shared is not whole: %v", err)
	}
	return path
}

// Program returns the path of a program on PATH, or calls [Missing].
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "needs %s on PATH", name)
	}
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
