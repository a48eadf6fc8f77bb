package router

import (
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/installed"
)

func realPlugin(t testing.TB) []*candidate {
	root := testenv.Shared(t, "corpus", "every-marketplace", "plugins", "compound-engineering")
	plugin, ok := installed.Load(hook.Call{Input: &hook.Input{}, Getenv: func(name string) string {
		return map[string]string{hook.EnvPluginRoot: root}[name]
	}})
	if !ok {
		t.Fatal("cannot load the plugin")
	}
	return candidates(plugin, false)
}

// With -v, this prints the figures that docs/optional-hooks.md gives.
func TestLabelledPrompts(t *testing.T) {
	all := realPlugin(t)
	for _, set := range []struct {
		file          string
		right, silent int
	}{{"prompts.tsv", 30, 18}, {"held-out.tsv", 15, 8}} {
		t.Run(set.file, func(t *testing.T) {
			var right, related, silent, unrelated int
			for line := range strings.Lines(testenv.ReadFile(t, "testdata", set.file)) {
				prompt, labels, ok := strings.Cut(strings.TrimSpace(line), "\t")
				if !ok {
					continue
				}
				got := suggest(all, nil, prompt)
				hit := slices.ContainsFunc(got, func(c *candidate) bool {
					return slices.Contains(strings.Fields(labels), c.short) || slices.Contains(strings.Fields(labels), c.Name)
				})
				if labels == "-" {
					unrelated++
				} else {
					related++
				}
				switch {
				case hit:
					right++
				case labels == "-" && len(got) == 0:
					silent++
				default:
					t.Logf("%q: got %v, want %s", prompt, names(got), labels)
				}
			}
			t.Logf("right on %d of %d, silent on %d of %d", right, related, silent, unrelated)
			if right < set.right || silent < set.silent {
				t.Errorf("want at least %d right and %d silent", set.right, set.silent)
			}
		})
	}
}

func names(found []*candidate) []string {
	var all []string
	for _, c := range found {
		all = append(all, c.short)
	}
	return all
}

func BenchmarkSuggest(b *testing.B) {
	all := realPlugin(b)
	for b.Loop() {
		suggest(all, nil, "The orders page takes eight seconds to load, find the bottleneck")
	}
}
