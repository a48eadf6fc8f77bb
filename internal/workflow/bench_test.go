package workflow

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/hook"
	"github.com/ceconv/ceconv/internal/testenv"
)

// BenchmarkIdleHook times whole processes with no active workflow, in turn with
// an empty Go program. "x-empty" is the ratio of their medians.
func BenchmarkIdleHook(b *testing.B) {
	dir := testenv.WriteFiles(b, b.TempDir(), map[string]string{".git/HEAD": "", "src/empty.go": "package main\nfunc main() {}\n"})
	empty := filepath.Join(dir, "empty.exe")
	if out, err := exec.Command("go", "build", "-o", empty, filepath.Join(dir, "src", "empty.go")).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	ceconv, env := testenv.Binary(b), testenv.NewHome(b).Env()
	for _, h := range []hook.Builtin{GateHook(), ResumeHook(), StopHook(), SpawnHook(), ContractHook()} {
		b.Run(h.Name, func(b *testing.B) {
			input := hook.Marshal(hook.Input{Event: h.Events[0], Cwd: filepath.Join(dir, "src"), ToolName: "Agent"})
			timed := func(program string) time.Duration {
				cmd := exec.Command(program, "hook", h.Name)
				cmd.Env, cmd.Stdin = env, bytes.NewReader(input)
				start := time.Now()
				if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
					b.Fatalf("%v\n%s", err, out)
				}
				return time.Since(start)
			}
			var ours, base []time.Duration
			for b.Loop() {
				ours, base = append(ours, timed(ceconv)), append(base, timed(empty))
			}
			slices.Sort(ours)
			slices.Sort(base)
			b.ReportMetric(float64(ours[len(ours)/2]), "ns/op")
			b.ReportMetric(float64(ours[len(ours)/2])/float64(base[len(base)/2]), "x-empty")
		})
	}
}
