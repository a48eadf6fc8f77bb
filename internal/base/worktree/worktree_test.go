package worktree

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestEachKindOfCheckoutListsItsWorktrees(t *testing.T) {
	dir := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{
		"plain/.git/HEAD": "", "plain/.git/worktrees/a/gitdir": "../../../../a/.git\n", "a/.git": "gitdir: ../plain/.git/worktrees/a\n",
		"module/.git": "gitdir: ../store\n", "store/worktrees/b/gitdir": "../../../b/.git\n", "b/.git": "gitdir: ../store/worktrees/b\n",
		"plain/sandboxed/.git/.keep": "",
	})
	at := func(name string) string { return filepath.Join(dir, name) }
	for top, want := range map[string]string{"plain": "a", "a": "a", "module": "b", "b": "b"} {
		if got := Linked(at(top)); !slices.Equal(got, []string{at(want)}) {
			t.Errorf("%s lists %v", top, got)
		}
	}
	if Main(at("a")) != at("plain") || IsLinked(at("module")) || Top(at("plain/sandboxed")) != at("plain") {
		t.Errorf("main: %s; a submodule is linked: %t; top: %s", Main(at("a")), IsLinked(at("module")), Top(at("plain/sandboxed")))
	}
}
