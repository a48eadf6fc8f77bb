package project

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func repository(t testing.TB, files map[string]string) (Project, func(...string)) {
	testenv.SetHome(t)
	p := Project{Root: testenv.WriteFiles(t, testenv.TempDir(t), files), Git: true}
	git := func(args ...string) {
		t.Helper()
		if out, err := exec.Command(testenv.Program(t, "git"), append([]string{"-C", p.Root}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	git("init", "-q")
	return p, git
}

func TestFind(t *testing.T) {
	testenv.SetHome(t)
	top := Project{Root: testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{
		"clone/.git/HEAD": "", "clone/a/docs/plans/p.md": "", "clone/a/.git/placeholder": "", "clone/tree/.git": "gitdir: x",
		"plans/docs/plans/p.md": "", "saved/.x.local.md": "", "saved/a/f": "", "bare/a/f": "",
	})}
	for dir, want := range map[string]string{"clone/a/docs": "clone", "clone/tree": "clone/tree", "plans/docs": "plans", "saved/a": "saved", "bare/a": "bare/a"} {
		if got := Find(top.Path(dir)); got.Root != top.Path(want) {
			t.Errorf("from %s: got %s, want %s", dir, got.Root, want)
		}
	}
}

func TestIgnoreFallsBackToGitignore(t *testing.T) {
	p, _ := repository(t, map[string]string{".gitignore": "a\r\nb"})
	// A file in the folder's place stops root too, as a mode would not.
	if err := os.RemoveAll(p.Path(".git/info")); err != nil {
		t.Fatal(err)
	}
	testenv.WriteFiles(t, p.Root, map[string]string{".git/info": ""})
	for _, want := range []string{".gitignore", ""} {
		if got, err := p.Ignore(StateFile("x")); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if got := testenv.ReadFile(t, p.Path(".gitignore")); got != "a\r\nb\r\n# ceconv workflow state\r\n.*.local.md\r\n" || !p.ignores(scratchFile) {
		t.Errorf("got %q", got)
	}
}

func TestIgnoreInALinkedWorkTree(t *testing.T) {
	p, git := repository(t, nil)
	git("commit", "-qm", "x", "--allow-empty")
	git("worktree", "add", "-q", "tree")
	tree := Find(p.Path("tree"))
	if _, err := tree.Ignore(StateFile("x")); err != nil || !tree.ignores(StateFile("x")) || tree.Has(".gitignore") {
		t.Errorf("it is not ignored privately: %v", err)
	}
}

func TestReplaceStaysInTheProject(t *testing.T) {
	outside, p := Project{Root: t.TempDir()}, Project{Root: t.TempDir()}
	for link, target := range map[string]string{OwnDir: outside.Root, scratchFile: outside.Path("f")} {
		if err := os.Symlink(target, p.Path(link)); err != nil {
			t.Skip(err)
		}
	}
	if p.Replace(OwnDir+"/f", nil) == nil || p.Replace("f", nil) != nil || outside.Has("f") {
		t.Error("a link was followed")
	}
}

func TestFingerprintFollowsContentAlone(t *testing.T) {
	p, git := repository(t, map[string]string{"a": "1", "b": "1", ".gitignore": "out\n"})
	write := func(name, content string) func() {
		return func() { testenv.WriteFiles(t, p.Root, map[string]string{name: content}) }
	}
	commit := func() { git("add", "-A"); git("commit", "-qm", "x") }
	last := ""
	for i, step := range []struct {
		do      func()
		changes bool
	}{
		{func() {}, true}, {commit, false}, {write("a", "1"), false}, {write("a", "2"), true}, {write("new", ""), true},
		{func() { os.Remove(p.Path("b")) }, true}, {commit, false},
		{write("out", "x"), false}, {write("plan.md", "x"), false}, {write(StateFile("x"), "x"), false}, {write(OwnDir+"/x", "x"), false},
		{write(PlansDir+"/other.md", "x"), false}, {write(brainstormsDir+"/idea.md", "x"), false}, {write(PlansDir+"/build.js", "x"), true},
		{func() { git("init", "-q", "inner") }, true}, {write("inner/a", "x"), true},
	} {
		step.do()
		got, err := p.Fingerprint("plan.md")
		if err != nil || (got != last) != step.changes {
			t.Errorf("step %d: changed is %t (%v)", i, got != last, err)
		}
		last = got
	}
}

func BenchmarkFingerprint(b *testing.B) {
	files := map[string]string{}
	for i := range 2000 {
		files[fmt.Sprintf("%d/%d.go", i%40, i)] = fmt.Sprintf("%8000d", i)
	}
	p, _ := repository(b, files)
	for b.Loop() {
		if _, err := p.Fingerprint(); err != nil {
			b.Fatal(err)
		}
	}
}
