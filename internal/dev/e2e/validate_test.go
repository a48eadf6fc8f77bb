package e2e

import (
	"slices"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestFixedRealPluginLoadsTheSame(t *testing.T) {
	original := testenv.Shared(t, "corpus", "every-marketplace", "plugins", "compound-engineering")
	fixed := testenv.Copy(t, original)
	before, after := NewProject(t, Claude), NewProject(t, Claude)
	out, _ := after.Exec(testenv.Binary(t), "validate", fixed, "--profile", "strict", "--fix") // the removed tools remain
	Contains(t, out, "Fixed ", "deploy-docs.md")
	Lacks(t, out, "[house-")

	before.Add(original)
	after.Add(fixed)
	want, got := before.Start().Inventory(), after.Start().Inventory()
	if len(want.Agents) < 29 || !slices.Equal(got.Agents, want.Agents) || !slices.Equal(got.Commands, want.Commands) ||
		!slices.Equal(got.Skills, want.Skills) || !slices.Equal(got.Servers, want.Servers) || !slices.Equal(got.Rejected, want.Rejected) {
		t.Errorf("before: %+v\nafter: %+v", want, got)
	}
	for _, chained := range []string{"workflows:plan", "deepen-plan", "workflows:work", "workflows:review", "resolve_todo_parallel", "test-browser", "feature-video"} {
		if !slices.Contains(got.Offered, "compound-engineering:"+chained) {
			t.Errorf("lfg can no longer chain to %s; the model has %v", chained, got.Offered)
		}
	}
}

func TestFixedHeadersReachClaudeCode(t *testing.T) {
	plugin := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit"}`,
		"commands/cut.md":            "---\ndescription: Before --- after\n---\nBody.\n",
		"commands/quotes.md":         "---\r\ndescription: \"Match \\d \"now\"\"\r\nargument-hint: [a] [b]\r\n---\r\nBody.\r\n",
		"agents/reader.md":           "---\ndescription: Reads. Examples:\n\n<example>\nuser: \"look\"\n</example>\nallowed-tools: Read\n---\nBody.\n",
	})
	p := NewProject(t, Claude)
	p.Ceconv("validate", plugin, "--fix", "--strict")
	p.Add(plugin)
	r := p.Run("hello", Delegate("reader", "look"))
	Contains(t, r.Text(), "Before --- after", `Match \d "now"`, "Reads. Examples:")
	if tools := r.Steps[0].Child.Last().Tools; !slices.Equal(tools, []string{"Read"}) {
		t.Errorf("the agent has %v", tools)
	}
}
