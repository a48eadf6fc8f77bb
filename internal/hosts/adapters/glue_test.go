//go:build unix

package adapters

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

// An installation is a converted plugin on disk, and the lines that Codex would run.
type installation struct {
	testing.TB
	home      testenv.Home
	dir, root string
	runtime   string
	lines     []string
}

func install(t testing.TB, target emit.Target, userScope bool, p *model.Plugin) *installation {
	in := &installation{TB: t, home: testenv.NewHome(t), dir: filepath.Join(testenv.TempDir(t), "it's here")}
	in.root, in.runtime = filepath.Join(in.dir, "."+target.Name()), in.home.Path(".local/share/ceconv/bin/ceconv")
	var options emit.Options
	if userScope {
		in.root = in.home.Path("my root")
		options.UserRoot = in.root
	}
	p.Name, p.FS = "p", fstest.MapFS{}
	bundle := target.Emit(p, options)
	for _, f := range bundle.Files {
		testenv.WriteFiles(t, in.root, map[string]string{f.Path: f.Content})
	}
	for _, entry := range bundle.Entries {
		var group struct{ Hooks []struct{ Command string } }
		in.must(json.Unmarshal(entry.Value, &group))
		in.lines = append(in.lines, group.Hooks[0].Command)
	}
	in.must(os.MkdirAll(filepath.Join(in.dir, "sub"), 0o755))
	in.must(os.MkdirAll(filepath.Dir(in.runtime), 0o755))
	in.must(os.Symlink(testenv.Binary(t), in.runtime))
	return in
}

func (in *installation) must(err error) {
	in.Helper()
	if err != nil {
		in.Fatal(err)
	}
}

// run starts a program in a subfolder, and returns its exit status and output.
func (in *installation) run(input string, argv ...string) string {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = filepath.Join(in.dir, "sub"), in.home.Env("PATH=/usr/bin:/bin"), strings.NewReader(input)
	out, _ := cmd.CombinedOutput()
	return fmt.Sprintf("%d %s", cmd.ProcessState.ExitCode(), out)
}

const bashEvent = `{"session_id":"s","cwd":"/","hook_event_name":"PreToolUse",%s"tool_name":"Bash","tool_input":{"command":"touch x"}}`

func TestCodexGlue(t *testing.T) {
	parent := fmt.Sprintf(bashEvent, "")
	child := func(agent string) string { return fmt.Sprintf(bashEvent, `"agent_id":"1","agent_type":"`+agent+`",`) }
	const open, closed, limits, check = 0, 1, 2, 3
	cases := []struct {
		line                      int
		input                     string
		working, missing, damaged string // what the result starts with
	}{
		{open, parent, `0 {"hookSpecificOutput"`, "0 ", "1 ceconv hook run: "},
		{closed, parent, "0 ", "2 The hooks of p cannot run", "2 ceconv hook run: "},
		{limits, parent, "0 ", "0 ", "0 "},
		{limits, child("reader"), `0 {"hookSpecificOutput"`, "2 The hooks of p cannot run", "2 "},
		{limits, child("other"), "0 ", "0 ", "2 "}, // a damaged file cannot say who is limited
		{check, `{"hook_event_name":"SessionStart"}`, "0 ", `0 {"systemMessage":"The hooks of p`, "0 ceconv hook run: "},
	}
	for _, userScope := range []bool{false, true} {
		in := install(t, codex.Target{}, userScope, &model.Plugin{
			Agents: []*model.Agent{{Component: model.Component{Kind: model.KindAgent, Name: "reader"}, Short: "reader", Tools: []string{"Read"}}},
			Hooks: []*model.Hook{
				{Event: "PreToolUse", Type: "command", Command: "echo 'no' >&2\nexit 2"},
				{Event: "PreToolUse", Type: "command", Command: "true", OnFailure: "block"},
			},
		})
		try := func(state string, column int) {
			for i, c := range cases {
				want := []string{c.working, c.missing, c.damaged}[column]
				if got := in.run(c.input, "sh", "-c", in.lines[c.line]); !strings.HasPrefix(got, want) || want == "0 " && got != want {
					t.Errorf("user scope %v, %s, case %d: got %q, want %q", userScope, state, i, got, want)
				}
			}
		}
		try("working", 0)
		in.must(os.Rename(in.runtime, in.runtime+".away"))
		try("no runtime", 1)
		in.must(os.Rename(in.runtime+".away", in.runtime))
		testenv.WriteFiles(t, in.root, map[string]string{"ceconv/p/hooks.json": "{"})
		try("damaged data", 2)

		// To Codex, the 2 of a shell that cannot read a file would mean "block".
		in.must(os.RemoveAll(in.root))
		if got := in.run(parent, "sh", "-c", in.lines[open]); got != "1 " {
			t.Errorf("with no files: got %q", got)
		}
	}
}

// A line that changes voids every user's review of it.
func TestACodexLineNeverChanges(t *testing.T) {
	in := install(t, codex.Target{}, false, &model.Plugin{Hooks: []*model.Hook{
		{Event: "PreToolUse", Matcher: "Bash", Type: "command", Command: `"${CLAUDE_PLUGIN_ROOT}/guard.sh"`, Timeout: 5}}})
	const want = `sh -c 'd=$PWD; until [ -f "$d/$0" ]; do [ "$d" ] || exit 1; d=${d%/*}; done; . "$d/$0"' .codex/ceconv/p/hook.sh ` +
		`'event=PreToolUse' 'matcher=Bash' 'timeout=5' 'command="${CLAUDE_PLUGIN_ROOT}/guard.sh"'`
	if in.lines[0] != want {
		t.Errorf("got %s", in.lines[0])
	}
}

// BenchmarkIdleHook times a hook that does nothing, from the start of the
// process that the host starts to its exit, turn about with an empty Go program.
func BenchmarkIdleHook(b *testing.B) {
	dir := testenv.WriteFiles(b, testenv.TempDir(b), map[string]string{"main.go": "package main\n\nfunc main() {}\n"})
	build := exec.Command("go", "build", "-o", "empty", "main.go")
	build.Dir, build.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, target := range []emit.Target{opencode.Target{}, codex.Target{}} {
		b.Run(target.Name(), func(b *testing.B) {
			in := install(b, target, false, &model.Plugin{Hooks: []*model.Hook{{Event: "PreToolUse", Matcher: "Bash", Type: "command", Command: "true"}}})
			input, argv := fmt.Sprintf(bashEvent, fmt.Sprintf(`"plugins":[%q],`, filepath.Join(in.root, "ceconv/p"))), []string{in.runtime, "hook", "run", "opencode", "1"}
			if in.lines != nil { // the shell stands for the one that Codex starts for any hook
				argv = []string{"sh", "-c", "exec " + in.lines[0]}
			}
			var bridged, empty time.Duration
			timed := func(total *time.Duration, argv ...string) {
				start := time.Now()
				got := in.run(input, argv...)
				*total += time.Since(start)
				if got != "0 " && got != `0 {"decision":"pass"}` {
					b.Fatal(got)
				}
			}
			for b.Loop() {
				timed(&bridged, argv...)
				timed(&empty, filepath.Join(dir, "empty"))
			}
			b.ReportMetric(float64(bridged.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(bridged)/float64(empty), "x-empty")
		})
	}
}
