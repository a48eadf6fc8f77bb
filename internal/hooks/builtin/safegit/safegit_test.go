package safegit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestRunsNothingThatTheRepositorySupplies(t *testing.T) {
	testenv.SetHome(t)
	dir, marker := testenv.TempDir(t), filepath.Join(testenv.TempDir(t), "ran")
	script := "#!/bin/sh\necho \"$0\" >> '" + marker + "'\n"
	testenv.WriteFiles(t, dir, map[string]string{"sub/a.txt": "one\n", "bin/git": script, "bin/tool": script, ".gitattributes": "*.txt filter=f diff=d\n"})
	setUp := exec.Command("sh", "-ec", `chmod +x bin/*; git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm first
		for key in core.fsmonitor core.pager filter.f.clean filter.f.process diff.d.textconv diff.d.command diff.external; do git config $key "$PWD/bin/tool"; done
		git config filter.f.required true; echo two > sub/a.txt`)
	setUp.Dir = dir
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("PATH", filepath.Join(dir, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	for _, command := range []string{"status --porcelain", "diff HEAD", "ls-files --modified", "log -p"} {
		words := strings.Fields(command)
		if out, err := Run(t.Context(), filepath.Join(dir, "sub"), words[0], words[1:]...); err != nil || !strings.Contains(out, "a.txt") {
			t.Errorf("git %s = %q, %v", command, out, err)
		}
	}
	if _, err := Run(t.Context(), dir, "commit"); err == nil {
		t.Error("git commit was accepted")
	}
	if err := Command(t.Context(), dir, "tool").Run(); err == nil {
		t.Error("the project's tool was found")
	}
	if ran, err := os.ReadFile(marker); err == nil {
		t.Errorf("these ran: %s", ran)
	}
}
