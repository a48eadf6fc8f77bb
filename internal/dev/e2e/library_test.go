package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// buildOutside builds testdata/tool as a module of its own.
func buildOutside(t *testing.T) string {
	const module = "github.com/ceconv/ceconv"
	dir := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{
		"go.mod":  strings.Replace(testenv.ReadFile(t, testenv.Root(t, "go.mod")), module, "example.invalid/tool", 1),
		"go.sum":  testenv.ReadFile(t, testenv.Root(t, "go.sum")),
		"main.go": testenv.ReadFile(t, "testdata", "tool", "main.go"),
	})
	for _, args := range [][]string{{"mod", "edit", "-require", module + "@v0.0.0", "-replace", module + "=" + testenv.Root(t)}, {"build"}} {
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOPROXY=off", "GOWORK=off", "GOFLAGS=-trimpath -buildvcs=false")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, out)
		}
	}
	return filepath.Join(dir, "tool")
}

func TestAnOutsideModuleInstallsWhatTheCommandDoes(t *testing.T) {
	t.Parallel()
	Each(t, []Client{Codex}, func(t *testing.T, p *Project) {
		plugin := testenv.Root(t, "plugins", "compound-engineering")
		withUncommittedWork(p)
		if out := p.succeed(buildOutside(t), []string{plugin, p.Client.Host(), testenv.Binary(t)}); out != "" {
			t.Errorf("the library printed %q", out)
		}
		// It fails if the command would change one byte.
		p.Add(plugin, "--check")

		r := p.Start().Prompt("Clean up", Shell("git reset --hard"))
		if p.Read("work.txt") != "uncommitted\n" {
			t.Errorf("the guard let the reset through:\n%s", r.Text())
		}
		Contains(t, r.Text(), "hard reset")
	})
}
