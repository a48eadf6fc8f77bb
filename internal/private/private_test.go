package private

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func load(t *testing.T, text string, vars ...string) (*Store, error) {
	if !filepath.IsAbs("/") {
		t.Skip("the sample's name comes from a POSIX path")
	}
	home := testenv.WriteFiles(t, t.TempDir(), map[string]string{".local/share/ceconv/private/c8909f297298600a-kit.json": text})
	return Load(env.Env{Home: home, Vars: vars}, "/home/dev/app/.codex", "kit")
}

// The sample, and its file's name, are what users have stored: they must never change.
func TestFrozenStore(t *testing.T) {
	s, err := load(t, testenv.ReadFile(t, "testdata", "v1.json"), "CLAUDE_PLUGIN_OPTION_KEY=other", "REGION=mine", "CLAUDE_PLUGIN_OPTION_B=b")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{Variable("key"): "stored", "REGION": "mine", Variable("b"): "b", Variable("c"): ""} {
		if got, ok := s.Get(name); got != want || ok != (want != "") {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestAStoreThatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{`{"version": 2, "values": []}`: "install a newer ceconv", `{"values": hunter2}`: "is damaged"} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
