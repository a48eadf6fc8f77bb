package hosts

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

var rewritePage = flag.Bool("update", false, "write docs/differences.md")

const differencesPage = `# What a host cannot do

A converted plugin does what it does in Claude Code, except as listed here. A conversion tells you which of these affect your
plugin, under the same names. Those marked † can affect any plugin, or depend on how you use the host, so only this page has them.

<!-- Made from each host's Differences by: go test ./internal/hosts -update -->
`

func TestTheManualListsEachDifference(t *testing.T) {
	var page strings.Builder
	page.WriteString(differencesPage)
	for _, h := range All() {
		if len(h.Differences) > 0 {
			fmt.Fprintf(&page, "\n## %s\n\n| Name | Part | In Claude Code | In %[1]s | What you can do |\n|---|---|---|---|---|\n", h.Title)
		}
		for _, d := range h.Differences {
			if d.Rule == "" || d.Part == "" || d.Claude == "" || d.Why == "" || d.Fix == "" {
				t.Errorf("%s: a field is empty in %+v", h.Title, d)
			}
			name := "`" + d.Rule + "`"
			if d.Severity == "" {
				name += " †"
			}
			cells := []string{name, d.Part, d.Claude, d.Why, d.Fix}
			for i, cell := range cells {
				cells[i] = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace(cell)
			}
			fmt.Fprintf(&page, "| %s |\n", strings.Join(cells, " | "))
		}
	}
	if *rewritePage {
		testenv.WriteFiles(t, testenv.Root(t, "docs"), map[string]string{"differences.md": page.String()})
	}
	if testenv.ReadFile(t, testenv.Root(t, "docs", "differences.md")) != page.String() {
		t.Error("docs/differences.md is out of date; run: go test ./internal/hosts -update")
	}
}
