package perm

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestRestricting(t *testing.T) {
	dir := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{"key.cfg": "", "web/page": ""})
	if err := os.Symlink("key.cfg", filepath.Join(dir, "alias")); err != nil {
		t.Skip("needs links")
	}
	rules := ParseAll([]string{"Read(./key.cfg)", "Read(secrets/**)", "Read(*.pem)", "Read(!public.pem)", "Read(~/.ssh/**)", "Edit(/locked/**)", "Bash(git push:*)",
		"WebFetch(domain:a.test)"})
	file := func(tool, name string) Call { return Call{Tool: tool, Input: map[string]any{"file_path": name}} }
	for want, calls := range map[bool][]Call{
		true: {
			Bash("A=1 git push >log"), Bash("cat key.cfg"), Bash("cd web && head -n 1 ../key.cfg"), Bash("wc -l <key.cfg"), Bash("cat key.c*"),
			Bash("cat alias"), Bash("cp key.cfg x"), Bash("grep -A 3 x web/secrets/a"), Bash("sed -n 1p a.pem"), Bash("cat $HOME/.ssh/id"),
			Bash("echo x >locked/f"), Bash("touch locked/f"), Bash("mv x locked/"), Bash("rm -r locked"), Bash("sh -c 'cat key.cfg'"),
			Bash("cp -t web key.cfg"), Bash("git show HEAD:key.cfg"), file("Read", "~/.ssh/id"),
			{Tool: "WebFetch", Input: map[string]any{"url": "https://A.test./x"}},
			file("Read", "web/key.cfg"), file("Write", "key.cfg"), file("Write", "locked/a/b"),
		},
		false: {
			Bash("git pushy"), Bash("echo key.cfg"), Bash("grep key.cfg .gitignore"), Bash("cat locked/f public.pem"), Bash("git add key.cfg"),
			file("Read", "locked/f"), file("Write", "web/locked/f"),
		},
	} {
		for _, c := range calls {
			c.Dir, c.Project, c.Home = filepath.ToSlash(dir), filepath.ToSlash(dir), "/home/dev"
			if rule, got := Restricting(rules, c); got != want {
				t.Errorf("%s %v: restricted is %t (by %s), want %t", c.Tool, c.Input, got, rule, want)
			}
		}
	}
}
