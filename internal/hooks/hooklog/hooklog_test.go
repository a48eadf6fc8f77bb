package hooklog

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
)

func play(dir, session, command string, result hook.Result, failure error, vars ...string) {
	Start("acme", command, &hook.Input{SessionID: session, Event: hook.PreToolUse}).End(dir, result, failure, func() []string { return vars })
}

func TestFrozenLog(t *testing.T) {
	runs := Read("testdata")
	want := Run{
		Version: 1, Time: time.Date(2026, 12, 30, 10, 0, 0, 123456789, time.UTC), Host: "codex", Session: "s1",
		Plugin: "kit", Folder: "/home/dev/app/.codex/ceconv/kit", Event: "PreToolUse", Tool: "Bash",
		Hook: "python3 ${CLAUDE_PLUGIN_ROOT}/guard.py", Answer: Failed, Milliseconds: 31,
		Failure: "it exited with status 1: Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'",
	}
	if len(runs) != 2 || runs[0] != want || runs[1].Answer != "deny" {
		t.Errorf("got %+v", runs)
	}
}

func TestDamagedAndNewerLinesAreSkipped(t *testing.T) {
	dir := t.TempDir()
	add(filepath.Join(dir, runsFile), []byte("{\"version\":2,\"hook\":\"new\"}\n{\"version\":1,\"ho\n"))
	play(dir, "s", "ours", hook.Result{}, nil)
	if runs := Read(dir); len(runs) != 1 || runs[0].Hook != "ours" {
		t.Errorf("got %+v", runs)
	}
}

func TestACrashCountsUntilAnotherSession(t *testing.T) {
	dir := t.TempDir()
	crashed := func() (hooks []string) {
		for _, r := range Crashes(Read(dir)) {
			hooks = append(hooks, r.Hook)
		}
		return hooks
	}
	play(dir, "one", "flaky", hook.Result{}, errors.New("boom"))
	play(dir, "one", "blocks", hook.Result{Decision: hook.Deny}, nil)
	play(dir, "two", "other", hook.Result{}, nil)

	var group sync.WaitGroup // far more than the log holds, from hooks that run at once
	for range 4 {
		group.Go(func() {
			for range 1500 {
				play(dir, "one", "flaky", hook.Result{}, nil)
			}
		})
	}
	group.Wait()
	if got := crashed(); !slices.Equal(got, []string{"flaky"}) {
		t.Errorf("after later runs passed: %q", got)
	}
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		info, _ := file.Info()
		if info.Size() > fullFile+4096 || len(files) > 4 || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s, one of %d files, has %d bytes and mode %v", info.Name(), len(files), info.Size(), info.Mode())
		}
	}
	play(dir, "two", "flaky", hook.Result{}, nil)
	if got := crashed(); got != nil {
		t.Errorf("after a new session: %q", got)
	}
}

func TestALabelIsOneLine(t *testing.T) {
	if got := Label("Judge this:\r\n\n  1. Is it done?\n"); got != "Judge this: 1. Is it done?" {
		t.Errorf("the label is %q", got)
	}
}

func TestNoSecretIsLogged(t *testing.T) {
	dir, token := t.TempDir(), "ghp_"+strings.Repeat("a1B2c3", 6)
	stderr := "bad key plum-tree and pear tree\nGET https://me:hunter2@example.com/\n" + strings.Repeat("x", 230) + " " + token + "\n4\n5\n6\n7\nValueError: last"
	play(dir, "s", "check --password=swordfish "+token, hook.Result{Reason: "REASON", Context: "CONTEXT"}, errors.New(stderr),
		"API_TOKEN=plum-tree", "CLAUDE_PLUGIN_OPTION_PHRASE=pear tree", "EDITOR=last")
	text, _ := os.ReadFile(filepath.Join(dir, runsFile))
	for _, hidden := range []string{"plum", "pear", "hunter2", "a1B2", "swordfish", "REASON", "CONTEXT"} {
		if strings.Contains(string(text), hidden) {
			t.Errorf("%s is in %s", hidden, text)
		}
	}
	if failure := Read(dir)[0].Failure; !strings.HasPrefix(failure, "bad key ***") || !strings.HasSuffix(failure, "4\n...\nValueError: last") {
		t.Errorf("the failure is %q", failure)
	}
}

func TestAFailureDoesNotRepeatTheInput(t *testing.T) {
	const status = "it exited with status 1: "
	in := &hook.Input{Cwd: "/srv/shop", Prompt: "dear diary", ToolInput: []byte(`{"command": "git status\nlogin -xSommer2024 p@s$w! /srv/shop"}`)}
	for failure, want := range map[string]string{
		`Command ['false', 'git status\nlogin -xSommer2024 p@s$w!']`: `Command ['false', 'git ***\n*** *** ***']`,
		`bad value (Sommer2024), or Somme...`:                        `bad value (***), or ***...`,
		`cannot parse "dear diary"`:                                  `cannot parse "*** ***"`,
		`/srv/shop/guard.py: KeyError: 'command'`:                    `/srv/shop/guard.py: KeyError: 'command'`,
	} {
		dir := t.TempDir()
		var detached Run
		if err := json.Unmarshal(jsontext.Line(Start("acme", "guard.py", in)), &detached); err != nil {
			t.Fatal(err)
		}
		detached.End(dir, hook.Result{}, errors.New(status+failure), func() []string { return []string{"PWD=/srv/shop"} })
		if got := Read(dir)[0]; got.Failure != status+want || got.Input != nil {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestABuiltInsCrashIsLogged(t *testing.T) {
	state := t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	b := Watch(hook.Builtin{Name: "guard", Events: []string{hook.PreToolUse}, OnCrash: hook.Deny, Run: func(hook.Call) hook.Result { panic("oops") }})
	answer := b.Answer([]byte("{}"), nil, func(string) string { return "" })
	if runs := Read(filepath.Join(state, "ceconv")); len(runs) != 1 || !strings.Contains(runs[0].Failure, "oops") || !strings.Contains(string(answer), "deny") {
		t.Errorf("it answered %s, and the log has %+v", answer, runs)
	}
}

func BenchmarkRun(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		play(dir, "session", `python3 "${CLAUDE_PLUGIN_ROOT}/hooks/guard.py"`, hook.Result{}, nil)
	}
}
