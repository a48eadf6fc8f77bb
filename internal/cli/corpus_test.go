package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/testenv"
)

func TestCorpusConvertsByPath(t *testing.T) {
	corpus := testenv.Shared(t, "corpus")
	testenv.SetHome(t)
	for _, row := range strings.Split(strings.TrimSpace(testenv.ReadFile(t, corpus, "plugins.tsv")), "\n")[1:] {
		dir, _, _ := strings.Cut(row, "\t")
		var stdout, stderr strings.Builder
		if status := Main([]string{filepath.Join(corpus, dir), "--to", "all,claude", "-o", t.TempDir()}, nil, &stdout, &stderr); status != 0 {
			t.Errorf("%s: exit status %d\n%s", dir, status, &stderr)
		}
	}
}

func TestSummaryOfAMarketplaceIsShort(t *testing.T) {
	market := testenv.Shared(t, "corpus", "wshobson-agents")
	testenv.SetHome(t)
	var out strings.Builder
	status := Main([]string{market, "-o", t.TempDir()}, nil, &out, &out)
	if lines := strings.Count(out.String(), "\n"); status != 0 || lines > 100 || !strings.Contains(out.String(), "--verbose") {
		t.Errorf("exit status %d, %d lines:\n%s", status, lines, &out)
	}
}
