package guard

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func (s site) git(t testing.TB, args ...string) {
	t.Helper()
	if out, err := s.tryGit(t, args...); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (s site) tryGit(t testing.TB, args ...string) (string, error) {
	cmd := exec.Command(testenv.Program(t, "git"), append([]string{"-C", s.project, "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// repository returns a project in which scripts/convert.sh has a caller and
// scripts/unused.sh has none.
func repository(t testing.TB, more map[string]string) site {
	files := map[string]string{
		"scripts/convert.sh": "# usage: convert.sh FILE\n",
		"scripts/unused.sh":  "# usage: unused.sh\n",
		"run.sh":             "set -e\nbash scripts/convert.sh data\n",
	}
	maps.Copy(files, more)
	s := scratch(t, files)
	s.git(t, "init", "-q")
	s.git(t, "add", ".")
	return s
}

func TestDeletingACalledFileIsDenied(t *testing.T) {
	s := repository(t, map[string]string{"drop.patch": "--- a/scripts/convert.sh\n+++ /dev/null\n", ".gitignore": "*.patch\n"})
	mentions(t, s.bash(t, DeletionGuard(), "rm scripts/convert.sh").Reason, "scripts/convert.sh", "run.sh:2: bash scripts/convert.sh data")
	s.expect(t, DeletionGuard(), hook.Deny,
		"rm -f ./scripts/convert.sh", "git rm scripts/convert.sh", "git -C scripts rm -f convert.sh", "unlink scripts/convert.sh",
		"cd scripts && rm convert.sh", "rm -r scripts", "git rm -r scripts/", "rm scripts/c*.sh", "rm scripts/{unused,convert}.sh",
		"git rm '*vert.sh'", "sudo sh -c 'rm "+s.project+"/scripts/convert.sh'", "find scripts -name 'conv*' -delete",
		`find . -name convert.sh -exec rm {} \;`, `for f in scripts/*.sh; do rm "$f"; done`, "git apply drop.patch",
		"apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: scripts/convert.sh\n*** End Patch\nEOF")
}

func TestAFileThatFindMayDeleteCounts(t *testing.T) {
	s := repository(t, map[string]string{"docs/a.bak": "a.bak"})
	s.expect(t, DeletionGuard(), hook.Deny, "find . -delete", "find . -type f -delete", "find scripts/convert.sh -delete", "find . -iname 'CONV*' -delete", "find . -path '*/scripts/c*' -delete",
		"find . -name a.bak -delete -o -name convert.sh -delete", "find . -type f -mtime +1 -delete", "find . ! -name run.sh -delete",
		"find docs scripts -name '*.sh' -delete", "find . -name 'conv*' | xargs rm", "f='scripts/c*'; rm $f", "git rm :/scripts/convert.sh", "npx rimraf scripts",
		`d=$(mktemp -d); d=$(cat list); rm -r "$d"`)
	s.expect(t, DeletionGuard(), hook.Pass, "find docs scripts -name '*.bak' -delete", `find . \( -name '*.bak' -o -iname '*.orig' \) -mtime +1 -delete`,
		"find . -type d -empty -delete", `$DOCKER rm -f "$id"`, "find . -name '*.bak' | xargs rm -f", "find . -path ./docs -prune -o -name '*.orig' -exec rm {} +",
		`for f in scripts/*.sh; do rm -f "${f%.sh}.o"; done`, `cd "$(git rev-parse --show-toplevel)" && rm -rf node_modules`)
}

func TestAHostsPatchThatDeletesACalledFileIsDenied(t *testing.T) {
	s := repository(t, nil)
	for want, extra := range map[hook.Decision]map[string]any{
		hook.Deny: {"ceconv_removes_file": true},
		hook.Pass: {},
	} {
		extra["tool_name"], extra["tool_input"] = "Edit", map[string]string{"file_path": s.project + "/scripts/convert.sh"}
		if got := s.send(t, DeletionGuard(), extra); got.Decision != want {
			t.Errorf("%v: got %s, want %s", extra, got.Decision, want)
		}
	}
}

func TestDeletingAFileWithoutCallersIsSilent(t *testing.T) {
	s := repository(t, map[string]string{"CHANGELOG.md": "Added unused.sh\n", "other.sh": "my-unused.sh unused.shx unused.sh.bak lib/unused.sh\n"})
	s.expect(t, DeletionGuard(), hook.Pass,
		"rm scripts/unused.sh", "git rm scripts/u*.sh", "rm run.sh scripts/convert.sh", "git rm --cached scripts/convert.sh",
		"rm missing.txt", "rm -f *.log", "rm scripts", "echo rm scripts/convert.sh", "rm /etc/convert.sh", "find . -name '*.pyc' -delete")
}

func TestIgnoredAndTemporaryFoldersAreSilent(t *testing.T) {
	s := repository(t, map[string]string{
		".gitignore": "dist/\n", "dist/out.js": "unused.sh", "node_modules/a/cli.js": "unused.sh", "tmp/note.txt": "unused.sh",
		"Makefile": "dist/out.js node_modules/a/cli.js tmp/note.txt",
	})
	s.expect(t, DeletionGuard(), hook.Pass, "rm -rf node_modules", "rm -rf dist tmp", "rm dist/*.js", "rm scripts/unused.sh",
		`rm -rf "node_modules/$name"`, "rm /var/cache/build-$$", `f=$(mktemp); rm -f "$f"`, `rm "$TMPDIR/x"`)
}

func TestAFailedSearchIsDenied(t *testing.T) {
	s := repository(t, nil)
	testenv.WriteFiles(t, s.project, map[string]string{".git/index": "damaged"})
	got := s.bash(t, DeletionGuard(), "rm scripts/unused.sh")
	if got.Decision != hook.Deny {
		t.Errorf("got %s", got.Decision)
	}
	mentions(t, got.Reason, "search for callers failed", "index", "try again")
}

func TestAWildcardThatCannotBeResolvedIsDenied(t *testing.T) {
	repository(t, nil).expect(t, DeletionGuard(), hook.Deny, `rm "$DIR"/*.sh`, `cd "$X" && rm *.sh`, "rm $(cat list)", "ls | xargs rm", "rm scripts/$name")
}

func TestAtMostSixCallersAreListedCodeFirst(t *testing.T) {
	files := map[string]string{"README.md": "See convert.sh"}
	for i := range 8 {
		files[fmt.Sprintf("job%d.sh", i)] = "convert.sh\nconvert.sh\n"
	}
	reason := repository(t, files).bash(t, DeletionGuard(), "rm scripts/convert.sh").Reason
	if strings.Count(reason, ":1: ") != 6 || strings.Contains(reason, "README") || !strings.Contains(reason, "and 4 more") {
		t.Error(reason)
	}
}

func TestWhatCountsAsACall(t *testing.T) {
	for _, c := range []struct {
		file, caller, text string
		calls              bool
	}{
		{"bin/x.sh", "hooks.json", `"${CLAUDE_PLUGIN_ROOT}/bin/x.sh"`, true},
		{"bin/x.sh", "bin/y.sh", `. "$DIR/x.sh"`, true},
		{"bin/x.sh", "lib/y.sh", `"$(dirname "$0")/../bin/x.sh"`, true},
		{"bin/x.sh", "Dockerfile", "CMD /app/bin/x.sh", true},
		{"bin/x.sh", "skills/a/SKILL.md", "Run x.sh.\r\n", true},
		{"bin/build", "Makefile", "\t./bin/build", true},
		{"bin/build", "notes.md", "then build it", false},
		{"a/my file.txt", "x.sh", `cat "a/my file.txt"`, true},
		{"a/résumé.txt", "x.sh", "cat a/résumé.txt", true},
		{".babelrc", "x.sh", "cp .babelrc out", true},
		{"src/util.ts", "src/a/b.ts", `import { x } from '../util'`, true},
		{"src/util.ts", "src/b.ts", `import { x } from "./util.js"`, true},
		{"src/lib/util.ts", "app/b.tsx", `import x from '@/lib/util'`, true},
		{"src/db/index.js", "src/b.js", `require('./db')`, true},
		{"src/util.ts", "src/b.ts", `import { x } from 'util'`, false},
		{"src/util.ts", "src/b.ts", `const util = 1`, false},
		{"pkg/tools.py", "main.py", "from pkg.tools import x", true},
		{"pkg/tools.py", "pkg/a.py", "from . import b, tools", true},
		{"pkg/tools.py", "pkg/a.py", "from .tools import x", true},
		{"pkg/tools.py", "Makefile", "\tpython -m pkg.tools", true},
		{"pkg/tools.py", "main.py", "from other import tools", false},
		{"pkg/tools.py", "pkg/sub/a.py", "from ..tools import x", true},
		{"pkg/tools.py", "pkg/sub/a.py", "from .tools import x", false},
		{"pkg/tools.py", "pkg/a.py", "import os, tools", true},
		{"pkg/tools.py", "tests/a.py", "sys.path.append(x)\nimport tools", true},
		{"pkg/tools.py", "main.py", "from pkg import (  # all\n    other,  # (old)\n\n    tools as t,\n)", true},
		{"pkg/tools.py", "pkg/a.py", "from . import b, \\\r\n    c, \\\r\n    tools", true},
		{"pkg/tools.py", "main.py", "from other import (\n    tools,\n)", false},
		{"pkg/tools.py", "main.py", "from pkg import (\n    a,  # tools\n    b as tools,\n)\ntools = 1", false},
		{"s/config.json", "a.py", "# see https://example.com:8443/s/config.json", false},
		{"lib/util.ts", "a.ts", `import x from "https://example.com/lib/util"`, false},
		{"s/config.json", "a.md", "[https://example.com](s/config.json)", true},
		{"s/config.json", "a.sh", "curl http://localhost:3000/s/config.json", true},
		{"s/config.json", "a.sh", "tool file://./s/config.json", true},
		{"pkg/json.py", "main.py", "import json", false},
		{"test.py", "notes.md", "`python -m pytest` runs the test suite", false},
		{"test.py", "x.sh", "git commit -m test", false},
		{"test.py", "a.py", "import os  # for the test", false},
		{"test.py", "a.py", "import unittest as test", false},
		{"test.py", "a.py", "    from the test suite, we know", false},
		{"test.py", "x.sh", "python3 -u -m test", true},
		{"src/util.ts", "app/b.ts", `import x from './util'`, false},
		{"data.json", "a.js", "await data.json()", false},
		{"lib/a.rb", "lib/b.rb", "require_relative 'a'", true},
		{"src/net.rs", "src/main.rs", "pub mod net;", true},
		{"a/README.md", "index.md", "[x](README.md)", false},
		{"a/README.md", "index.md", "[x](a/README.md#top)", true},
		{"a/README.md", "b/c/notes.md", "see README.md", false},
		{"x.sh", "data.bin", "\x00x.sh", false},
	} {
		s := scratch(t, map[string]string{c.file: "", c.caller: c.text, "README.md": ""}) // outside git
		if got := s.bash(t, DeletionGuard(), "rm '"+c.file+"'"); (got.Decision == hook.Deny) != c.calls {
			t.Errorf("%q in %s, deleting %s: got %s\n%s", c.text, c.caller, c.file, got.Decision, got.Reason)
		}
	}
}

func TestACommittedLineDoesNotCallANewFile(t *testing.T) {
	s := repository(t, map[string]string{"README.md": "Try it in test.py, which writes out.txt.\n", "main.py": "import os\n"})
	s.commit(t)
	testenv.WriteFiles(t, s.project, map[string]string{"test.py": "", "out.txt": "", "helper.py": "", "other.py": "", "new.py": "import other\n",
		"README.md": "Try it in test.py, which writes out.txt.\nMore.\n", "main.py": "import os\nimport helper\n"})
	s.git(t, "add", "out.txt")
	s.expect(t, DeletionGuard(), hook.Pass, "rm test.py", "rm out.txt scripts/unused.sh")
	s.expect(t, DeletionGuard(), hook.Deny, "rm helper.py", "rm other.py", "rm test.py scripts/convert.sh", "find . -delete")
}

func TestALinkIsACaller(t *testing.T) {
	s := repository(t, nil)
	if err := os.Symlink("scripts/unused.sh", filepath.Join(s.project, "tool")); err != nil {
		t.Skip(err)
	}
	mentions(t, s.bash(t, DeletionGuard(), "rm scripts/unused.sh").Reason, "tool:1")
}

func TestTheSearchRunsNothingFromTheRepository(t *testing.T) {
	const mark = "#!/bin/sh\n: > ran\n"
	s := repository(t, map[string]string{"monitor": mark, "bin/git": mark})
	s.git(t, "config", "core.fsmonitor", s.project+"/monitor")
	s.git(t, "config", "core.pager", s.project+"/monitor")
	mentions(t, s.bash(t, DeletionGuard(), "rm scripts/convert.sh").Reason, "run.sh:2")
	t.Setenv("PATH", s.project+"/bin")
	mentions(t, s.bash(t, DeletionGuard(), "rm scripts/unused.sh").Reason, "no git outside the project")
	if _, err := os.Stat(s.project + "/ran"); err == nil {
		t.Error("the repository's program ran")
	}
}

func BenchmarkDeletionGuard20000Files(b *testing.B) {
	files, text := map[string]string{}, strings.Repeat("export const value = convert(input, './helper') // an ordinary line\n", 60)
	for i := range 20_000 {
		files[fmt.Sprintf("src/p%d/file%d.ts", i/100, i)] = text
	}
	s := repository(b, files)
	for _, c := range []struct {
		name, command string
		want          hook.Decision
	}{
		{"rare-name", "rm scripts/unused.sh", hook.Pass},
		{"name-on-every-line", "rm scripts/convert.sh", hook.Deny},
		{"folder", "rm -r src/p7", hook.Pass},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if got := s.bash(b, DeletionGuard(), c.command); got.Decision != c.want {
					b.Fatal(got)
				}
			}
		})
	}
}
