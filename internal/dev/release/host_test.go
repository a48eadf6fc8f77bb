package release

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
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
