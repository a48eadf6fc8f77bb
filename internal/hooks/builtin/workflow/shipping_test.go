package workflow

import (
	"path/filepath"
	"testing"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/shell"
)

func TestAPlanWithNoCodeHoldsNothingBack(t *testing.T) {
	f := newPlan(t)
	f.commit(planFile, "Change src/b.txt.\n**Gate Command:** `"+gateText+"`\n")
	f.git("checkout", "-qb", "hotfix")
	f.commit("src/a.txt", "hotfix")
	f.bash("git push origin hotfix").isSilent()
	f.git("checkout", "-q", "main")
	f.write(".opencode/agent.js", "installed")
	for _, command := range []string{"git push", "git push origin hotfix", "git merge origin/main", "git merge hotfix", "gh pr create"} {
		f.bash(command).isSilent()
	}

	f.prompt("fix the typo, commit and push").isSilent()
	f.commit("src/typo.go", "// Hello")
	f.bash("git push").isSilent()
	f.commit("src/b.txt", "what the plan is about")
	f.bash("git push").blocks()
	f.prompt("push it").blocks()
}

func TestOnlyWhatHoldsTheFeaturesChangesIsGated(t *testing.T) {
	f := newPlan(t)
	other := testenv.TempDir(t)
	f.git("init", "-q", other)
	f.git("remote", "add", "origin", "https://example.com/o/app.git")
	f.git("checkout", "-qb", "work")
	f.check(f.set("phase", "work"))
	f.write("src/b.txt", "new")
	f.bash("git push").isSilent()
	f.bash("git add -A && git commit -m x && git push").blocks()
	f.commit("src/b.txt", "new")
	f.git("checkout", "-q", "main")
	f.commit("src/fix.txt", "another's")
	f.git("update-ref", "refs/remotes/origin/main", "main")
	f.commit("src/fix.txt", "an errand")
	for command, ships := range map[string]bool{
		"git push": false, "git commit -am x && git push": false, "git merge origin/main": false,
		"git merge work": true, "git push origin work:main": true, "git push --all": true, "git checkout work && git push": true,
	} {
		if got := f.bash(command); (got.Decision == hook.Deny) != ships {
			t.Errorf("on main, %s: got %+v", command, got.Result)
		}
	}
	f.git("checkout", "-q", "work")
	f.git("merge", "-q", "--no-edit", "main")
	for command, ships := range map[string]bool{
		"git merge origin/main": false, "git push origin main": false, "gh pr create -R o/lib": false,
		"git -C " + shell.Quote(other) + " push": false, "cd " + shell.Quote(other) + " && git push": false,
		"git push": true, "git push origin HEAD:main": true, "git checkout main && git merge work": true, "gh pr merge 3 -R o/app": true,
		"git tag v1 && git push origin v1": true, "git push origin $BRANCH": true, "cd $X && git push": true,
	} {
		if got := f.bash(command); (got.Decision == hook.Deny) != ships {
			t.Errorf("on the branch, %s: got %+v", command, got.Result)
		}
	}
}

func TestWorkOnABranchThatTheStateDoesNotNameIsGated(t *testing.T) {
	f := newPlan(t)
	f.check(f.set("phase", "work"))
	f.git("checkout", "-qb", "topic")
	f.commit("src/b.txt", "new")
	f.bash("git push").blocks()
	f.git("checkout", "-q", "main")
	f.bash("git merge topic").blocks()
	f.git("update-ref", "refs/remotes/origin/theirs", "topic")
	f.bash("git merge origin/theirs").isSilent()
	f.bash("git -C ~/elsewhere push origin topic").isSilent()
}

func TestEvidenceIsHeldAgainstTheCommitsThatShip(t *testing.T) {
	f := newPlan(t)
	f.git("checkout", "-qb", "work")
	f.commit("src/a.txt", "still broken")
	f.write("src/a.txt", "works")
	f.runGate()
	f.check(f.gates())
	f.bash("git push").blocks("src/a.txt has uncommitted edits")
	f.commit("src/b.txt", "with a newline\n")
	f.runGate()
	f.git("checkout", "-q", "main")
	f.bash("git merge work").isSilent()

	f.git("checkout", "-q", "work")
	f.commit("src/a.txt", "broken again")
	f.git("checkout", "-q", "main")
	f.mend() // a pass on other code
	f.bash("git merge work").blocks("checkout work", "files have changed")
}

func TestASessionThatMovesIntoAWorkTreeTakesItsWorkAlong(t *testing.T) {
	f := newPlan(t)
	home, tree := f.dir, filepath.Join(testenv.TempDir(t), "tree")
	f.check(f.set("mode", "yolo"))
	f.git("worktree", "add", "-qb", "moved", tree)
	f.dir = tree
	f.commit("src/a.txt", "still broken")
	f.bash("git push").blocks("state gate --feature search -- " + gateText)
	f.call(StopHook(), hook.Input{Event: hook.Stop, SessionID: "another"}).isSilent()
	if _, err := (Caller{Dir: tree, Session: "another"}).Feature(); err == nil {
		t.Error("another session was given the feature")
	}
	if got, err := (Caller{Dir: tree}).Feature(); err != nil || got.Slug != "search" {
		t.Errorf("got %+v, %v", got, err)
	}
	f.mend()
	f.verdict("reviewer", "APPROVE")
	f.check(f.gates())
	f.bash("git push").isSilent()

	f.dir = home
	f.stop("<promise>DONE</promise>").isSilent()
	f.bash("git merge moved").isSilent()

	// The merge makes code that nothing has checked, and it is checked where it is.
	f.commit("src/other.txt", "meanwhile")
	f.git("merge", "-q", "--no-edit", "moved")
	f.bash("git push").blocks("files have changed")
	f.runGate()
	f.verdict("reviewer", "APPROVE")
	f.bash("git push").isSilent()
	f.check(f.finish())
}

func TestNamingAnotherBranchReleasesNothing(t *testing.T) {
	f := newPlan(t)
	f.git("branch", "other")
	f.git("checkout", "-qb", "work")
	f.check(f.set("branch", "work"))
	f.commit("src/b.txt", "new")
	f.refused(f.set("branch", "other"), "cannot leave its branch", "override_reason")
	f.bash("git push").blocks()

	f.git("branch", "-m", "renamed")
	f.check(f.set("branch", "renamed"))
	f.bash("git push").blocks()
	f.check(f.set("override_reason", "that branch is another's"))
	f.check(f.set("branch", "other"))
}

func TestAnUnattendedRunCannotWorkBesideItsBranch(t *testing.T) {
	f := newPlan(t)
	f.check(f.set("mode", "yolo"))
	f.git("branch", "other")
	f.git("checkout", "-qb", "work")
	f.check(f.set("branch", "other"))
	f.commit("src/b.txt", "new")
	f.bash("git push").blocks()
}
