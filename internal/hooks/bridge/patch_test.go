package bridge

import (
	"reflect"
	"strings"
	"testing"
)

func paths(p *patch) []string {
	var names []string
	for _, f := range p.files {
		names = append(names, f.path)
	}
	return names
}

func TestEveryFileOfAPatchIsFound(t *testing.T) {
	for text, want := range map[string][]string{
		"*** Begin Patch\r\n*** Add File: a b\r\n+1\r\n*** End Patch\r\n":     {"a b"},
		"<<EOF\n*** Begin Patch\n  *** Delete File:a\n*** End Patch\nEOF":     {"a"},
		"*** Add File: a\n+*** Add File: text\n \t*** Delete File: b\u00a0\n": {"a", "b"},
		"*** Update File: a\n@@\n *** Delete File: text\n-1\n*** Add File: b": {"a", "b"},
	} {
		if got := paths(parsePatch(text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestRewritingAPatch(t *testing.T) {
	p := parsePatch("*** Add File: a\n+1\n*** Update File: b\n@@ func\n x\n-1\n+2\n*** End of File\n*** Update File: c\n@@\n-1\n@@\n-2\n*** End Patch")
	got, err := p.rewrite(map[int]edit{0: {"z", "", "*** Delete File: y\n\n"}, 1: {"b", "x\n1", "3"}, 2: {"d", "1\n2", ""}})
	const want = "*** Add File: z\n+*** Delete File: y\n+\n*** Update File: b\n@@ func\n-x\n-1\n+3\n*** End of File\n*** Update File: d\n@@\n-1\n@@\n-2\n*** End Patch"
	if err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
	for _, e := range []edit{{"c", "1\n2", "3"}, {"c\n*** Delete File: y", "1\n2", ""}} {
		if _, err := p.rewrite(map[int]edit{2: e}); err == nil {
			t.Errorf("%+v cannot be applied", e)
		}
	}
}

// FuzzPatch checks that no file hides from hooks, and that the text which a
// hook puts in a file cannot add a file to the patch.
func FuzzPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Add File: a\n+1\n*** Delete File: b\n*** End Patch\n", "one\n*** Add File: c\n")
	f.Add("*** Update File: a\n*** Move to: b\n@@ x\n keep\n\n-1\n+2\n*** End of File\n", "")
	f.Fuzz(func(t *testing.T, text, content string) {
		p := parsePatch(text)
		headers := 0
		for line := range strings.Lines(text) {
			if _, _, ok := cutHeader(line); ok {
				headers++
			}
		}
		if len(p.files) < headers {
			t.Fatalf("found %d of %d files", len(p.files), headers)
		}
		for i, file := range p.files[:min(len(p.files), 8)] {
			e := p.edit(file)
			e.after = content
			if rewritten, err := p.rewrite(map[int]edit{i: e}); err == nil && !reflect.DeepEqual(paths(parsePatch(rewritten)), paths(p)) {
				t.Fatalf("the files change in %q", rewritten)
			}
		}
	})
}
