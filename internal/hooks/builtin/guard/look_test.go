package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func (s site) commit(t testing.TB) {
	s.git(t, "add", ".")
	s.git(t, "commit", "-qm", "Work")
}

func (s site) write(t testing.TB, files map[string]string) { testenv.WriteFiles(t, s.project, files) }

// clean returns a repository on main in which all is committed, but for build output.
func clean(t testing.TB) site {
	s := scratch(t, map[string]string{
		".gitignore": "dist/\ndata/\n.env\n*.o\n/target/*\n/env/\nnode_modules\n", "src/a.go": "a", "src/b.go": "b", "docs/a.md": "a", "web/c.ts": "c",
		"dist/js/app.js": "", "web/dist/app.js": "", "src/a.o": "", "target/debug/app": "", "env/pyvenv.cfg": "", "web/node_modules/x/y.js": "",
	})
	s.git(t, "init", "-q", "--initial-branch=main")
	s.commit(t)
	return s
}

func (s site) asks(t *testing.T, command string, parts ...string) {
	t.Helper()
	s.expect(t, BashGuard(), hook.Ask, command)
	mentions(t, s.bash(t, BashGuard(), command).Reason, parts...)
}

func TestNothingIsAskedWhenNothingWouldBeLost(t *testing.T) {
	clean(t).expect(t, BashGuard(), hook.Pass,
		"git checkout .", "git restore src", "git checkout -f main", "git switch -f main", "git reset --hard", "git checkout HEAD -- src", "git checkout src/a.go",
		"git clean -fd", "git clean -fdx", "git checkout . && git clean -fd", "git status && git -C web clean -fd",
		"git stash clear", "git stash drop", "git branch -D gone", `git checkout -- "$f"`, "git rm -rf docs",
		"rm -rf dist", "rm -r dist/js web/dist target env", "rm -rf target/debug/app", "rm -rf dist/*", "cd web && rm -rf dist", "npm run build && rm -rf dist", "rm -rf docs", "rm src/*",
		"rm -rf missing", "npx rimraf 'dist/**'", "find . -name '*.o' -delete", "find . -name dist -type d -exec rm -rf {} +",
		"find . -name __pycache__ | xargs rm -rf", "rsync -a --delete web/dist/ dist/", "rm -rf dist && mkdir dist && rm -rf docs")
}

func TestAQuestionNamesWhatWouldGo(t *testing.T) {
	s := clean(t)
	s.write(t, map[string]string{"src/a.go": "edited", "src/b.go": "staged", "src/é new.go": "", "data/train.csv": "", "web/.env": ""})
	s.git(t, "add", "src/b.go")
	s.asks(t, "git checkout .", "1 file with uncommitted edits: src/a.go.")
	s.asks(t, "git reset --hard", "2 files with uncommitted edits: src/a.go, src/b.go.")
	s.asks(t, "git clean -fd", "1 untracked file: src/é new.go.")
	s.asks(t, "git clean -fdXq", "2 ignored files", "data/train.csv, web/.env.")
	s.asks(t, "rm -rf data", "data/train.csv")
	s.asks(t, "rm -r src", "src/a.go, src/b.go; and 1 untracked file")
	s.asks(t, "rm -rf .git", "git's own history: .git.")
	s.expect(t, BashGuard(), hook.Ask,
		"cd docs && git checkout ..", "git -C src restore a.go", "git checkout src", "git checkout main src/b.go", "git restore -SW src/b.go", "git checkout '*.go'",
		"git checkout -- src/*.go", "git checkout -f", "cd docs && git reset --hard", "git switch --discard-changes main", "git rm -f src/b.go", `git restore "$f"`,
		"git checkout --theirs .", "echo c | git clean -id", "git -C web clean -fx", "rm -rf web", "rm -rf *", "rm src/*.go", "rm -rf ./d*", "find . -name '*.csv' -delete", "find . -type f -delete",
		"find src -type f | xargs rm", "find . -name __pycache__ | xargs rm -rf", "rsync -a --delete dist/ src/", "npx rimraf 'src/**/*.go'", "D=data; rm -rf $D")
	s.expect(t, BashGuard(), hook.Pass,
		"git checkout docs", "cd docs && git checkout .", "git restore src/b.go", "git restore --staged .", "git clean -fd docs", "git clean -fd -e '*.go'", "git clean -nd",
		"git checkout main", "rm -rf docs dist", "find . -name '*.md' -delete", "rsync -a --delete ../docs ./")
}

func TestOtherWaysToLoseTheSameWork(t *testing.T) {
	s := clean(t)
	s.write(t, map[string]string{"lib/tmp/file.rb": "a"})
	s.commit(t)
	s.write(t, map[string]string{"src/a.go": "edited", "lib/tmp/file.rb": "edited", "tmp/scratch.txt": ""})
	s.asks(t, "rm -rf lib/tmp", "1 file with uncommitted edits: lib/tmp/file.rb.")
	for _, command := range []string{
		"git show HEAD:src/a.go > src/a.go", "git diff | git apply -R", "git diff -- src | git apply --reverse",
		"git diff | patch -R -p1", "git diff -R src | patch -p 1", "patch -Rp1 < <(git diff)",
		"yes | git checkout -p", "yes | git checkout -p HEAD", "yes | git checkout -p -- src", "echo a | git restore --patch",
		"mv src /tmp/old && rm -rf /tmp/old", "mv src/a.go tmp/ && rm -rf tmp", "mv -t tmp src; rm -r tmp/*", "mv src /tmp/x-$$; rm -rf /tmp/x-$$",
		`t=$(mktemp -d); trap 'rm -rf "$t"' EXIT; mv src "$t"`,
		`python3 -c "import shutil; shutil.rmtree('src')"`, "python - <<'E'\nimport shutil\nshutil.rmtree(\"src\", ignore_errors=True)\nE",
		`node -e "fs.rmSync('src', {recursive: true})"`, `ruby -e 'FileUtils.rm_rf "src"'`,
	} {
		s.asks(t, command, "src/a.go")
	}
	s.expect(t, BashGuard(), hook.Pass,
		"rm -rf tmp", "git show HEAD:src/b.go > src/b.go", "git show HEAD:src/a.go > /tmp/a.go", "git diff docs | git apply -R", "git diff | git apply -R --check",
		"git diff docs | patch -R -p1", "git diff | patch -R --dry-run", "git diff; patch -R < fix.patch", "git checkout -p", "yes | git checkout -p docs", "yes | git reset -p",
		"mv src /tmp/old", "rm -rf /tmp/old; mv src /tmp/old", "mv src /tmp/old && rm -rf /tmp/other", "mv docs dist /tmp/old && rm -rf /tmp/old",
		`t=$(mktemp -d); mv src "$t"; make; mv "$t/src" .; rm -rf "$t"`,
		`python3 -c "import shutil; shutil.rmtree('dist')"`, `python3 -c "shutil.rmtree(d)"`, `node -e "fs.rmSync('src/a.go')"`)
}

func TestAListIsJudgedByWhatItHolds(t *testing.T) {
	s := clean(t)
	s.write(t, map[string]string{"src/a.go": "edited", "src/__pycache__/a.pyc": "", "notes/a.txt": ""})
	for _, command := range []string{
		"for f in $(find src -type f); do rm $f; done", "FILES=$(find src -name '*.go'); rm $FILES", `find src | while read f; do rm "$f"; done`,
		`find . | grep -E "(__pycache__|\.go$)" | xargs rm -rf`, "find . -type f | grep src | xargs rm", "find src -type f | grep src | xargs rm",
		"find . | grep -v pyc | xargs rm", "find . | grep 'a.g[o]' | xargs rm",
	} {
		s.asks(t, command, "src/a.go")
	}
	s.expect(t, BashGuard(), hook.Ask, `git status --porcelain | cut -c4- | while read f; do rm "$f"; done`, `grep -rl x src | while read f; do rm "$f"; done`,
		"find docs | grep -o src | xargs rm -r")
	s.expect(t, BashGuard(), hook.Pass, "for f in $(find docs -type f); do rm $f; done", "rm $(find . -name '*.md')",
		`find . | grep -E "(__pycache__|\.pyc$)" | xargs rm -rf`, `find . | grep '/__pycache__$\|\.pyc$' | xargs rm -rf`)
}

func TestTheTopOfTheRepositoryIsKnown(t *testing.T) {
	const top = `"$(git rev-parse --show-toplevel)"`
	s := clean(t)
	s.write(t, map[string]string{"src/a.go": "edited"})
	s.expect(t, BashGuard(), hook.Pass, "cd "+top+" && rm -rf dist", "cd docs && ROOT="+top+` && rm -rf "$ROOT/dist"`)
	s.asks(t, "cd docs && cd "+top+" && rm -rf src", "src/a.go")
	s.expect(t, BashGuard(), hook.Ask, "cd new && cd "+top+" && rm -rf dist")
	s.expect(t, BashGuard(), hook.Deny, "rm -rf "+top)
}

func TestAnEarlierCommandMayChangeTheAnswer(t *testing.T) {
	s := clean(t)
	s.asks(t, "npm run format && git checkout .", "`npm run format` may change it first")
	s.expect(t, BashGuard(), hook.Ask,
		"echo x > new.txt; git clean -fd", "git stash pop && git reset --hard", "git fetch && git reset --hard main", "git stash && git stash drop", "rm .gitignore && git clean -fd",
		"mv src dist/ && rm -rf dist", "echo > .gitignore && rm -rf dist", "make && rm -rf docs", "mkdir new && cp ../x new && rm -rf new",
		"trap 'git checkout .' EXIT; make", "while true; do git checkout .; make; done", "git reset --soft HEAD~1 && git reset --hard",
		"git branch -D a && git branch -D b", "git --work-tree=../x checkout .", "GIT_DIR=../x git reset --hard", `cd "$X" && git clean -fd`)
	s.expect(t, BashGuard(), hook.Pass, "git checkout . && make", "timeout 5 git clean -fd; make ${X:-all}", "git checkout main && git branch -D a")
}

func TestWhatGitDoesNotNoticeIsStillWork(t *testing.T) {
	s := clean(t)
	s.git(t, "update-index", "--assume-unchanged", "docs/a.md")
	s.git(t, "init", "-q", "web/vendored")
	s.write(t, map[string]string{"docs/a.md": "edited"})
	s.expect(t, BashGuard(), hook.Ask, "rm -rf docs", "git checkout docs", "rm -rf web", "git clean -ffd")
	s.write(t, map[string]string{".git/index": "damaged"})
	s.asks(t, "git checkout src", "cannot be checked", "index")
}

func TestBeingIgnoredIsNotEnough(t *testing.T) {
	s := clean(t)
	s.write(t, map[string]string{"build/make.sh": "", "app/[id]/page.ts": ""})
	s.commit(t)
	s.write(t, map[string]string{"build/data/a.csv": "", "data/build/a.csv": "", "data/run.o": "", "app/[id]/page.ts": "edited"})
	s.expect(t, BashGuard(), hook.Ask, "rm -rf build", "rm -rf data/build", "rm -rf data", "rm -rf app/[id]")
}

func TestCommitsAndStashesThatWouldGo(t *testing.T) {
	s := clean(t)
	s.git(t, "branch", "merged")
	s.git(t, "checkout", "-qb", "spike")
	s.write(t, map[string]string{"spike.txt": "committed"})
	s.commit(t)
	s.asks(t, "git reset --hard HEAD~1", "1 commit that no other branch or tag has", "Work")
	s.git(t, "checkout", "-q", "main")
	s.expect(t, BashGuard(), hook.Ask, "git branch -D merged spike", "git branch -f spike", "git checkout -B spike main", "git branch -M merged spike",
		"git fetch -f origin main:spike", "git pull origin +main:refs/heads/spike", "git fetch origin '+refs/heads/*:refs/heads/*'", "git update-ref -m x refs/heads/spike main")
	s.expect(t, BashGuard(), hook.Pass, "git fetch origin main:spike", "git fetch -f origin main:merged main:new spike", "git fetch -f --dry-run origin main:spike",
		"git fetch origin +spike:refs/remotes/origin/spike", "git update-ref refs/heads/merged spike", "git update-ref refs/heads/spike spike")
	s.expect(t, BashGuard(), hook.Pass, "git branch -D merged", "git reset --hard spike", "git checkout -B merged spike", "git switch -C new")
	s.git(t, "branch", "copy", "spike")
	s.expect(t, BashGuard(), hook.Pass, "git branch -D spike")
	s.expect(t, BashGuard(), hook.Ask, "git branch -D spike copy")

	s.write(t, map[string]string{"spike.txt": "untracked here"})
	s.asks(t, "git checkout -f spike", "1 untracked file: spike.txt")
	s.git(t, "stash", "push", "-um", "half done")
	s.asks(t, "git stash drop", "1 stashed change: On main: half done")
	s.expect(t, BashGuard(), hook.Pass, "git stash drop 'stash@{1}'")
}

func TestResolvingAConflictPasses(t *testing.T) {
	s := clean(t)
	for _, branch := range []string{"one", "two"} {
		s.git(t, "checkout", "-qb", branch, "main")
		s.write(t, map[string]string{"src/a.go": branch})
		s.commit(t)
	}
	s.git(t, "read-tree", "-m", "main", "two", "one")
	s.expect(t, BashGuard(), hook.Pass, "git checkout --theirs src/a.go", "git checkout --ours .", "git checkout one -- src/a.go", "git restore -s HEAD src/a.go", "git rm -f src/a.go")
	s.expect(t, BashGuard(), hook.Ask, "git reset --hard")
}

func TestGivingUpLosesOnlyEditsBesideTheConflict(t *testing.T) {
	for _, operation := range []string{"rebase", "merge", "cherry-pick"} {
		s, abort := clean(t), "git "+operation+" --abort"
		for branch, file := range map[string]string{"one": "one.txt", "two": "two.txt"} {
			s.git(t, "checkout", "-qb", branch, "main")
			s.write(t, map[string]string{"src/a.go": branch, file: "merges cleanly"})
			s.commit(t)
		}
		s.git(t, "checkout", "-q", "two")
		s.write(t, map[string]string{"src/b.go": "staged"})
		s.git(t, "add", ".")
		s.asks(t, "git reset --merge", "src/b.go")
		s.expect(t, BashGuard(), hook.Pass, abort) // there is nothing to abort
		s.commit(t)

		if out, _ := s.tryGit(t, operation, "one"); !strings.Contains(out, "CONFLICT") {
			t.Fatal(out)
		}
		s.expect(t, BashGuard(), hook.Pass, abort, "git reset --merge")
		s.write(t, map[string]string{"src/a.go": "resolved", "untracked.txt": ""})
		s.git(t, "add", "src/a.go")
		s.expect(t, BashGuard(), hook.Pass, abort, "git reset --merge")

		s.write(t, map[string]string{"two.txt": "by hand"})
		if operation == "rebase" {
			s.asks(t, "git rebase --skip", "1 file with uncommitted edits: two.txt.")
		} else {
			s.expect(t, BashGuard(), hook.Pass, abort)
		}
		s.git(t, "add", "two.txt")
		s.asks(t, abort, "1 file with uncommitted edits: two.txt.")
	}
}

func TestAForcedRemovalOfAWorktree(t *testing.T) {
	s, other := clean(t), filepath.Join(testenv.TempDir(t), "hotfix")
	s.git(t, "worktree", "add", "-q", other)
	s.expect(t, BashGuard(), hook.Pass, "git worktree remove --force "+other)
	testenv.WriteFiles(t, other, map[string]string{"src/a.go": "edited"})
	s.asks(t, "git worktree remove --force "+other, "src/a.go")
	s.asks(t, "git -C "+other+" checkout .", "src/a.go")
}

func TestAHostThatHidesTheWorkingFolder(t *testing.T) {
	s := clean(t)
	s.write(t, map[string]string{"src/a.go": "edited", "src/notes/a.txt": ""})
	s.env = map[string]string{hook.EnvHost: "other"}
	s.expect(t, BashGuard(), hook.Ask, "git checkout -- a.go", "rm -rf notes")
	s.expect(t, BashGuard(), hook.Pass, "rm -rf dist docs/dist")
}

func TestOnlyASuspectCommandPaysForALook(t *testing.T) {
	s, bin := clean(t), testenv.TempDir(t)
	if err := os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\n: > \"$0.ran\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	s.expect(t, BashGuard(), hook.Pass, "git status", "git checkout main", "git checkout -b x", "git push", "rm a.txt", "rm -rf node_modules", "find . -name x", "git stash pop")
	if ondisk.Taken(filepath.Join(bin, "git.ran")) {
		t.Error("git was run")
	}
	if s.bash(t, BashGuard(), "git checkout ."); !ondisk.Taken(filepath.Join(bin, "git.ran")) {
		t.Error("git was not run")
	}
}
