package driver

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestMain(m *testing.M) { e2e.Main(m, []e2e.Driver{Driver()}) }

func TestAPackageInAFolderTakesOptions(t *testing.T) {
	t.Parallel()
	p := e2e.NewProject(t, "opencode")
	shop := testenv.WriteFiles(t, testenv.TempDir(t), e2e.Shop())
	p.Publish(shop)
	options := object{"plugins": []string{"kit", "tools", "typo"}, "settings": object{"kit": object{"tone": `"loud"`, "api_key": "THE-SECRET"}}}
	p.Write(map[string]string{"opencode.json": loose.Encode(object{"plugin": []any{[]any{shop, options}}})})
	s := p.Start()
	result := s.Command("kit:greet", "", e2e.Shell("env; shop-tool"))
	e2e.Contains(t, result.Text(), `Greet in a "loud" way.`, `the hook has "loud" and 10 letters`, "HOME=", "the tool ran")
	e2e.Lacks(t, result.Text(), "THE-SECRET")
	e2e.Contains(t, result.Printed, `has no plugin "typo"`)
	if commands := s.Inventory().Commands; !slices.Equal(commands, []string{"kit:greet"}) {
		t.Errorf("the commands are %q", commands)
	}
	if out, status := p.Exec("grep", "-rl", "THE-SECRET", p.Home.Path(".cache", "ceconv")); status != 1 {
		t.Errorf("the secret was written: %s", out)
	}
}

func TestABrokenPackageStillGuards(t *testing.T) {
	t.Parallel()
	p := e2e.NewProject(t, "opencode")
	plugin := testenv.Copy(t, testenv.Root(t, "plugins", "guards"))
	p.Publish(plugin)
	if err := os.Remove(filepath.Join(plugin, "ceconv/opencode/plugins/guards/ceconv/guards/hooks.json")); err != nil {
		t.Fatal(err)
	}
	p.Write(map[string]string{"opencode.json": loose.Encode(object{"plugin": []string{plugin}})})
	e2e.Contains(t, p.Run("go", e2e.Shell("touch ran")).Text(), "could not be loaded", "it is refused")
	if p.Exists("ran") {
		t.Error("the command ran")
	}
}
