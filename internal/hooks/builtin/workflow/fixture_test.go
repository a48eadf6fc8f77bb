package workflow

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

const (
	planFile = "docs/plans/search.md"
	gateText = "git grep -q --untracked works -- src" // passes once the source says so
	session  = "session-1"
)

// A fixture is a repository with one active feature, and a plugin.
type fixture struct {
	*testing.T
	file state.File
	env  map[string]string
	dir  string // where the session is
}

// newFixture returns a feature that has a commit, and whose gate fails.
func newFixture(t *testing.T) *fixture {
	f := newPlan(t)
	f.commit("src/a.txt", "still broken")
	return f
}

// newPlan returns a feature that has no code yet.
func newPlan(t *testing.T) *fixture {
	testenv.SetHome(t)
	f := &fixture{T: t, file: state.File{Project: project.Project{Root: testenv.TempDir(t), Git: true}, Slug: "search"}}
	f.dir = f.file.Project.Root
	f.env = map[string]string{hook.EnvPluginRoot: testenv.Root(t, "testdata", "workflow")}
	f.write(planFile, "**Gate Command:** `"+gateText+"`\n")
	f.write("src/a.txt", "broken")
	f.git("init", "-q", "--initial-branch=main")
	f.commit("README.md", "Helo")
	f.start(f.file)
	return f
}

func (f *fixture) start(file state.File) {
	_, err := file.Start(planFile, false, func(s *state.State) error { return s.Set("session_id", session) })
	f.check(err)
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(name, content string) {
	testenv.WriteFiles(f, f.dir, map[string]string{name: content})
}

func (f *fixture) git(args ...string) {
	f.Helper()
	if out, err := exec.Command(testenv.Program(f, "git"), append([]string{"-C", f.dir}, args...)...).CombinedOutput(); err != nil {
		f.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (f *fixture) commit(name, content string) {
	f.write(name, content)
	f.git("add", "-A")
	f.git("commit", "-qm", name)
}

func (f *fixture) caller() Caller { return Caller{Dir: f.dir, Slug: f.file.Slug} }

func (f *fixture) feature() Feature {
	feature, err := f.caller().Feature()
	f.check(err)
	return feature
}

func (f *fixture) set(key, value string) error {
	_, _, err := f.caller().Set(key, value)
	return err
}

func (f *fixture) gates(names ...string) error {
	_, _, err := f.caller().Change(func(s *state.State) error { return s.SetList("remaining_gates", names) })
	return err
}

func (f *fixture) finish() error {
	_, _, err := f.feature().Finish()
	return err
}

// refused checks that a step failed, and what it said.
func (f *fixture) refused(err error, parts ...string) {
	f.Helper()
	if err == nil {
		f.Fatalf("want a refusal with %q", parts)
	}
	answer{f.T, hook.Result{Decision: hook.Deny, Reason: Explain(err)}}.blocks(parts...)
}

// mend commits code that passes the gate, and runs that.
func (f *fixture) mend() {
	f.commit("src/a.txt", "works")
	f.runGate()
}

func (f *fixture) verdict(agent, fields string) answer {
	return f.report("flow:"+agent, "CONTRACT_VERSION: 2.4\nSTATUS: "+fields)
}

func (f *fixture) state() *state.State {
	s, err := f.file.Load()
	f.check(err)
	return s
}

func (f *fixture) runGate() {
	_, _, err := f.feature().RunGate(strings.Fields(gateText), f.Output(), f.Output())
	f.check(err)
}

// call runs a hook from a subfolder, and reads its answer as a host would.
func (f *fixture) call(b hook.Builtin, in hook.Input) answer {
	in.Cwd = filepath.Join(f.dir, "src")
	if in.SessionID == "" {
		in.SessionID = session
	}
	out := b.Answer(jsontext.Line(in), nil, func(name string) string { return f.env[name] })
	result, err := hook.Output{Stdout: out}.Result(in.Event)
	f.check(err)
	return answer{f.T, result}
}

func (f *fixture) bash(command string) answer {
	return f.call(GateHook(), hook.Input{Event: hook.PreToolUse, ToolName: "Bash", ToolInput: jsontext.Line(hook.ToolArgs{Command: command})})
}

func (f *fixture) prompt(text string) answer {
	return f.call(GateHook(), hook.Input{Event: hook.UserPromptSubmit, Prompt: text})
}

func (f *fixture) resume(source string) answer {
	return f.call(ResumeHook(), hook.Input{Event: hook.SessionStart, Source: source})
}

func (f *fixture) stop(message string) answer {
	return f.call(StopHook(), hook.Input{Event: hook.Stop, LastAssistantMessage: message})
}

func (f *fixture) spawn(agent, prompt string) answer {
	return f.call(SpawnHook(), hook.Input{Event: hook.PreToolUse, ToolName: "Agent", ToolInput: jsontext.Line(hook.ToolArgs{SubagentType: agent, Prompt: prompt})})
}

func (f *fixture) report(agent, message string) answer {
	return f.call(ContractHook(), hook.Input{Event: hook.SubagentStop, AgentType: agent, LastAssistantMessage: message})
}

// everyHook returns each hook's answer to a call that it would act on.
func (f *fixture) everyHook() []answer {
	return []answer{
		f.bash("git push"), f.prompt("/ship"), f.resume("startup"), f.stop(""),
		f.spawn("flow:builder", ""), f.report("flow:builder", "PHASE_GATE_RESULT: FAIL"),
	}
}

type answer struct {
	t *testing.T
	hook.Result
}

func (a answer) isSilent() {
	a.t.Helper()
	if a.Decision != hook.Pass || a.Context+a.Message != "" {
		a.t.Errorf("want silence, got %+v", a.Result)
	}
}

func (a answer) blocks(parts ...string)     { a.t.Helper(); a.is(hook.Deny, a.Reason, parts) }
func (a answer) tellsModel(parts ...string) { a.t.Helper(); a.is(hook.Pass, a.Context, parts) }
func (a answer) tellsUser(parts ...string)  { a.t.Helper(); a.is(hook.Pass, a.Message, parts) }

func (a answer) is(want hook.Decision, text string, parts []string) {
	a.t.Helper()
	for _, part := range append(parts, "") {
		if a.Decision != want || !strings.Contains(text, part) {
			a.t.Errorf("want %s with %q, got %+v", want, part, a.Result)
			return
		}
	}
}
