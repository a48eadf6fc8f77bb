package plugins_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// ask runs the script on plan.md, with the programs in files' bin first on PATH.
func ask(t *testing.T, cli string, files map[string]string) (string, error) {
	t.Helper()
	script := testenv.Root(t, "plugins", starter, "skills", "second-opinion", "scripts", "ask.sh")
	dir := testenv.WriteFiles(t, t.TempDir(), files)
	return shell(t, dir, `PATH=$PWD/bin:$PATH sh "$SCRIPT" plan.md`, "SCRIPT="+script, "CECONV_SECOND_OPINION="+cli)
}

func TestSecondOpinionGetsMoreTimeForLongerDocuments(t *testing.T) {
	sleep := testenv.Program(t, "sleep")
	for lines, seconds := range map[int]int{100: 120, 299: 120, 300: 180, 500: 180, 800: 180, 801: 240} {
		out, err := ask(t, "codex", map[string]string{
			"plan.md":   strings.Repeat("a line\n", lines-1) + "a last line with no end",
			"bin/codex": "#!/bin/sh\nexec " + sleep + " 60\n",
			// The time is up at once, but only if it was the right time.
			"bin/sleep": fmt.Sprintf("#!/bin/sh\n[ \"$1\" = %d ]\n", seconds),
		})
		if want := fmt.Sprintf("no answer in %d seconds", seconds); err == nil || !strings.Contains(out, want) {
			t.Errorf("%d lines: want %q, got %v\n%s", lines, want, err, out)
		}
	}
}

func TestSecondOpinion(t *testing.T) {
	const reports = "#!/bin/sh\necho \"files: [$(ls -A)]\"; cat\n"
	for _, c := range []struct {
		name, cli, program, want string
		fails                    bool
	}{
		{"is off by default", "", "#!/bin/sh\nexit 9\n", "is off", false},
		{"gets the document", "codex", reports, "--- plan.md ---\nTHE-PLAN", false},
		{"starts in an empty folder", "codex", reports, "files: []", false},
		{"runs only a known CLI", "true", reports, "Fix:  Set it to claude, codex, opencode or pi.", true},
		{"says why the CLI failed", "codex", "#!/bin/sh\necho 'not signed in' >&2; exit 3\n", "not signed in", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, err := ask(t, c.cli, map[string]string{"plan.md": "THE-PLAN\n", "bin/codex": c.program})
			if (err != nil) != c.fails || !strings.Contains(out, c.want) {
				t.Errorf("want %q, got %v\n%s", c.want, err, out)
			}
		})
	}
}
