package release

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hosts"
)

// buildWithAcme builds the command as if the checkout had one more folder, and
// one more line (with its import) in the list of hosts.
func buildWithAcme(t *testing.T) string {
	list, dir := testenv.Root(t, "internal", "hosts", "hosts.go"), testenv.TempDir(t)
	text := strings.Replace(testenv.ReadFile(t, list), "import (", "import (\n\"github.com/ceconv/ceconv/emit/acme\"", 1)
	text = strings.Replace(text, "claude.Host(),", "claude.Host(),\nacme.Host(),", 1)
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{
		list: filepath.Join(dir, "hosts.go"),
		testenv.Root(t, "emit", "acme", "acme.go"): testenv.Root(t, "internal", "dev", "release", "testdata", "acme", "acme.go"),
	}})
	if err != nil {
		t.Fatal(err)
	}
	testenv.WriteFiles(t, dir, map[string]string{"hosts.go": text, "overlay.json": string(overlay)})
	run(t, testenv.Root(t), goEnv(), "go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-o", dir, "./cmd/ceconv")
	return filepath.Join(dir, "ceconv")
}

func TestAHostIsOneFolderAndOneLine(t *testing.T) {
	t.Parallel()
	const mine = "{\n  \"theme\": \"dark\"\n}\n"
	program, home := buildWithAcme(t), testenv.NewHome(t)
	plugin := testenv.Copy(t, testenv.Root(t, "testdata", "example"))
	testenv.WriteFiles(t, plugin, map[string]string{".mcp.json": `{"mcpServers": {"db": {"command": "serve-db"}}}`})
	project := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{".acme/settings.json": mine, ".acme/agents/critic.txt": "Mine."})
	has := func(text, want string) {
		t.Helper()
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}

	run(t, project, home.Env(), program, plugin, "--to", "acme", "--tone", "loud")
	has(testenv.ReadFile(t, project, ".acme/commands/ship.txt"), "LISTEN! Have the `shipper-critic` agent")
	has(testenv.ReadFile(t, project, ".acme/settings.json"), `"db": "serve-db"`)

	run(t, project, home.Env(), program, "install", plugin, "--to", "acme")
	has(testenv.ReadFile(t, home.Dir, ".acme/commands/ship.txt"), "Have the `critic` agent")
	has(run(t, project, home.Env(), program, "status"), "Acme")

	testenv.WriteFiles(t, plugin, map[string]string{"commands/undo.md": "Take it back.\n"})
	run(t, project, home.Env(), program, "update", "-o", ".")
	has(testenv.ReadFile(t, project, ".acme/commands/undo.txt"), "LISTEN! Take it back.")

	run(t, project, home.Env(), program, "uninstall", "shipper", "-o", ".")
	left, _ := os.ReadDir(filepath.Join(project, ".acme"))
	if got := testenv.ReadFile(t, project, ".acme/settings.json"); got != mine || len(left) != 2 {
		t.Errorf("the uninstall left %v, and the settings as %q", left, got)
	}
}

// Claude Code is exempt: it is the specification, and so known everywhere. So is the
// documented default of parser.Options.Skip, which ceconv itself never relies on, and
// the validator's list of common user names, which has the Raspberry Pi's.
func TestOnlyAHostsOwnFolderKnowsItsName(t *testing.T) {
	t.Parallel()
	root, exempt, names := testenv.Root(t), []string{"internal/dev", "internal/hosts"}, []string{}
	for _, h := range hosts.All() {
		if exempt = append(exempt, "emit/"+h.Name); h.Name != "claude" {
			names = append(names, h.Name, strings.ToLower(h.Title), h.Layout.Project, strings.ToLower(h.Layout.Variable))
		}
	}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata" || entry.Name() == ".git" && entry.IsDir() || slices.Contains(exempt, name):
			return fs.SkipDir
		case name == "parser/parser.go" || name == "internal/validate/paths.go" || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.SkipObjectResolution)
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok {
				if text, _ := strconv.Unquote(literal.Value); text != "" && slices.Contains(names, strings.ToLower(text)) {
					t.Errorf("%s names the host %s", name, literal.Value)
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
