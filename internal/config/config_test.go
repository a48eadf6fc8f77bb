package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

// load reads the two files from a subfolder of the project.
func load(t *testing.T, user, project string) (Config, []model.Diagnostic) {
	testenv.SetHome(t)
	testenv.WriteFiles(t, filepath.Dir(UserFile()), map[string]string{Name: user})
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{Name: project, ".git/HEAD": "", "sub/x": ""})
	return Load(filepath.Join(dir, "sub"))
}

func TestVersion1IsReadHoweverItIsSaved(t *testing.T) {
	want := Config{
		Version:       1,
		BashGuard:     BashGuard{[]string{"git clean *"}, []string{"terraform destroy *"}, []string{"data"}, []string{"dist"}},
		SecretGuard:   SecretGuard{[]string{"id_rsa"}, []string{"testdata/"}, true},
		DeletionGuard: DeletionGuard{[]string{"docs/plans/"}},
		LinkCheck:     LinkCheck{[]string{"drafts/"}},
		Permitter:     Permitter{Never: []string{"git push *"}},
	}
	text := testenv.ReadFile(t, "testdata", "v1.toml")
	for _, text := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
		if got, faults := load(t, text, ""); !reflect.DeepEqual(got, want) || faults != nil {
			t.Errorf("got %+v, %v", got, faults)
		}
	}
}

func TestAProjectAddsButCannotLoosen(t *testing.T) {
	got, faults := load(t, "[bash-guard]\nask = ['a']\n[secret-guard]\nno-exemptions = true",
		"[bash-guard]\nask = ['b']\ndisposable = ['src']\n[secret-guard]\nno-exemptions = false")
	if !slices.Equal(got.BashGuard.Ask, []string{"a", "b"}) || got.BashGuard.Disposable != nil || !got.SecretGuard.NoExemptions {
		t.Errorf("got %+v", got)
	}
	if len(faults) != 1 || faults[0].Rule != "config-not-trusted" || faults[0].Line != 3 {
		t.Errorf("got %+v", faults)
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		says string
	}{
		{"[bash-guard]\n\nprotcted = []", 3, `unknown key "bash-guard.protcted" Did you mean "protected"?`},
		{"[bash_guard]\nask = []", 1, `Did you mean "bash-guard"?`},
		{"[permitter]\nzzzzzz = 1", 2, "use one of: never, harmless."},
		{"[bash-guard]\nask = 'x'", 2, "bash-guard.ask must be a list"},
		{"\n[bash-guard", 2, "Correct that line"},
		{"# new\nversion = 2\nfuture = 1", 2, "format version 2"},
		{"version = 2\nbash-guard = 1", 1, "Update ceconv"},
	} {
		got, faults := load(t, "[bash-guard]\ndeny = ['kept']", c.text)
		if len(faults) != 1 || faults[0].Severity != model.Error || faults[0].Line != c.line ||
			!strings.Contains(faults[0].What+" "+faults[0].Fix, c.says) {
			t.Errorf("%q: got %#v", c.text, faults)
		}
		if len(got.BashGuard.Deny) != 1 {
			t.Errorf("%q cost the user's settings", c.text)
		}
	}
}

func TestAnUnknownKeyCostsOnlyItself(t *testing.T) {
	if got, _ := load(t, "", "[bash-guard]\nwhat = 1\nask = ['a']"); len(got.BashGuard.Ask) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestTheSearchStopsAtTheRepository(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{Name: "", "clone/.git/HEAD": ""})
	if file := ProjectFile(filepath.Join(dir, "clone")); file != "" {
		t.Errorf("found %s", file)
	}
}

func TestADeviceIsNotRead(t *testing.T) {
	testenv.SetHome(t)
	dir := t.TempDir()
	if err := os.Symlink(os.DevNull, filepath.Join(dir, Name)); err != nil {
		t.Skip(err)
	}
	if _, faults := Load(dir); len(faults) != 1 || !strings.Contains(faults[0].What, "not a regular file") {
		t.Errorf("got %+v", faults)
	}
}

func TestOnlyAProjectsFileMustBeSmall(t *testing.T) {
	user := "[bash-guard]\ndeny = [\n" + strings.Repeat("'a long line of a long list',\n", 3000) + "]"
	for _, project := range []string{strings.Repeat("[[a]]\n", 1000), strings.Repeat("#", 40000)} {
		got, faults := load(t, user, project)
		if len(got.BashGuard.Deny) != 3000 || len(faults) != 1 || !strings.Contains(faults[0].What, "limit for a project") {
			t.Errorf("got %d rules and %d faults", len(got.BashGuard.Deny), len(faults))
		}
	}
}
