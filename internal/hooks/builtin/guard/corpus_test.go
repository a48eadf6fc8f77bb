package guard

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/shell"
)

// snippets returns the distinct shell blocks in the corpus's Markdown that parse,
// each with a file that has it.
func snippets(t *testing.T) map[string]string {
	all, corpus, markdown := map[string]string{}, os.DirFS(testenv.Shared(t, "corpus")), parser.New()
	err := fs.WalkDir(corpus, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(name) != ".md" {
			return err
		}
		source, err := fs.ReadFile(corpus, name)
		if err != nil {
			return err
		}
		return ast.Walk(markdown.Parse(source), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			if block, ok := n.(*ast.CodeBlock); ok && entering && slices.Contains([]string{"bash", "sh", "shell", "zsh"}, block.Info.Value(source)) {
				snippet := block.Value.Str(source)
				if line, err := shell.Parse(snippet, shell.Env{}); err == nil && len(line.Commands) > 0 {
					all[snippet] = name
				}
			}
			return ast.WalkContinue, nil
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// TestFalseAlarmsInTheCorpus judges each snippet where there is nothing to look
// at, which is where the guards ask most. Run it with -v for the figure.
func TestFalseAlarmsInTheCorpus(t *testing.T) {
	all, s := snippets(t), imaginary(t)
	labels := map[string]string{}
	for _, entry := range readSpellings(t, "corpus-stops.txt") {
		id, _, _ := strings.Cut(entry.command, " ")
		labels[id] = entry.want
	}
	stopped, wrong := 0, 0
	for _, snippet := range slices.Sorted(maps.Keys(all)) {
		got := hook.Combine(s.bash(t, BashGuard(), snippet), s.bash(t, SecretGuard(), snippet))
		if got.Decision == hook.Pass {
			continue
		}
		id := fmt.Sprintf("%.5x", sha256.Sum256([]byte(snippet)))
		if stopped++; labels[id] != "right" {
			wrong++
		}
		if labels[id] == "" {
			t.Errorf("read this stop, and label it in testdata/corpus-stops.txt: %s in %s\n%s\n%s", id, all[snippet], got.Reason, snippet)
		}
	}
	share := 100 * float64(wrong) / float64(len(all))
	t.Logf("%d snippets, %d stopped, %d wrongly (%.2f%%)", len(all), stopped, wrong, share)
	if len(all) < 1000 || share > 0.3 {
		t.Error("at most 0.3% of at least 1000 snippets may be stopped wrongly")
	}
}
