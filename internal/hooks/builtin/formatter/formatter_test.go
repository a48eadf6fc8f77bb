package formatter

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// standIn is a formatter that replaces the file with its own name and options.
const standIn = "#!/bin/sh\nsaid=${0##*/}\nwhile [ $# -gt 1 ]; do said=\"$said $1\"; shift; done\nprintf %s \"$said\" > \"$1\"\n"

// edit runs the hook on a file of ~/app, and returns the file and the answer.
func edit(t *testing.T, projects, name string, files map[string]string) (string, hook.Result) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in formatters are shell scripts")
	}
	home := testenv.SetHome(t)
	testenv.WriteFiles(t, home.Dir, map[string]string{
		".config/ceconv/ceconv.toml": "[format]\nprojects = [" + projects + "]\n",
		"bin/gofmt":                  standIn, "bin/rustfmt": standIn, "bin/black": standIn, "bin/ruff": standIn,
		"app/.git/HEAD": "", "app/ceconv.toml": fmt.Sprintf("[format]\nprojects = [%q]\n", home.Path("app")),
	})
	root := testenv.WriteFiles(t, home.Path("app"), files)
	testenv.WriteFiles(t, root, map[string]string{name: "as written"})
	t.Setenv("PATH", home.Path("bin"))
	t.Chdir(root)
	file := filepath.Join(root, name)
	in := &hook.Input{Cwd: root, ToolName: "Edit", ToolInput: jsontext.Line(hook.ToolArgs{FilePath: file})}
	result := run(hook.Call{Input: in})
	if result.Decision != hook.Pass {
		t.Errorf("it decided: %+v", result)
	}
	return testenv.ReadFile(t, file), result
}

func TestTheProjectsUsualFormatterRuns(t *testing.T) {
	const prettier = "node_modules/.bin/prettier"
	for _, c := range []struct {
		name  string
		files map[string]string
		want  string
	}{
		{"a b/$(x).go", nil, "gofmt -w"},
		{"web/a.ts", map[string]string{"package.json": `{"devDependencies": {"prettier": "3"}}`, prettier: standIn}, "prettier --write"},
		{"web/a.ts", map[string]string{prettier: standIn}, "as written"},
		{"web/a.ts", map[string]string{".prettierrc": ""}, "as written"},
		{"web/a.ts", map[string]string{".prettierrc": "", prettier: standIn, "web/biome.json": ""}, "as written"},
		{"node_modules/x/a.ts", map[string]string{".prettierrc": "", prettier: standIn}, "as written"},
		{"a.py", map[string]string{"pyproject.toml": "[tool.ruff]\n[tool.black]"}, "black --quiet"},
		{"a.py", map[string]string{"pyproject.toml": "[tool.ruff.lint]"}, "ruff format --force-exclude"},
		{"a.py", nil, "as written"},
		{"c/a.rs", map[string]string{"c/Cargo.toml": "[package]\nedition.workspace = true", "Cargo.toml": "[workspace.package]\nedition = '2024'"}, "rustfmt --edition=2024"},
		{"clone/a.go", map[string]string{"clone/.git/HEAD": ""}, "as written"},
		{"../other/a.go", nil, "as written"},
	} {
		got, result := edit(t, `"~/app"`, c.name, c.files)
		if got != c.want || (result.Context != "") != (c.want != "as written") {
			t.Errorf("%s with %v: got %q and %+v", c.name, c.files, got, result)
		}
	}
}

func TestOnlyAProjectThatTheUserNamesIsFormatted(t *testing.T) {
	for _, projects := range []string{"", `"~/ap"`, `"~/"`, `"."`, `"~/app/sub"`} {
		got, result := edit(t, projects, "a.go", nil)
		if got != "as written" {
			t.Errorf("[%s] turned it on", projects)
		}
		if strings.Contains(result.Message, "absolute path") != (projects == `"."`) {
			t.Errorf("[%s] gets the message %q", projects, result.Message)
		}
	}
}

func TestAFailingFormatterIsReportedAndBlocksNothing(t *testing.T) {
	_, result := edit(t, `"~/app"`, "a.go", map[string]string{"../bin/gofmt": "#!/bin/sh\necho bad syntax >&2; exit 2"})
	if !strings.Contains(result.Message, "bad syntax") {
		t.Errorf("got %+v", result)
	}
}
