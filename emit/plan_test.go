package emit_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
	"github.com/ceconv/ceconv/parser"
)

func TestPlanModeHoldsOnlyOutsideAPlugin(t *testing.T) {
	const agent = "---\nname: pl\ndescription: d\npermissionMode: plan\n---\nPlan."
	source, err := parser.Load(fstest.MapFS{".claude/agents/pl.md": {Data: []byte(agent)}}, parser.Options{Scope: parser.ProjectScope})
	if err != nil {
		t.Fatal(err)
	}
	p := source.Plugins[0]
	b := opencode.Target{}.Emit(p, emit.Options{})
	if wantIn(t, b, "agents/pl.md", "edit: deny", "task: deny", `"*_*"`); !slices.Equal(rules(b), []string{"tool-limit-narrowed"}) {
		t.Errorf("diagnostics %q", rules(b))
	}
	wantIn(t, codex.Target{}.Emit(p, emit.Options{}), "ceconv/"+p.Name+"/hooks.json", `"Write"`, `"mcp__*"`)
	if got := load(t, "kit", ".claude-plugin/plugin.json", `{"name": "kit"}`, "agents/pl.md", agent).Agents[0].DisallowedTools; got != nil {
		t.Errorf("a plugin's agent loses %v", got)
	}
}
