package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// The TestCase tests check each line of an EXPECT.md in testdata/cases. Those
// leave names open, so items are found by the text that they send the model.

// eachCase converts a case in both targets and passes on the full report.
func eachCase(t *testing.T, name string, test func(t *testing.T, p *Project, printed string)) {
	t.Parallel()
	Each(t, Targets(), func(t *testing.T, p *Project) {
		p.Write(treeOf(t, caseFolder(t, name, "before")))
		test(t, p, p.Add(caseFolder(t, name, "plugin"), "--verbose"))
	})
}

func caseFolder(t *testing.T, elem ...string) string {
	return testenv.Root(t, append([]string{"testdata", "cases"}, elem...)...)
}

// treeOf returns the text of each file under dir, if it exists, without .git.
func treeOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".git" || name == "." && os.IsNotExist(err):
			return fs.SkipDir
		case err == nil && !entry.IsDir():
			files[name] = testenv.ReadFile(t, filepath.Join(dir, name))
		}
		return err
	})
	must(t, err)
	return files
}

// invokeAll runs everything that the user can invoke, and returns by name the
// text that reached the model.
func invokeAll(s *Session, v Inventory, args string) map[string]string {
	texts := map[string]string{}
	for _, name := range v.Commands {
		texts[name] = s.Command(name, args).Text()
	}
	return texts
}

// nameWith returns the one name whose text has the marker.
func nameWith(t *testing.T, texts map[string]string, marker string) string {
	t.Helper()
	var names []string
	for name, text := range texts {
		if strings.Contains(text, marker) {
			names = append(names, name)
		}
	}
	if len(names) != 1 {
		t.Fatalf("want one item with %q, got %q among %q", marker, names, slices.Sorted(maps.Keys(texts)))
	}
	return names[0]
}

// invocation returns what the user types to start a command or skill.
func invocation(c Client, name string) string {
	if c == Codex {
		return "$" + name
	}
	return "/" + name
}

// cleanInventory returns what the client loaded, of which it rejected nothing.
func cleanInventory(t *testing.T, s *Session) Inventory {
	t.Helper()
	v := s.Inventory()
	for _, complaint := range v.Rejected {
		t.Errorf("the client complains: %s", complaint)
	}
	return v
}

func wantNames(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// lineWith returns the first line of text that has the marker.
func lineWith(t *testing.T, text, marker string) string {
	t.Helper()
	for line := range strings.Lines(text) {
		if strings.Contains(line, marker) {
			return line
		}
	}
	t.Fatalf("no line has %q in text that ends:\n%s", marker, ending(text))
	return ""
}
