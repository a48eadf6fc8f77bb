package emit_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

// load parses a plugin given as pairs of a path and its content.
func load(t *testing.T, name string, pairs ...string) *model.Plugin {
	t.Helper()
	files := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	source, err := parser.Load(files, parser.Options{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	return source.Plugins[0]
}

func names(items []emit.Item) string {
	var out []string
	for _, item := range items {
		out = append(out, string(item.Kind)+"/"+item.Name)
	}
	slices.Sort(out)
	return strings.Join(out, " ")
}

// wantIn fails unless the file that the bundle makes at path has every part.
func wantIn(t *testing.T, b *emit.Bundle, path string, parts ...string) {
	t.Helper()
	i := slices.IndexFunc(b.Files, func(f emit.File) bool { return f.Path == path })
	if i < 0 {
		t.Fatalf("no file %s", path)
	}
	for _, part := range parts {
		if !strings.Contains(b.Files[i].Content, part) {
			t.Errorf("want %q in %s:\n%s", part, path, b.Files[i].Content)
		}
	}
}

func rules(b *emit.Bundle) (out []string) {
	for _, d := range b.Diagnostics {
		out = append(out, d.Rule)
	}
	return out
}

func TestTakenNamesAreQualifiedAndReferencesFollow(t *testing.T) {
	p := load(t, "kit", "agents/critic.md", "Judge.", "skills/tour/SKILL.md", "Walk.",
		"commands/go.md", "Task critic(it), use the tour skill, run /tour and call mcp__plugin_kit_db__query.",
		".mcp.json", `{"db": {"command": "db"}}`)
	var taken emit.Names
	taken.Add(emit.Item{Kind: model.KindAgent, Name: "Critic"}, emit.Item{Kind: model.KindCommand, Name: "tour", Plugin: "other"},
		emit.Item{Kind: model.KindServer, Name: "db"})

	b := opencode.Target{}.Emit(p, emit.Options{Names: &taken})
	wantIn(t, b, "commands/go.md", "`kit:critic` agent (it), use the kit:tour skill, run /kit:tour and call kit-db_query.")
	if got := rules(b); !slices.Equal(got, []string{"name-taken", "name-taken", "name-shared"}) {
		t.Errorf("diagnostics %q", got)
	}
	wantIn(t, codex.Target{}.Emit(p, emit.Options{Names: &taken}), "skills/go/SKILL.md", "run $kit:tour and call mcp__kit_db__query.")
}

func TestAnInstalledNameStaysPut(t *testing.T) {
	p := load(t, "kit", "agents/critic.md", "Judge.")
	var installed emit.Names
	installed.Add(codex.Target{}.Items(p, emit.Options{Prefix: true})...)
	if got := names(codex.Target{}.Items(p, emit.Options{Names: &installed})); got != "agent/kit:critic" {
		t.Errorf("got %s", got)
	}
}

func TestNames(t *testing.T) {
	long := strings.Repeat("long-", 20)
	for _, c := range []struct {
		files           []string
		opencode, codex string
	}{
		{[]string{"agents/a/x.md", "agents/b/x.md"}, "agent/b:x agent/x", "agent/b:x agent/x"},
		{[]string{"agents/X.md", "agents/x.md"}, "agent/X agent/kit:x", "agent/X agent/kit:x"},
		{[]string{"agents/build.md", "agents/worker.md"}, "agent/kit:build agent/worker", "agent/build agent/kit:worker"},
		{[]string{"commands/v1.2 go.md"}, "command/v1.2-go skill/v1.2-go", "skill/v1-2-go"},
		{[]string{"commands/배포.md"}, "command/배포 skill/배포", "skill/0b1186"},
		{[]string{"commands/home.md"}, "command/home skill/home", "skill/kit:home"},
		{[]string{"commands/" + long + "a.md"}, "command/" + long + "a skill/" + long + "a", "skill/" + long[:57] + "-e10a51"},
		{[]string{"commands/x.md", "skills/x/SKILL.md"}, "command/x command/x-skill skill/x skill/x-command", "skill/x skill/x-command"},
	} {
		var pairs []string
		for _, file := range c.files {
			pairs = append(pairs, file, "Text.")
		}
		p := load(t, "kit", pairs...)
		if got := names(opencode.Target{}.Items(p, emit.Options{})); got != c.opencode {
			t.Errorf("%q in OpenCode: got %s, want %s", c.files, got, c.opencode)
		}
		if got := names(codex.Target{}.Items(p, emit.Options{})); got != c.codex {
			t.Errorf("%q in Codex: got %s, want %s", c.files, got, c.codex)
		}
	}
}

func TestReferencesToAnotherPluginResolve(t *testing.T) {
	base := load(t, "base", "agents/review/critic.md", "Judge.", "commands/ship.md", "Ship.")
	p := load(t, "kit", "commands/go.md", `Call subagent_type: "base:critic", then run /base:ship.`)
	var all emit.Names
	all.Add(opencode.Target{}.Items(base, emit.Options{})...)
	b := opencode.Target{}.Emit(p, emit.Options{Names: &all})
	wantIn(t, b, "commands/go.md", `: "critic", then run /ship.`)
	if len(b.Diagnostics) > 0 {
		t.Errorf("diagnostics %q", rules(b))
	}
}

func TestOnlyKeepsTheNamesOfTheWhole(t *testing.T) {
	p := load(t, "kit", "commands/x.md", "Use the x skill.", "skills/x/SKILL.md", "Text.")
	b := codex.Target{}.Emit(p, emit.Options{Only: []model.Ref{{Kind: model.KindCommand, Name: "x"}}})
	if got := names(b.Items); got != "skill/x-command" || len(b.Files) != 2 || !slices.Contains(rules(b), "unknown-reference") {
		t.Errorf("got %s in %d files, with %q", got, len(b.Files), rules(b))
	}
}

func TestServersWhoseToolsWouldShareANameAreKeptApart(t *testing.T) {
	p := load(t, "kit", ".mcp.json", `{"git": {"command": "x"}, "git_lfs": {"command": "x"}, "my_db": {"command": "x"}, "web": {"command": "x"}}`)
	var taken emit.Names
	taken.Add(emit.Item{Kind: model.KindServer, Name: "my-db", Plugin: "other"}, emit.Item{Kind: model.KindServer, Name: "web_search"})
	if got := names(opencode.Target{}.Items(p, emit.Options{Names: &taken})); got != "server/git server/git-lfs server/kit-my_db server/kit-web" {
		t.Errorf("OpenCode has %s", got)
	}
	if got := names(codex.Target{}.Items(p, emit.Options{Names: &taken})); got != "server/git server/git_lfs server/kit-my_db server/web" {
		t.Errorf("Codex has %s", got)
	}

	p = load(t, "kit", ".mcp.json", `{"a-b": {"command": "x"}, "a_b": {"command": "x"}}`)
	for _, s := range p.MCPServers {
		taken.Add(emit.Item{Kind: model.KindServer, Name: s.Name, Plugin: "kit", Source: model.Ref{Kind: model.KindServer, Name: s.Name}})
	}
	if got := names(opencode.Target{}.Items(p, emit.Options{Names: &taken})); got != "server/a-b server/a_b" {
		t.Errorf("the installed names became %s", got)
	}
}
