// Package faults runs the scripts in ../shared/faults. Each reproduces a fault
// that ceconv once had under its default settings, and exits 0 if it is gone.
package faults

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/drivers"
	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestMain(m *testing.M) { e2e.Main(m, drivers.All()) }

func TestFaultsAreGone(t *testing.T) {
	scripts, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "faults"), "*.sh"))
	if len(scripts) == 0 {
		t.Fatal("found no scripts")
	}
	bash := testenv.Program(t, "bash")
	testenv.Program(t, "jq")
	testenv.Program(t, "git")
	for _, script := range scripts {
		name := strings.TrimSuffix(filepath.Base(script), ".sh")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requireProbed(t, testenv.ReadFile(t, script))
			// A script looks for what reaches the model, but a probe's inventory also
			// has the text of the commands that only the user can run.
			text := strings.ReplaceAll(testenv.ReadFile(t, script), `"$PROBE" run app `, `"$PROBE" run app --no-inventory --timeout 120 `)
			cmd := exec.Command(bash, "-c", text, script, testenv.Binary(t))
			cmd.Env = testenv.NewHome(t).Env()
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

// requireProbed checks for the clients that a script starts through a probe.
func requireProbed(t *testing.T, script string) {
	for _, client := range e2e.Hosts() {
		if !strings.Contains(script, "probe/"+client.Host()+".py") {
			continue
		}
		client.Require(t)
		testenv.Program(t, "python3")
		if exec.Command("unshare", "--net", "true").Run() != nil {
			t.Skip("the script makes a network namespace of its own, which needs root")
		}
	}
}
