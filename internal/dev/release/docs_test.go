package release

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func pages(t *testing.T) []string {
	docs, _ := filepath.Glob(testenv.Root(t, "docs", "*.md"))
	readmes, _ := filepath.Glob(testenv.Root(t, "plugins", "*", "README.md"))
	return append(append(docs, readmes...), testenv.Root(t, "README.md"), testenv.Root(t, "CHANGELOG.md"), testenv.Root(t, "CONTRIBUTING.md"))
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
			testenv.WriteFiles(t, home.Dir, map[string]string{".claude/CLAUDE.md": "Answer briefly.\n"}) // the reader uses Claude Code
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
	link, readme := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), testenv.ReadFile(t, testenv.Root(t, "README.md"))
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(testenv.ReadFile(t, page), "code"), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchorsOf(testenv.ReadFile(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(readme, name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}

// anchorsOf returns the anchors that GitHub gives a page's headings.
func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, strings.ToLower(strings.ReplaceAll(punctuation.ReplaceAllString(heading[1], ""), " ", "-")))
	}
	return anchors
}

func TestTheManualGivesEachClientsVersionOnce(t *testing.T) {
	pins, _ := filepath.Glob(testenv.Root(t, "emit", "*", "driver", "npm-package"))
	if len(pins) == 0 {
		t.Fatal("found no pinned client")
	}
	for _, file := range pins {
		pin := strings.TrimSpace(testenv.ReadFile(t, file))
		version := pin[strings.LastIndex(pin, "@")+1:]
		with := slices.DeleteFunc(pages(t), func(page string) bool { return !strings.Contains(testenv.ReadFile(t, page), version) })
		if !slices.Equal(with, []string{testenv.Root(t, "README.md")}) {
			t.Errorf("only the README must give the version of %s, but it is in %q", pin, with)
		}
	}
}
