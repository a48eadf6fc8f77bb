package release

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func pages(t *testing.T) []string {
	docs, _ := filepath.Glob(testenv.Root(t, "docs", "*.md"))
	readmes, _ := filepath.Glob(testenv.Root(t, "plugins", "*", "README.md"))
	return append(append(docs, readmes...), testenv.Root(t, "README.md"))
}

func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	sh, block := testenv.Program(t, "sh"), regexp.MustCompile("(?s)```sh\n(.*?)```")
	testenv.Program(t, "git")
	caches := strings.Fields(run(t, "", nil, "go", "env", "GOCACHE", "GOMODCACHE"))
	checkout, ran := clone(t), 0
	for _, page := range pages(t) {
		for _, match := range block.FindAllStringSubmatch(testenv.ReadFile(t, page), -1) {
			home := testenv.NewHome(t)
			env := home.Env("PATH="+filepath.Dir(testenv.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"), "TMPDIR="+testenv.TempDir(t),
				"GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOPROXY=off", "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false")
			// The test command is what is running now.
			run(t, checkout, env, sh, "-ec", strings.ReplaceAll(match[1], "go test ./...", ":"))
			run(t, checkout, env, "git", "clean", "-qdfx")
			ran++
		}
	}
	if ran < 10 {
		t.Errorf("found only %d blocks", ran)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, readme := regexp.MustCompile(`\]\(([^):#]+)[)#]`), testenv.ReadFile(t, testenv.Root(t, "README.md"))
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(testenv.ReadFile(t, page), "code"), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(readme, "(docs/"+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}
