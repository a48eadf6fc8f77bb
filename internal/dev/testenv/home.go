package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Home is a scratch home folder. Every variable that could lead a program to
// the developer's own files points into it, at that variable's usual default.
type Home struct{ Dir string }

// NewHome returns an empty home that is removed when the test ends.
func NewHome(t testing.TB) Home {
	t.Helper()
	return Home{TempDir(t)}
}

// SetHome makes a [NewHome] the home of this process until the test ends.
// Such a test cannot be parallel.
func SetHome(t testing.TB) Home {
	t.Helper()
	home := NewHome(t)
	for _, pair := range home.variables() {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return home
}

// Path returns the absolute path of elem in the home.
func (h Home) Path(elem ...string) string {
	return filepath.Join(h.Dir, filepath.Join(elem...))
}

// Env returns a whole environment for a child process: this process's PATH,
// the home's variables and extra, which holds NAME=VALUE pairs and wins.
func (h Home) Env(extra ...string) []string {
	return append(append(h.variables(), "PATH="+os.Getenv("PATH")), extra...)
}

func (h Home) variables() []string {
	return []string{
		"HOME=" + h.Dir,
		"USERPROFILE=" + h.Dir,
		"XDG_CONFIG_HOME=" + h.Path(".config"),
		"XDG_DATA_HOME=" + h.Path(".local", "share"),
		"XDG_STATE_HOME=" + h.Path(".local", "state"),
		"XDG_CACHE_HOME=" + h.Path(".cache"),
		"CODEX_HOME=" + h.Path(".codex"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
}
