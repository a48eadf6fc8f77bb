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

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

// An installation is a converted plugin on disk, and the lines that Codex would run.
type installation struct {
	testing.TB
	home      testenv.Home
	dir, root string
	runtime   string
	env       []string
	lines     []string
	windows   []string
}

func install(t testing.TB, userScope bool, p *model.Plugin) *installation {
	in := &installation{TB: t, home: testenv.NewHome(t), dir: filepath.Join(testenv.TempDir(t), "it's here")}
	in.root, in.runtime = filepath.Join(in.dir, ".codex"), in.home.Path(".local/share/ceconv/bin/ceconv")
	var options emit.Options
	if userScope {
		in.root = in.home.Path("my root")
		options.UserRoot = in.root
	}
	p.Name, p.FS = "p", fstest.MapFS{}
	bundle := codex.Target{}.Emit(p, options)
	for _, f := range bundle.Files {
		testenv.WriteFiles(t, in.root, map[string]string{f.Path: f.Content})
	}
	for _, entry := range bundle.Entries {
		var group struct {
			Hooks []struct{ Command, CommandWindows string }
		}
		in.must(json.Unmarshal(entry.Value, &group))
		in.lines = append(in.lines, group.Hooks[0].Command)
		in.windows = append(in.windows, group.Hooks[0].CommandWindows)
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
	cmd.Dir, cmd.Env, cmd.Stdin = filepath.Join(in.dir, "sub"), in.home.Env(append([]string{"PATH=/usr/bin:/bin"}, in.env...)...), strings.NewReader(input)
	out, _ := cmd.CombinedOutput()
	return fmt.Sprintf("%d %s", cmd.ProcessState.ExitCode(), out)
}

const bashEvent = `{"session_id":"s","cwd":"/","hook_event_name":"PreToolUse",%s"tool_name":"Bash","tool_input":{"command":"touch x"}}`

func TestCodexGlue(t *testing.T) {
	t.Parallel()
	playGlue(t, []bool{false, true}, func(in *installation, line int) []string { return []string{"sh", "-c", in.lines[line]} })
}

func TestCodexGlueInPowerShell(t *testing.T) {
	t.Parallel()
	pwsh := testenv.Program(t, "pwsh")
	playGlue(t, []bool{false}, func(in *installation, line int) []string {
		in.env = append(in.env, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
		return []string{pwsh, "-NoProfile", "-Command", in.windows[line]}
	})
}

// playGlue runs each kind of line with the runtime at work, missing, and given damaged data.
func playGlue(t *testing.T, userScopes []bool, argv func(in *installation, line int) []string) {
	parent := fmt.Sprintf(bashEvent, "")
	child := func(agent string) string { return fmt.Sprintf(bashEvent, `"agent_id":"1","agent_type":"`+agent+`",`) }
	stop := func(again bool) string { return fmt.Sprintf(`{"hook_event_name":"Stop","stop_hook_active":%v}`, again) }
	const guard, async, advisory, stopper, limits, check = 0, 1, 2, 3, 4, 5
	const denied, refused, quiet = `0 {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"`, "2 The hooks of converted plugins cannot run", "0 "
	cases := []struct {
		line                      int
		input                     string
		working, missing, damaged string // what the result starts with, if it is of interest
	}{
		{guard, parent, denied + `,"permissionDecisionReason":"it's ‘né’ \"so\""`, refused, denied},
		{async, parent, "", quiet, `0 {"systemMessage"`},
		{advisory, parent, "", quiet, ""},
		{stopper, stop(false), "", refused, `0 {"decision":"block"`},
		{stopper, stop(true), "", quiet, ""},
		{limits, parent, "", quiet, quiet},
		{limits, child("reader"), denied, refused, ""},
		{limits, child("other"), "", quiet, denied}, // a damaged file cannot say who is limited
		{check, `{"hook_event_name":"SessionStart"}`, quiet, `0 {"`, ""},
	}
	for _, userScope := range userScopes {
		in := install(t, userScope, &model.Plugin{
			Agents: []*model.Agent{{Component: model.Component{Kind: model.KindAgent, Name: "reader"}, Short: "reader", Tools: []string{"Read"}}},
			Hooks: []*model.Hook{
				{Event: "PreToolUse", Type: "command", Command: "echo 'it'\\''s ‘né’ \"so\"' >&2\nexit 2"},
				{Event: "PreToolUse", Type: "command", Command: "true", Async: true},
				{Event: "PreToolUse", Type: "command", Command: "ceconv hook spawn-check"},
				{Event: "Stop", Type: "command", Command: "true", OnFailure: "block"},
			},
		})
		expect := func(state string, line int, input, want string) {
			if want == "" {
				return
			}
			if got := in.run(input, argv(in, line)...); !strings.HasPrefix(got, want) || want == quiet && got != want {
				t.Errorf("user scope %v, %s, line %d: got %q, want %q", userScope, state, line, got, want)
			}
		}
		try := func(state string, column int) {
			for _, c := range cases {
				expect(state, c.line, c.input, []string{c.working, c.missing, c.damaged}[column])
			}
		}
		try("working", 0)

		// A ceconv that the project supplies is never run. One on PATH stands in for one that is too old.
		in.must(os.Remove(in.runtime))
		testenv.WriteFiles(t, in.dir, map[string]string{".git/HEAD": "", "bin/ceconv": "#!/bin/sh\necho planted\n"})
		in.env = []string{"PATH=bin:" + filepath.Join(in.dir, "bin") + ":/usr/bin:/bin"}
		try("no runtime", 1)
		in.must(os.WriteFile(in.runtime, nil, 0o755))
		expect("an empty runtime", guard, parent, refused)
		in.env = []string{"CECONV_UNGUARDED=1"}
		expect("unguarded", guard, parent, quiet)
		testenv.WriteFiles(t, filepath.Dir(in.runtime), map[string]string{"ceconv": "#!/bin/sh\nexit 1\n"})
		in.env = []string{"PATH=" + filepath.Dir(testenv.Binary(t)) + ":/usr/bin:/bin"}
		expect("an old runtime first", guard, parent, denied)

		testenv.WriteFiles(t, in.root, map[string]string{"ceconv/p/hooks.json": "{"})
		try("damaged data", 2)

		// To Codex, the 2 of a shell that cannot read a file would mean "go on".
		in.must(os.RemoveAll(in.root))
		expect("no files", stopper, stop(true), "1 ")
	}
}

func TestTheMissingRuntimeIsReportedOnce(t *testing.T) {
	t.Parallel()
	plugin := func() *model.Plugin {
		return &model.Plugin{Hooks: []*model.Hook{{Event: "Stop", Type: "command", Command: "true"}}}
	}
	project, user := install(t, false, plugin()), install(t, true, plugin())
	project.must(os.Remove(project.runtime))
	const start = `{"session_id":"s","hook_event_name":"SessionStart"}`
	first, second := project.run(start, "sh", "-c", project.lines[1]), project.run(start, "sh", "-c", user.lines[1])
	if !strings.Contains(first, "go install ./cmd/ceconv") || !strings.Contains(first, "CECONV_UNGUARDED=1") || !json.Valid([]byte(first[2:])) || second != "0 " {
		t.Errorf("got %q, and then %q", first, second)
	}
}

// A line that changes voids every user's review of it.
func TestACodexLineNeverChanges(t *testing.T) {
	in := install(t, false, &model.Plugin{Hooks: []*model.Hook{
		{Event: "PreToolUse", Matcher: "Bash", Type: "command", Command: `"${CLAUDE_PLUGIN_ROOT}/guard.sh"`, Timeout: 5}}})
	const want = `command='"${CLAUDE_PLUGIN_ROOT}/guard.sh"' sh -c 'd=.;until [ -e $d/$0 -o $d -ef / ];do d=$d/..;done;` +
		`[ -e $d/$0 ]||d=$(git rev-parse --git-common-dir)/..;. "$d/$0"' .codex/ceconv/p/run.sh event=PreToolUse matcher=Bash timeout=5`
	if in.lines[0] != want {
		t.Errorf("got %s", in.lines[0])
	}
}
