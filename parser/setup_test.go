package parser_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ceconv/ceconv/parser"
)

func TestInstructions(t *testing.T) {
	for _, c := range []struct {
		name  string
		files map[string]string
		want  string
	}{
		{"order", map[string]string{
			"CLAUDE.local.md": "l", ".claude/rules/b/c.md": "r", ".claude/CLAUDE.md": "d", "CLAUDE.md": "c", "web/CLAUDE.md": "w",
			"AGENTS.md": "a", "node_modules/x/CLAUDE.md": "n",
		}, `c; d; r; w in "web"; personal l;`},
		{"AGENTS.md stands in", map[string]string{"AGENTS.md": "a @b", "b": "b"}, "a @b; b;"},
		{"what is an import", map[string]string{
			"CLAUDE.md": "@a. (@n) **@b** `@n` me@n @c#x @d\\ e\n\n    @n\n\n<!-- @n -->\n", "a": "A", "b": "B", "c": "C", "d e": "D", "n": "N",
		}, "@a. (@n) **@b** `@n` me@n @c#x @d\\ e\n\n    @n; A; B; C; D;"},
		{"four hops", map[string]string{"CLAUDE.md": "@1", "1": "@2", "2": "@3", "3": "@4", "4": "4 @5", "5": "5"}, "4 @5; !import-depth 4:1"},
		{"as people save it", map[string]string{".claude/rules/a.md": "\ufeff---\r\npaths: src/*.{a,b}, lib\r\n---\r\nx\r\n@no.md\r\n"},
			"x\n@no.md for [src/*.{a,b} lib]; !import-missing .claude/rules/a.md:5"},
		{"outside", map[string]string{"CLAUDE.md": "@../x @~/y @.git/config", ".git/config": "token"},
			"!import-missing CLAUDE.md:1 !import-missing CLAUDE.md:1 !import-missing CLAUDE.md:1"},
	} {
		fsys := fstest.MapFS{}
		for name, text := range c.files {
			fsys[name] = &fstest.MapFile{Data: []byte(text)}
		}
		src, err := parser.Load(fsys, parser.Options{Scope: parser.ProjectScope})
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		var got []string
		setup := src.Plugins[0].Setup
		for _, i := range setup.Instructions {
			if i.Folder != "" {
				i.Text += fmt.Sprintf(" in %q", i.Folder)
			} else if i.Paths != nil {
				i.Text += fmt.Sprint(" for ", i.Paths)
			}
			got = append(got, i.Text+";")
		}
		for _, i := range setup.Personal.Setup.Instructions {
			got = append(got, "personal "+i.Text+";")
		}
		for _, d := range src.Diagnostics {
			got = append(got, "!"+d.Rule+" "+d.Pos.String())
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", c.name, got, c.want)
		}
	}
}
