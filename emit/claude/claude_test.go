package claude_test

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/claude"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

func load(t *testing.T, fsys fs.FS, opts parser.Options) []*model.Plugin {
	t.Helper()
	source, err := parser.Load(fsys, opts)
	if err != nil {
		t.Fatal(err)
	}
	return source.Plugins
}

// vendored returns what is read from the copy of p, with no marketplace around it.
func vendored(t *testing.T, p *model.Plugin, only ...model.Ref) *model.Plugin {
	t.Helper()
	copied := fstest.MapFS{}
	for _, f := range (claude.Target{}).Emit(p, emit.Options{Only: only}).Files {
		r, err := f.Open()
		if err != nil {
			t.Fatal(err)
		}
		data, err := io.ReadAll(r)
		if r.Close(); err != nil {
			t.Fatal(err)
		}
		copied[strings.TrimPrefix(f.Path, "skills/"+p.Name+"/")] = &fstest.MapFile{Data: data}
	}
	return load(t, copied, parser.Options{Name: p.Name})[0]
}

func contents(p *model.Plugin) []string {
	var all []string
	for _, item := range (claude.Target{}).Items(p, emit.Options{}) {
		all = append(all, string(item.Kind)+" "+item.Name)
	}
	for _, h := range p.Hooks {
		all = append(all, "hook "+h.Event+" "+h.Matcher+" "+h.Command)
	}
	for _, e := range p.Extras {
		all = append(all, e.Kind+" "+e.Name)
	}
	slices.Sort(all)
	return all
}

// checkCopies checks the whole copy of p, and that of each component alone.
func checkCopies(t *testing.T, p *model.Plugin, alone int) {
	t.Helper()
	if got, want := contents(vendored(t, p)), contents(p); !slices.Equal(got, want) {
		t.Errorf("%s: the copy has %q, want %q", p.Name, got, want)
	}
	items := (claude.Target{}).Items(p, emit.Options{})
	for _, item := range items[:min(alone, len(items))] {
		got := slices.DeleteFunc(contents(vendored(t, p, item.Source)), func(s string) bool { return strings.HasPrefix(s, "program in bin/") })
		if want := []string{string(item.Kind) + " " + item.Name}; !slices.Equal(got, want) {
			t.Errorf("%s: the copy of %s has %q", p.Name, item.Source, got)
		}
	}
}

func files(texts map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range texts {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

const stopHook = `{"Stop": [{"hooks": [{"type": "command", "command": "stop"}]}]}`

func TestCopyStandsAlone(t *testing.T) {
	market := files(map[string]string{
		".claude-plugin/marketplace.json": `{"name": "m", "plugins": [
			{"name": "picked", "source": "./", "skills": ["./skills/one"]},
			{"name": "listed", "source": "./listed"},
			{"name": "added", "source": "./added", "commands": ["./more/extra.md"], "agents": ["./more/guide.md"],
			 "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "check"}]}]},
			 "mcpServers": {"b": {"command": "b"}}, "lspServers": {"go": {"command": "gopls"}}}]}`,
		"skills/one/SKILL.md": "One.", "skills/two/SKILL.md": "Two.",

		"listed/.claude-plugin/plugin.json": `{"name": "listed", "agents": ["./team/a.md", "./team/b.md"], "skills": ["./lib", "./solo"],
			"commands": {"inline": {"content": "Inline."}, "filed": {"source": "./x.md"}}}`,
		"listed/team/a.md": "A.", "listed/team/b.md": "B.", "listed/x.md": "X.", "listed/commands/unlisted.md": "No.",
		"listed/lib/deep/SKILL.md": "---\nname: alias\n---\nDeep.", "listed/solo/SKILL.md": "---\nname: renamed\n---\nSolo.",

		"added/commands/flow/plan.md": "Plan.", "added/more/extra.md": "Extra.", "added/more/guide.md": "Guide.", "added/agents/c.md": "C.",
		"added/hooks/hooks.json": `{"hooks": ` + stopHook + `}`, "added/.mcp.json": `{"a": {"command": "a"}}`,
	})
	for _, p := range load(t, market, parser.Options{}) {
		checkCopies(t, p, 99)
	}
}

func TestLooseFolderBecomesAPlugin(t *testing.T) {
	project := files(map[string]string{
		".claude/commands/a.md": "A.", ".claude/settings.json": `{"hooks": ` + stopHook + `}`,
		".mcp.json": `{"mcpServers": {"s": {"command": "s"}}}`,
	})
	checkCopies(t, load(t, project, parser.Options{Scope: parser.ProjectScope})[0], 99)
}

func TestCorpus(t *testing.T) {
	markets, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus"), "*", ".claude-plugin"))
	for _, market := range markets {
		for _, p := range load(t, os.DirFS(filepath.Dir(market)), parser.Options{}) {
			checkCopies(t, p, 1)
		}
	}
}

func TestLeavesAUsersSkillAlone(t *testing.T) {
	p := load(t, files(map[string]string{"commands/a.md": "A."}), parser.Options{Name: "kit"})[0]
	names := &emit.Names{}
	names.Add(emit.Item{Kind: model.KindSkill, Name: "kit"})
	b := claude.Target{}.Emit(p, emit.Options{Names: names})
	if len(b.Files) > 0 || len(b.Diagnostics) != 1 || b.Diagnostics[0].Severity != model.Error {
		t.Errorf("got %+v, want only an error", b)
	}
}

func TestReportsAReferenceLeftBehind(t *testing.T) {
	p := load(t, files(map[string]string{"commands/a.md": "Task helper(the diff)", "agents/helper.md": "Help."}), parser.Options{})[0]
	b := claude.Target{}.Emit(p, emit.Options{Only: []model.Ref{p.Commands[0].Ref()}})
	if len(b.Diagnostics) != 1 || b.Diagnostics[0].Subject != "agent/helper" {
		t.Errorf("got %+v, want a warning about the agent", b.Diagnostics)
	}
}
