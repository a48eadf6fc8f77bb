package install

import (
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/deploy/configedit"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

func faultVersions() (v1, v2 Install) {
	v1 = plugin("p", files{"agents/a.toml": "1", "skills/old/refs/f": "1", "ceconv/p/f": "1", "ceconv/p/d/f": "1", "ceconv/p/large": strings.Repeat("1", bufferSize)},
		server("codex", "docs", "1"), server("codex", "old", "1"), hook("Stop", "p", 1), hook("SessionEnd", "p", 1))
	v2 = plugin("p", files{"agents/a.toml": "2", "ceconv/p/f/g": "#!2", "ceconv/p/d": "2"}, server("codex", "docs", "2"), hook("Stop", "p", 2))
	return v1, withItem(v2, model.KindSkill, "new", "new", "skills/new/SKILL.md")
}

// Each change to the disk fails in turn: once, as on a full disk, and then with
// all that follow, as if the run were killed there.
func TestEveryWriteCanFail(t *testing.T) {
	testenv.SetHome(t)
	v1, v2 := faultVersions()
	other := plugin("q", files{"agents/q.toml": "q"}, hook("Stop", "q", 1))
	for _, c := range []struct {
		name      string
		start     files
		installed []Install
		request   Request
	}{
		{"install in nothing", nil, nil, installing(v1)},
		{"install", handWritten("codex"), nil, installing(v1, other)},
		{"update", handWritten("codex"), []Install{v1, other}, installing(v2)},
		{"force", files{"agents/a.toml": "theirs", "skills/new/SKILL.md": "theirs", "skills/new/x": "theirs"}, nil, installing(v2)},
		{"uninstall", handWritten("codex"), []Install{v1, other}, Request{Remove: []string{"p"}}},
		{"uninstall all", nil, []Install{v1}, Request{Remove: []string{"p"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			setUp := func() *site {
				s := anotherSite(t, "codex", c.start)
				s.install(c.installed...)
				s.Force = c.name == "force"
				return s
			}
			calm := setUp()
			var steps atomic.Int64
			calm.fault = func() error { steps.Add(1); return nil }
			calm.run(c.request)
			for failing := range 2 * steps.Load() {
				s := setUp()
				s.fault = failAt(failing/2, failing%2 == 1)
				if _, err := s.try(c.request); err == nil {
					t.Errorf("step %d failed unnoticed", failing/2)
				}
				s.checkWhole()
				s.fault = nil
				// The last step of all comes when there is nothing left to uninstall.
				if _, err := s.try(c.request); err != nil && (ondisk.Exists(s.Root) || len(c.request.Remove) == 0) {
					t.Fatal(err)
				}
				if sameTree(t, calm.snapshot(), s.snapshot()); t.Failed() {
					t.Fatalf("after step %d failed", failing/2)
				}
			}
		})
	}
}

func failAt(step int64, killed bool) func() error {
	var next atomic.Int64
	return func() error {
		if n := next.Add(1) - 1; n == step || killed && n > step {
			return syscall.ENOSPC
		}
		return nil
	}
}

// checkWhole checks that the config files parse, and have what the user wrote.
func (s *site) checkWhole() {
	for name, mine := range map[string]string{codexConfig: "# the mirror", codexHooks: `"mine"`} {
		data, _ := os.ReadFile(s.path(name))
		if _, err := configedit.Parse(name, data); err != nil || ondisk.Exists(s.path("agents/mine.toml")) && !strings.Contains(string(data), mine) {
			s.t.Errorf("%s is damaged: %v\n%s", name, err, data)
		}
	}
}

func TestAKilledInstallCanBeUninstalled(t *testing.T) {
	testenv.SetHome(t)
	v1, _ := faultVersions()
	for step := int64(2); ; step++ { // the journal is in place after two
		s := anotherSite(t, "codex", handWritten("codex"))
		before := s.snapshot()
		s.fault = failAt(step, true)
		if _, err := s.try(installing(v1)); err == nil {
			return
		}
		s.fault = nil
		s.install(plugin("q", files{"skills/q/SKILL.md": "q"}, hook("SessionEnd", "q", 1)))
		status, err := s.open().Status()
		must(t, err)
		equal(t, status[0].Interrupted, true)
		s.remove("q")
		s.remove("p")
		if sameTree(t, before, s.snapshot()); t.Failed() {
			t.Fatalf("after step %d failed", step)
		}
	}
}

func TestAFileCutShortIsRepairedButAnEditIsKept(t *testing.T) {
	s := newSite(t, "codex", nil)
	content := strings.Repeat("x", 10000)
	p := plugin("p", files{"agents/cut": content, "agents/edited": content})
	s.fault = func() error {
		if ondisk.Exists(s.path("ceconv")) {
			return errors.New("killed")
		}
		return nil
	}
	if _, err := s.try(installing(p)); err == nil {
		t.Fatal("no error")
	}
	s.fault = nil
	s.write(files{"agents/cut": content[:4096], "agents/edited": "mine"})
	equal(t, rules(s.install(p)), "edit-kept agents/edited")
	equal(t, len(s.read("agents/cut")), len(content))
}
