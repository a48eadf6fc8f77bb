package workflow

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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
	f.bash("git push").blocks("would stay behind (src/a.txt)")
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

// lines checks for each command that it is blocked with a text or, with none, allowed.
func (f *fixture) lines(want map[string]string) {
	f.Helper()
	for command, text := range want {
		if got := f.bash(command); (got.Decision == hook.Deny) != (text != "") || !strings.Contains(got.Reason, text) {
			f.Errorf("%s: want %q, got %+v", command, text, got.Result)
		}
	}
}

// newBranch returns a feature whose work has begun on a branch of its own.
func newBranch(t *testing.T) *fixture {
	f := newPlan(t)
	f.git("checkout", "-qb", "work")
	f.check(f.set("phase", "work"))
	return f
}

func TestNothingThatTheChecksSawStaysBehind(t *testing.T) {
	f := newBranch(t)
	f.commit("src/b.txt", "needs new.txt")
	f.write("src/new.txt", "works")
	f.write("README.md", "Hello")
	f.write("notes.md", "A stray note.")
	f.write("old.log", "")
	f.check(os.Chtimes(f.file.Project.Path("old.log"), time.Time{}, time.Now().Add(-time.Hour)))
	f.runGate()
	f.check(f.gates())
	f.lines(map[string]string{
		"git push":                                                  "(README.md, src/new.txt)",
		"git commit -am x && git push":                              "(src/new.txt)",
		"git add . && git commit -m x && git push":                  "(README.md)", // from src
		"git add -A && git commit -m x ../README.md && git push":    "src/new.txt",
		"git add -A ':!new.txt' && git commit -m x && git push":     "src/new.txt",
		"git add $FILES && git commit -m x && git push":             "src/new.txt",
		"git commit -m x && git add -A && git push":                 "src/new.txt",
		"git add -A && git commit -m x && git push":                 "",
		"git add *.txt && git commit -am x && git push":             "",
		"cd .. && git add src README.md; git commit -m x; git push": "",
	})
	f.git("add", "README.md")
	f.bash("git add new.txt && git commit -m x && git push").isSilent()
	f.git("commit", "-qm", "x")
	f.git("checkout", "-q", "main")
	f.bash("git merge work").blocks("(src/new.txt)", "git stash push --include-untracked")

	f.git("checkout", "-q", "work")
	f.git("stash", "push", "--include-untracked", "--", "src/new.txt")
	f.bash("git push").blocks("files have changed")
	f.mend()
	f.bash("git push").isSilent()
}

func TestALineThatChangesTheCodeCannotShipIt(t *testing.T) {
	const split = "separate command"
	f := newBranch(t)
	f.bash("echo x > b.txt && git add -A && git commit -m x && git push").blocks(split)
	f.write(".gitignore", "*.log")
	f.mend()
	f.check(f.gates())
	f.lines(map[string]string{
		"sed -i s/works/fails/ a.txt && git commit -am x && git push": split,
		"echo bad > a.txt; git commit -am x; git push":                split,
		"npx eslint --fix . && git commit -am x && git push":          split,
		"git rm a.txt && git commit -m x && git push":                 split,
		"git stash pop && git commit -am x && git push":               split,
		"git pull --rebase && git push":                               split,
		"git revert HEAD && git push":                                 split,

		"npm test && git push": "",
		"git status > out.log && HUSKY=0 git commit -am \"$(cat <<E\nx\nE\n)\" && git push": "",
		"echo x > /elsewhere/message && git commit -aF /elsewhere/message && git push":      "",
		"echo x >> ../docs/solutions/a.md && git add -A && git commit -m x && git push":     "",
		"git checkout main && git pull && git merge work && git push":                       "",
		"git switch -c hotfix main && sed -i s/a/b/ a.txt && git commit -am x && git push":  "",
	})
}

func TestTheFeaturesCodeIsFollowedToOtherBranches(t *testing.T) {
	const held = "has not been run"
	f := newBranch(t)
	f.check(f.set("mode", "yolo"))
	f.commit("src/a.txt", "still broken")
	f.write("src/a.txt", "half done")
	f.lines(map[string]string{
		"git checkout main && git rebase work && git push":                         held,
		"git checkout main && git pull . work && git push":                         held,
		"git checkout main && git cherry-pick main..work && git push":              held,
		"git checkout main && git reset --hard - && git push":                      held,
		"git checkout main && git checkout work -- . && git commit -m x; git push": held,
		"git branch -f main HEAD && git push origin main":                          held,
		"git fetch . work:main && git push origin main":                            held,
		"git branch -m topic && git push origin topic":                             held,
		"git checkout -b new && git reset --soft main && git commit && git push":   held,
		"git checkout main && git commit -am x && git push":                        held,
		"git checkout main && git checkout - && git push":                          held,

		"git switch -c hotfix main && git push -u origin hotfix":                 "",
		"git tag -a v0.9 -m x main && git push origin v0.9":                      "",
		"git commit -am wip && git checkout -b hotfix main && git push":          "",
		"git stash && git switch -c hotfix main && git commit -am x && git push": "",
	})
	f.git("checkout", "-qb", "clean")
	f.git("reset", "-q", "--soft", "main")
	f.git("commit", "-qm", "squashed")
	f.lines(map[string]string{"git push -u origin clean": held, "gh pr create --fill": held})
	f.git("checkout", "-qfb", "hotfix", "main")
	f.commit("src/a.txt", "a hotfix")
	f.bash("git push").isSilent()
}

func TestAnErrandIsToldFromWorkThatWasNeverAnnounced(t *testing.T) {
	much := strings.Repeat("a line\n", 20)
	for _, c := range []struct {
		before, branch, file, content, after string
		ships                                bool
	}{
		{"fix the typo in util.txt", "", "util.txt", much, "commit and push", true},
		{"fix the typo in the explanation, commit and push", "", "util.txt", "x", "", true},
		{"fix the typo, commit and push", "", "a.txt", "x", "", true},
		{"", "hotfix", "a.txt", much, "", true},
		{"", "urgent", "a.txt", "x", "", true},
		{"fix the typo, commit and push", "", "a.txt", much, "", false},
		{"go ahead", "", "util.txt", "x", "commit and push", false},
		{"build it and push", "", "a.txt", "x", "", false},
		{"yes", "", "a.txt", "x", "fix the typo", false},
		{"fix the typo", "", "a.txt", "x", "now do the plan", false},
		{"", "topic", "a.txt", much, "", false},
		{"", "feat/find", "a.txt", "x", "", false},
	} {
		f := newPlan(t)
		f.write(planFile, "Change src/a.txt.\n**Gate Command:** `"+gateText+"`\n")
		if c.branch != "" {
			f.git("checkout", "-qb", c.branch)
		}
		f.prompt(c.before)
		f.write("src/"+c.file, c.content)
		if c.after != "" {
			f.prompt(c.after)
		}
		pending := f.bash("git add -A && git commit -m x && git push")
		f.commit("src/"+c.file, c.content)
		if got := f.bash("git push"); (got.Decision == hook.Pass) != c.ships || pending.Decision != got.Decision {
			t.Errorf("%+v: got %s, and %s before the commit", c, got.Decision, pending.Decision)
		}
	}
}
