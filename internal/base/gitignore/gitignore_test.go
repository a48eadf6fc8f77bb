package gitignore

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestAgreesWithGit(t *testing.T) {
	files := map[string]string{
		File:          "\ufeff# a\r\n*.log\r\n!keep.log\ndist/\n/top\ndocs/*.md\n**/gen\nout/**\n!out/in\n*.py[cod]\n{a,b}\nend\\ \nspace  \n" + Pattern("odd [1] *") + "\n",
		"sub/" + File: "!a.log\n/own\nx/**/y\n",
	}
	names := []string{
		"a.log", "keep.log", "sub/a.log", "sub/b.log", "dist/keep.log", "sub/dist", "top", "sub/top", "docs/a.md", "docs/deep/a.md", "gen/a",
		"sub/gen", "out/in", "out/a/b", "a.pyc", "a.py", "a", "{a,b}", "end ", "space", "odd [1] *", "odd 1 x", "own", "sub/own", "sub/x/y", "sub/x/1/2/y",
	}
	for _, name := range names {
		files[name] = ""
	}
	dir := testenv.WriteFiles(t, testenv.TempDir(t), files)
	cmd := exec.Command(testenv.Program(t, "sh"), "-c", "git init -q && git ls-files -z --others --exclude-standard")
	cmd.Dir, cmd.Env = dir, testenv.NewHome(t).Env()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	rules, from := Above(path.Join(dir, "sub"))
	tree := New(func(dir string) string { return rules[dir] })
	for _, name := range names {
		if want := !slices.Contains(strings.Split(string(out), "\x00"), name); tree.Ignores(name, false) != want || from != "sub" {
			t.Errorf("%s: git says %v", name, want)
		}
	}
}
