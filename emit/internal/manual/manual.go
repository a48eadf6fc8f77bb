// Package manual lets a host's tests hold its page of the manual to its tables.
package manual

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// CheckNames fails unless a page in docs has the table of what stands in for
// Claude Code's own agents and tools.
func CheckNames(t *testing.T, page string, agent, tool func(claude string) string) {
	t.Helper()
	var want strings.Builder
	for _, name := range toolset.Agents {
		fmt.Fprintf(&want, "| agent `%s` | agent `%s` |\n", name, agent(name))
	}
	for _, row := range toolset.All {
		if name := tool(row.Name); name != "" && !row.Retired {
			fmt.Fprintf(&want, "| `%s` | `%s` |\n", row.Name, name)
		}
	}
	if !strings.Contains(testenv.ReadFile(t, testenv.Root(t, "docs", page))+"\n", "|---|\n"+want.String()+"\n") {
		t.Errorf("docs/%s must have a table of these rows:\n%s", page, &want)
	}
}
