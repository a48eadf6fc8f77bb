package validate

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

func TestRealPlugin(t *testing.T) {
	dir := testenv.Copy(t, testenv.Shared(t, "corpus", "every-marketplace", "plugins", "compound-engineering"))
	fsys := os.DirFS(dir)
	count := func(findings []Finding, rule, file string) int {
		return len(slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Rule != rule || !strings.Contains(f.File, file) }))
	}
	plain := check(t, fsys, "", config.Validate{})
	if count(plain, "mcp-tool-missing", "reproduce-bug.md") != 7 || count(plain, "agent-missing", "") != 6 || strings.Contains(list(plain), "house-") {
		t.Errorf("with no config:\n%s", list(plain))
	}
	findings := check(t, fsys, "", strict)
	if count(findings, "house-invocation", "") != 9 || count(findings, "house-field", "deploy-docs.md") != 1 || strings.Count(list(findings), "house-") != 10 {
		t.Errorf("with the strict profile:\n%s", list(findings))
	}
	repairAll(t, dir, findings)
	if after := check(t, fsys, "", strict); strings.Contains(list(after), "house-") || len(after) != len(plain) {
		t.Errorf("after the repairs:\n%s", list(after))
	}
}

func repairAll(t *testing.T, dir string, findings []Finding) {
	t.Helper()
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	changes, err := Repairs(root.FS(), findings)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range changes {
		if err := c.Apply(root); err != nil {
			t.Fatal(err)
		}
	}
}

// Each of these errors was read, and is a real fault. A new one must be read too.
func TestCorpusErrors(t *testing.T) {
	want := map[string]int{"header-lost": 4, "hook-invalid": 1, "manifest-refused": 1, "mcp-tool-missing": 7, "command-missing": 1}
	got := map[string]int{}
	markets, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus"), "*", ".claude-plugin"))
	for _, market := range markets {
		for _, f := range check(t, os.DirFS(filepath.Dir(market)), "", config.Validate{}) {
			if f.Severity == model.Error {
				got[f.Rule]++
				t.Log(f.Diagnostic)
			}
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("errors by rule: %v", got)
	}
}

func TestRepairsSettleOnRealHeaders(t *testing.T) {
	for _, repo := range []string{"claude-natives", "claude-code-harness"} {
		dir := testenv.Copy(t, testenv.Shared(t, "corpus", repo))
		repairAll(t, dir, check(t, os.DirFS(dir), "", strict))
		for _, f := range check(t, os.DirFS(dir), "", strict) {
			if f.Fixable() || strings.HasPrefix(f.Rule, "header-") {
				t.Errorf("%s: still %v", repo, f.Diagnostic)
			}
		}
	}
}

// BenchmarkMarketplace times whole processes, interleaved: validating 91 plugins, and copying them.
func BenchmarkMarketplace(b *testing.B) {
	dir, ceconv, home := testenv.Copy(b, testenv.Shared(b, "corpus", "wshobson-agents")), testenv.Binary(b), testenv.NewHome(b)
	timed := func(status int, program string, args ...string) time.Duration {
		cmd, start := exec.Command(program, args...), time.Now()
		cmd.Env = home.Env()
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
			b.Fatal(program, err)
		}
		return time.Since(start)
	}
	var validating, copying time.Duration
	for b.Loop() {
		validating += timed(1, ceconv, "validate", dir) // one manifest has a real fault
		copying += timed(0, testenv.Program(b, "cp"), "-r", dir, b.TempDir())
	}
	b.ReportMetric(float64(validating.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(float64(validating)/float64(copying), "x-cp")
}

func BenchmarkRules(b *testing.B) {
	fsys := os.DirFS(testenv.Shared(b, "corpus", "wshobson-agents"))
	for b.Loop() {
		check(b, fsys, "", config.Validate{})
	}
}
