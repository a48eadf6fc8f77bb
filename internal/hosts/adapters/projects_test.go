//go:build unix

package adapters

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/builtin"
)

func TestAScriptStartsInTheSessionsFolder(t *testing.T) {
	w := newWorld(t)
	sub, linked := filepath.Join(w.project, "sub"), filepath.Join(w.project, "linked")
	testenv.WriteFiles(t, w.project, map[string]string{"sub/a": "", "linked/.git": "gitdir: ../.git/worktrees/linked\n", "linked/sub/a": ""})
	link := filepath.Join(testenv.TempDir(t), "link")
	if err := os.Symlink(sub, link); err != nil {
		t.Fatal(err)
	}
	self, _ := os.Executable()
	h := before(`test -d "$CLAUDE_PLUGIN_DATA" && grep -qF "\"cwd\":\"$WANT" && echo "$PWD|$CLAUDE_PROJECT_DIR|$CECONV_HOST|$CECONV_RECORD|${PATH%%:*}" >&2; exit 2`)
	for _, c := range []struct {
		data       hookdata.Data
		from, want string
	}{
		{hookdata.Data{}, sub, sub},
		{hookdata.Data{Project: true}, sub, sub},
		{hookdata.Data{Project: true}, link, sub},
		// The hooks of a .claude folder name their scripts from the top of the checkout.
		{hookdata.Data{Project: true, Loose: true}, link, w.project},
		{hookdata.Data{Project: true, Loose: true}, linked + "/sub", linked},
	} {
		t.Chdir(c.from)
		t.Setenv("WANT", c.want)
		c.data.Plugin = "p"
		dir := w.install(c.data)
		want := strings.Join([]string{c.want, c.want, "codex", filepath.Join(dir, "record.json"), filepath.Dir(self)}, "|")
		if r := w.codex(dir, h.Words(), object{"tool_name": "Bash", "cwd": c.from}); r.Reason != want {
			t.Errorf("got %s\nwant %s", r.Reason, want)
		}
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheStricterCopyOfAPluginDecides(t *testing.T) {
	w := newWorld(t)
	h := before("sh ${CLAUDE_PLUGIN_ROOT}/g.sh")
	dirs := []string{
		w.install(hookdata.Data{Plugin: "p", Project: true, Handlers: []hookdata.Handler{h}}),
		w.install(hookdata.Data{Plugin: "p", Handlers: []hookdata.Handler{h}}),
	}
	for strict := range dirs {
		testenv.WriteFiles(t, dirs[strict], map[string]string{"root/p/g.sh": "exit 2"})
		testenv.WriteFiles(t, dirs[1-strict], map[string]string{"root/p/g.sh": "exit 0"})
		if r := w.openCode(use("bash", "command", "ls"), dirs...); r.Decision != "deny" {
			t.Errorf("OpenCode: %+v", r)
		}
		w.codex(dirs[1-strict], h.Words(), use("Bash", "command", "ls"))
		if r := w.codex(dirs[strict], h.Words(), use("Bash", "command", "ls")); r.Decision != hook.Deny {
			t.Errorf("Codex: %+v", r)
		}
	}
}

func TestAGuardRefusesOnlyWhenTheFaultIsOurs(t *testing.T) {
	w := newWorld(t)
	h := before("${CLAUDE_PLUGIN_ROOT}/guard.sh")
	dir := w.install(hookdata.Data{Plugin: "p", Handlers: []hookdata.Handler{h}})
	expect := func(state, decision string) {
		t.Helper()
		first, second := w.codex(dir, h.Words(), use("Bash", "command", "ls")), w.openCode(use("bash", "command", "ls"), dir)
		if first.Decision.String() != decision || second.Decision != decision {
			t.Errorf("%s: got %+v and %+v", state, first, second)
		}
	}
	expect("the plugin's files are missing", "deny")
	testenv.WriteFiles(t, dir, map[string]string{"root/p/guard.sh": "#!/bin/sh\nexit 1\n"})
	expect("the script fails", "pass")
	testenv.WriteFiles(t, dir, map[string]string{hookdata.DataFile: "<<<<<<<"})
	expect("the data is damaged", "deny")
	t.Setenv(hookdata.EnvUnguarded, "1")
	expect("the user has chosen to go on", "pass")
}

func TestBuiltinHooksThatGuardNothingAreKnown(t *testing.T) {
	for _, b := range builtin.All() {
		if slices.Contains(b.Events, hook.PreToolUse) && hookdata.IsAdvisory("ceconv hook "+b.Name) != (b.OnCrash == hook.Pass) {
			t.Errorf("%s: a crash means %v, and hookdata.IsAdvisory does not agree", b.Name, b.OnCrash)
		}
	}
}
