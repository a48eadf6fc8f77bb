package hosts

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

var rewritePage = flag.Bool("update", false, "write docs/differences.md")

const differencesPage = `# What a host cannot do

A converted plugin does what it does in Claude Code, except as listed here. A conversion tells you which of these differences affect
your plugin, under the same names. It doesn't mention those marked †, because they can affect any plugin or depend on how you use
the host.

<!-- Made from each host's Differences by: go test ./internal/hosts -update -->
`

// rowsOf returns a host's lines of the page.
func rowsOf(t *testing.T, h emit.Host) (rows []string) {
	for _, d := range h.Differences {
		if d.Rule == "" || d.Part == "" || d.Claude == "" || d.Why == "" || d.Fix == "" {
			t.Errorf("%s: a field is empty in %+v", h.Title, d)
		}
		name := "`" + d.Rule + "`"
		if d.Severity == "" {
			name += " †"
		}
		cells := []string{d.Part, name, d.Claude, d.Why, d.Fix}
		for i, cell := range cells {
			cells[i] = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace(cell)
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |\n")
	}
	return rows
}

// forAnyHost takes a host's name out of a row.
func forAnyHost(row, title string) string {
	return strings.NewReplacer("your own "+title, "your host's", "your "+title, "your host",
		"| "+title, "| The host", ". "+title, ". The host", title, "the host").Replace(row)
}

func TestTheManualListsEachDifference(t *testing.T) {
	converting := slices.DeleteFunc(All(), func(h emit.Host) bool { return len(h.Differences) == 0 })
	hostsWith := map[string]int{}
	for _, h := range converting {
		for _, row := range rowsOf(t, h) {
			hostsWith[forAnyHost(row, h.Title)]++
		}
	}
	var page strings.Builder
	page.WriteString(differencesPage)
	section := func(heading, host string, rows []string) {
		slices.Sort(rows)
		fmt.Fprintf(&page, "\n## %s\n\n| Part | Name | In Claude Code | In %s | What you can do |\n|---|---|---|---|---|\n%s", heading, host, strings.Join(rows, ""))
	}
	var common []string
	for row, n := range hostsWith {
		if n == len(converting) {
			common = append(common, row)
		}
	}
	section("Every host", "the host", common)
	for _, h := range converting {
		section(h.Title, h.Title, slices.DeleteFunc(rowsOf(t, h), func(row string) bool { return slices.Contains(common, forAnyHost(row, h.Title)) }))
	}
	if *rewritePage {
		testenv.WriteFiles(t, testenv.Root(t, "docs"), map[string]string{"differences.md": page.String()})
	}
	if testenv.ReadFile(t, testenv.Root(t, "docs", "differences.md")) != page.String() {
		t.Error("docs/differences.md is out of date; run: go test ./internal/hosts -update")
	}
}
