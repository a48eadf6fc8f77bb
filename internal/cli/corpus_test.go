package cli

import (
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestSummaryOfAMarketplaceIsShort(t *testing.T) {
	market := testenv.Shared(t, "corpus", "wshobson-agents")
	testenv.SetHome(t)
	var out strings.Builder
	status := Main([]string{market, "-o", t.TempDir()}, nil, &out, &out)
	if lines := strings.Count(out.String(), "\n"); status != 0 || lines > 100 || !strings.Contains(out.String(), "--verbose") {
		t.Errorf("exit status %d, %d lines:\n%s", status, lines, &out)
	}
}
