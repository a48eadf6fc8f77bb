package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestRuntimeIsNeverDowngraded(t *testing.T) {
	s := newSite(t, "opencode", nil)
	t.Setenv("PATH", "")
	p := plugin("p", files{"plugins/p.js": "x"})
	p.Bundle.NeedsRuntime = true
	self := filepath.Join(t.TempDir(), "ceconv")
	must(t, os.WriteFile(self, []byte("this build"), 0o755))
	equal(t, rules(s.install(p)), "runtime-missing ")
	run := func(version string) *Runtime {
		return s.run(Request{Install: []Install{p}, Runtime: Program{self, version}}).Runtime
	}
	problem := func() string {
		status, err := s.open().Status()
		must(t, err)
		return status[0].HooksProblem
	}
	first := run("v1.2.0")
	equal(t, first.Action, Create)
	equal(t, sameContent(self, first.Path), true)
	equal(t, problem(), "")

	must(t, os.Chtimes(first.Path, time.Time{}, time.Unix(1, 0))) // as after another `go run`
	equal(t, run("v1.2.0").Action, Unchanged)
	must(t, os.WriteFile(first.Path, []byte("another build"), 0o755))
	equal(t, run("v1.1.9").Action, Unchanged)
	equal(t, run("dev").Action, Unchanged)
	equal(t, run("v1.2.0").Action, Update)

	must(t, os.Remove(first.Path))
	equal(t, strings.HasPrefix(s.open().runtimeProblem(), "ceconv is neither at"), true)
	must(t, os.Remove(s.path("plugins/p.js")))
	equal(t, problem(), "plugins/p.js is missing")
}

func TestVersionOrder(t *testing.T) {
	ordered := []string{"dev", "v0.0.0-20260101000000-abc", "v0.0.0-20260102000000-012+dirty", "1.2.0-rc.2", "v1.2.0-rc.10", "1.2.0", "v1.10.0"}
	for i, older := range ordered {
		for _, newer := range ordered[i+1:] {
			if compareVersions(older, newer) >= 0 || compareVersions(newer, older) <= 0 {
				t.Errorf("%s must be older than %s", older, newer)
			}
		}
	}
}
