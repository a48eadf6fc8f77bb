package host

import (
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestTheManualShowsTheTables(t *testing.T) {
	var want strings.Builder
	row := func(kind string, names ...string) {
		for _, name := range names {
			if name == "" {
				want.WriteString("| none ")
			} else {
				want.WriteString("| " + kind + "`" + name + "` ")
			}
		}
		want.WriteString("|\n")
	}
	for _, b := range Builtins {
		row("agent ", b.Claude, b.OpenCode, b.Codex)
	}
	for _, tool := range Tools {
		if !tool.Retired && tool.OpenCode+tool.Codex != "" {
			row("", tool.Claude, tool.OpenCode, tool.Codex)
		}
	}
	if !strings.HasSuffix(testenv.ReadFile(t, testenv.Root(t, "docs", "references.md")), "|---|\n"+want.String()) {
		t.Errorf("docs/references.md must end with these rows:\n%s", &want)
	}
}
