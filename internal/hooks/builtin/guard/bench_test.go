package guard

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// BenchmarkBashGuardProcess times the whole process, start to exit, in turns
// with an empty Go program, and reports the ratio of their medians.
func BenchmarkBashGuardProcess(b *testing.B) {
	dir := testenv.WriteFiles(b, b.TempDir(), map[string]string{"main.go": "package main\n\nfunc main() {}\n"})
	empty := filepath.Join(dir, "empty")
	if out, err := exec.Command("go", "build", "-o", empty, filepath.Join(dir, "main.go")).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	ceconv, env := testenv.Binary(b), testenv.NewHome(b).Env()
	for _, c := range []struct{ name, command string }{{"pass", "git status && npm test"}, {"ask", "cd web && rm -rf dist"}} {
		input := jsontext.Line(map[string]any{"cwd": dir, "tool_name": "Bash", "tool_input": map[string]string{"command": c.command}})
		b.Run(c.name, func(b *testing.B) {
			run := func(program string, args ...string) time.Duration {
				cmd := exec.Command(program, args...)
				cmd.Stdin, cmd.Env = bytes.NewReader(input), env
				start := time.Now()
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
				return time.Since(start)
			}
			var ours, base []time.Duration
			for b.Loop() {
				ours, base = append(ours, run(ceconv, "hook", "bash-guard")), append(base, run(empty))
			}
			slices.Sort(ours)
			slices.Sort(base)
			b.ReportMetric(float64(ours[len(ours)/2]), "ns/op")
			b.ReportMetric(float64(ours[len(ours)/2])/float64(base[len(base)/2]), "x-empty")
		})
	}
}
