package rewrite_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/rewrite"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

func TestASmallDialectConvertsAPluginAndLosesNothingSilently(t *testing.T) {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit"}`,
		"agents/critic.md":           "---\ndescription: Finds fault\ntools: Read\nmodel: haiku\n---\nUse the Read tool.\n",
		"commands/ship.md":           "---\ndescription: Ships\n---\nAsk @agent-critic, and read ${CLAUDE_PLUGIN_ROOT}/skills/lore/more.md.\n",
		"skills/lore/SKILL.md":       "---\ndescription: Knows\n---\nSee [more](more.md).\n",
		"skills/lore/more.md":        "Tell the user to run /kit:ship.\n",
		"hooks/hooks.json":           `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}`,
		".mcp.json":                  `{"mcpServers": {"db": {"command": "db"}}}`,
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	source, err := parser.Load(files, parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	dialect := &emit.Dialect{Title: "Acme", Dir: ".acme",
		Path:     func(kind model.Kind, stem string) string { return string(kind) + "/" + stem + "/SKILL.md" },
		Reserves: func(_ model.Kind, name string) bool { return name == "critic" }}
	b := rewrite.Emit(dialect, source.Plugins[0], emit.Options{}, func(text rewrite.Text) string { return text.Description + "\n" + text.Body }, "model")

	if items := rewrite.Items(dialect, source.Plugins[0], emit.Options{}); !slices.Equal(items, b.Items) {
		t.Errorf("Items gives %v, and Emit %v", items, b.Items)
	}
	for path, want := range map[string]string{
		"agent/kit-critic/SKILL.md": "Finds fault\nUse the Read tool.\n",
		"command/ship/SKILL.md":     "Ask the `kit-critic` agent, and read .acme/skill/lore/more.md.",
		"skill/lore/SKILL.md":       "See [more](more.md).",
		"skill/lore/more.md":        "run /ship.",
	} {
		if !slices.ContainsFunc(b.Files, func(f emit.File) bool { return f.Path == path && strings.Contains(f.Content, want) }) {
			t.Errorf("no file %s with %q in %v", path, want, b.Files)
		}
	}
	var got []string
	for _, d := range b.Diagnostics {
		got = append(got, d.Rule+" "+d.Subject)
	}
	slices.Sort(got)
	want := []string{"field-not-carried critic (tools)", "name-built-in critic → kit-critic", "no-counterpart hook Stop", "no-counterpart server db"}
	if !slices.Equal(got, want) {
		t.Errorf("the diagnostics are %q, want %q", got, want)
	}
}
