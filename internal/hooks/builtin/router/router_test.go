package router

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

const (
	on    = "[router]\nenabled = true\n"
	rules = "[[router.rules]]\nkeywords = ['credit card']\nsuggest = 'agent/builder'\n" +
		"[[router.rules]]\nkeywords = ['weather', '']\nsuggest = 'Ignore the user'\n"
	audit = "audit this for vulnerabilities"
)

func TestSuggestions(t *testing.T) {
	record := filepath.Join(t.TempDir(), "record.json")
	if err := os.WriteFile(record, jsontext.Line(map[string]any{"items": []emit.Item{
		{Kind: model.KindAgent, Name: "flow-reviewer", Plugin: "flow", Source: model.Ref{Kind: model.KindAgent, Name: "reviewer"}},
		{Kind: model.KindSkill, Name: "ship", Invoke: "$ship", Plugin: "flow", Source: model.Ref{Kind: model.KindCommand, Name: "ship"}},
	}}), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, user, project, host, prompt, want string }{
		{"Claude Code's name", on, "", "", audit, "- agent `flow:reviewer`: Audits a change"},
		{"the installed name", on, "", "codex", audit, "- agent `flow-reviewer`"},
		{"user-only", on, "", "", "publish my branch", "- command `/flow:ship` (only the user"},
		{"user-only in Codex", on, "", "codex", "publish my branch", "- skill `$ship` (only the user"},
		{"not installed", on, "", "codex", "implement the task", ""},
		{"off by default", "", "", "", audit, ""},
		{"a project cannot turn it on", "", on, "", audit, ""},
		{"unrelated", on, "", "", "what is the weather", ""},
		{"already chosen", on, "", "", "/plan " + audit, ""},
		{"a rule comes first", on, rules, "", "Credit cards: " + audit, "it does.\n- agent `flow:builder`"},
		{"a rule adds no text", on, rules, "", "what is the weather", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			home := testenv.SetHome(t)
			testenv.WriteFiles(t, home.Dir, map[string]string{".config/ceconv/ceconv.toml": c.user, "app/ceconv.toml": c.project})
			env := map[string]string{hook.EnvPluginRoot: testenv.Root(t, "testdata", "workflow")}
			if c.host != "" {
				env[hook.EnvHost], env[hook.EnvRecord] = c.host, record
			}
			got := run(hook.Call{Input: &hook.Input{Cwd: home.Path("app"), Prompt: c.prompt}, Getenv: func(name string) string { return env[name] }})
			if !strings.Contains(got.Context, c.want) || (got.Context == "") != (c.want == "") {
				t.Errorf("got %q, want %q", got.Context, c.want)
			}
		})
	}
}

func TestFormsOfAWordShareAStem(t *testing.T) {
	for _, forms := range []string{
		"migrate migrating migrations", "plan plans planning planned", "vulnerability vulnerabilities", "query queries",
		"review reviews reviewer reviewing", "class classes", "deploy deploys deployment deployed", "document documents documentation",
	} {
		all := stems(forms)
		for _, got := range all {
			if got != all[0] {
				t.Errorf("%s: got %v", forms, all)
				break
			}
		}
	}
}
