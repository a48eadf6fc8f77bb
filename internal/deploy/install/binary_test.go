package install

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// sourcePlugin writes a Claude plugin with a server, a hook and some skills.
func sourcePlugin(t *testing.T, dir, name, version string, skills int) {
	content := files{
		".claude-plugin/plugin.json": fmt.Sprintf(`{"name": %q, "version": %q}`, name, version),
		".mcp.json":                  fmt.Sprintf(`{"mcpServers": {%q: {"command": "serve", "args": [%q]}}}`, name, version),
		"hooks/hooks.json":           `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}`,
	}
	for i := range skills {
		content[fmt.Sprintf("skills/%s-%d/SKILL.md", name, i)] = "---\ndescription: Helps.\n---\n" + strings.Repeat(version+"\n", 4000)
	}
	testenv.WriteFiles(t, dir, content)
}

// ceconv returns a run of the real program in the site's project.
func (s *site) ceconv(args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Binary(s.t), append(args, "--to", s.Host.Name, "-o", ".")...)
	cmd.Dir = s.Project
	return cmd
}

func (s *site) succeeds(args ...string) {
	if out, err := s.ceconv(args...).CombinedOutput(); err != nil {
		s.t.Errorf("%q: %v\n%s", args, err, out)
	}
}

// killWhen kills a run once a condition holds, and reports whether that left
// its work unfinished.
func (s *site) killWhen(now func() bool, args ...string) bool {
	cmd, done := s.ceconv(args...), make(chan bool, 1)
	must(s.t, cmd.Start())
	go func() { done <- cmd.Wait() == nil }()
	for len(done) == 0 && !now() {
		runtime.Gosched()
	}
	_ = cmd.Process.Kill() // it may have ended
	<-done
	return ondisk.Exists(s.open().journalPath())
}

func TestTheRealProgramIsKilled(t *testing.T) {
	testenv.Binary(t) // built before the home changes
	testenv.SetHome(t)
	const skills = 150
	for _, host := range []string{"codex", "opencode"} {
		calm, s := anotherSite(t, host, handWritten(host)), anotherSite(t, host, handWritten(host))
		kills := 0
		// On a fast machine a run may end before it is killed.
		for round := 0; round < 20 && kills < 3; round++ {
			watched := s.path(fmt.Sprintf("skills/p-%d/SKILL.md", round))
			holds := func(text string) func() bool {
				return func() bool {
					data, _ := os.ReadFile(watched)
					return strings.Contains(string(data), text)
				}
			}
			for _, step := range []struct {
				version string
				now     func() bool
				args    []string
			}{
				{"1.0.0", func() bool { return ondisk.Exists(watched) }, []string{"convert", "p"}},
				{"2.0.0", holds("2.0.0"), []string{"convert", "p"}},
				{"2.0.0", func() bool { return !ondisk.Exists(watched) }, []string{"uninstall", "p"}},
			} {
				sourcePlugin(t, calm.path("../p"), "p", step.version, skills)
				sourcePlugin(t, s.path("../p"), "p", step.version, skills)
				calm.succeeds(step.args...)
				if s.killWhen(step.now, step.args...) {
					kills++
					s.checkWhole()
					s.succeeds(step.args...)
				}
				sameTree(t, calm.snapshot(), s.snapshot())
			}
		}
		if kills == 0 {
			t.Errorf("%s: no run was killed in time", host)
		}
	}
}

func TestEightProgramsAtOnce(t *testing.T) {
	testenv.Binary(t)
	s := newSite(t, "codex", handWritten("codex"))
	names := strings.Split("abcdefgh", "")
	for _, name := range names {
		sourcePlugin(t, s.path("../"+name), name, "1.0.0", 2)
	}
	before := s.snapshot()
	all := func(command string) {
		var runs sync.WaitGroup
		for _, name := range names {
			runs.Go(func() { s.succeeds(command, name) })
		}
		runs.Wait()
	}
	all("convert")
	statuses, err := s.open().Status()
	must(t, err)
	equal(t, len(statuses), len(names))
	for _, status := range statuses {
		equal(t, append(status.Missing, status.Edited...), "[]")
		equal(t, status.HooksProblem, "")
	}
	equal(t, len(s.hookOrder()), 1+len(names))
	all("uninstall")
	sameTree(t, before, s.snapshot())
}
