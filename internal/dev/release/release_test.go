// Package release tries the product as others get it: from an archive, from a
// clone, and as a library.
package release

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/ceconv/ceconv/internal/dev/runtimes"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func run(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return string(out)
}

// goEnv keeps the Go tool's caches, and lets it download nothing. With -trimpath,
// builds in different folders share them.
func goEnv(extra ...string) []string {
	return append(os.Environ(), append([]string{"CGO_ENABLED=0", "GOPROXY=off", "GOWORK=off", "GOFLAGS=-trimpath -buildvcs=false"}, extra...)...)
}

// convertsAPlugin runs an installed program outside the checkout.
func convertsAPlugin(t *testing.T, program, plugin string) {
	t.Helper()
	project := testenv.TempDir(t)
	run(t, project, testenv.NewHome(t).Env(), program, "--to", "all", plugin)
	for _, name := range []string{".opencode/commands/workflows--plan.md", ".codex/skills/workflows--plan/SKILL.md"} {
		if !strings.Contains(testenv.ReadFile(t, project, name), `name: "workflows:plan"`) {
			t.Errorf("%s is not the command", name)
		}
	}
}

// The archive is made here from GoReleaser's config, so that the test needs only Go and tar.
func TestInstallFromAnArchive(t *testing.T) {
	t.Parallel()
	var config struct {
		Builds []struct {
			Main    string
			Ldflags []string
		}
		Archives []struct{ Files []string }
	}
	if err := yaml.Unmarshal([]byte(testenv.ReadFile(t, testenv.Root(t, ".goreleaser.yaml"))), &config); err != nil {
		t.Fatal(err)
	}
	tar, built, unpacked := testenv.Program(t, "tar"), testenv.TempDir(t), testenv.TempDir(t)
	ldflags := strings.ReplaceAll(config.Builds[0].Ldflags[0], "{{ .Version }}", "1.2.3")
	run(t, testenv.Root(t), goEnv(), "go", "build", "-ldflags", ldflags, "-o", built, config.Builds[0].Main)
	archive := filepath.Join(built, "ceconv_"+runtime.GOOS+".tar.gz")
	argv, builds := []string{tar, "-czf", archive, "ceconv"}, filepath.Dir(runtimes.Folder(t))
	for _, pattern := range config.Archives[0].Files {
		from := testenv.Root(t)
		if strings.HasPrefix(pattern, "runtime/") { // a release builds these first
			from = builds
		}
		names, _ := fs.Glob(os.DirFS(from), pattern)
		argv = append(append(argv, "-C", from), names...)
	}
	run(t, built, nil, argv...)
	run(t, unpacked, nil, tar, "-xzf", archive)

	program := filepath.Join(unpacked, "ceconv")
	if out := run(t, unpacked, testenv.NewHome(t).Env(), program, "--version"); !strings.Contains(out, "v1.2.3") {
		t.Errorf("--version prints %q", out)
	}
	convertsAPlugin(t, program, filepath.Join(unpacked, "plugins", "compound-engineering"))

	// It finds the runtime for every platform beside itself.
	plugin := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{"hooks/hooks.json": `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}`})
	if out := run(t, plugin, testenv.NewHome(t).Env(), program, "pack", "."); !strings.Contains(out, "darwin-amd64") || !strings.Contains(out, "windows-arm64") {
		t.Errorf("pack prints %s", out)
	}
}

// clone returns a clone, by URL, of a fresh repository of the work tree, so
// that changes not yet committed count.
func clone(t *testing.T) string {
	git, env := testenv.Program(t, "git"), testenv.NewHome(t).Env()
	origin, dir := testenv.TempDir(t), testenv.TempDir(t)
	run(t, origin, env, git, "init", "-q")
	run(t, origin, env, git, "--work-tree", testenv.Root(t), "add", "-A")
	run(t, origin, env, git, "commit", "-qm", "All")
	run(t, dir, env, git, "clone", "-q", "file://"+filepath.ToSlash(origin), ".")
	return dir
}

func TestInstallFromAGitURL(t *testing.T) {
	t.Parallel()
	checkout, bin := clone(t), testenv.TempDir(t)
	run(t, checkout, goEnv("GOBIN="+bin), "go", "install", "./cmd/ceconv")
	convertsAPlugin(t, filepath.Join(bin, "ceconv"), filepath.Join(checkout, "plugins", "compound-engineering"))

	// The repository is a marketplace of all its plugins.
	plugins, _ := filepath.Glob(filepath.Join(checkout, "plugins", "*", ".claude-plugin"))
	if out := run(t, bin, testenv.NewHome(t).Env(), "./ceconv", "list", "file://"+filepath.ToSlash(checkout)); len(plugins) == 0 || strings.Count(out, "\n") < len(plugins) || !strings.Contains(out, "compound-starter") {
		t.Errorf("of %d plugins, it lists:\n%s", len(plugins), out)
	}
}

func TestAnOutsideModuleUsesTheLibrary(t *testing.T) {
	t.Parallel()
	const module = "github.com/ceconv/ceconv"
	dir := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{
		"go.mod": strings.Replace(testenv.ReadFile(t, testenv.Root(t, "go.mod")), module, "example.invalid/tool", 1),
		"go.sum": testenv.ReadFile(t, testenv.Root(t, "go.sum")),
		"main.go": `package main

import (
	"fmt"
	"os"

	"` + module + `/model"
	"` + module + `/parser"
)

func main() {
	source, err := parser.Load(os.DirFS(os.Args[1]), parser.Options{})
	if err != nil {
		panic(err)
	}
	var plugin *model.Plugin = source.Plugins[0]
	fmt.Println(plugin.Name, len(plugin.Agents))
}
`})
	run(t, dir, goEnv(), "go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+testenv.Root(t))
	if out := run(t, dir, goEnv(), "go", "run", ".", testenv.Root(t, "testdata", "plugins", "toolbox")); out != "toolbox 2\n" {
		t.Errorf("it prints %q", out)
	}
}
