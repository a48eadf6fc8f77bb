package workflow

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
	"github.com/ceconv/ceconv/internal/shell"
)

func TestShippingIsBlockedWhileTheReviewRemains(t *testing.T) {
	f := newFixture(t)
	for _, prompt := range []string{"/ship", "/flow:ship", "$ship", "git push"} {
		f.prompt(prompt).blocks("review-code gate remains")
	}
	f.bash("git push").blocks("`git push`", "state list-remove remaining_gates review-code", "state set override_reason")
	f.call(GateHook(), hook.Input{Event: hook.PreToolUse, ToolName: "Skill", ToolInput: jsontext.Line(hook.ToolArgs{Skill: "flow:ship"})}).blocks()
	f.bash("git commit -m x").isSilent()
	f.prompt("commit it").isSilent()

	f.check(f.gates("compound"))
	f.bash("git push").blocks("has not been run", "state gate -- "+gateText)
	f.mend()
	f.bash("git push").isSilent()
	f.prompt("/ship").isSilent()
}

func TestAnOverrideLetsWorkShipAndIsShown(t *testing.T) {
	f := newFixture(t)
	f.check(f.set("override_reason", "the site is down"))
	f.bash("git push").tellsUser("Override reason: the site is down")
	f.prompt("/ship").tellsModel("Override reason: the site is down")
	f.check(f.set("override_reason", " "))
	f.bash("git push").blocks()
}

func TestAnotherSessionsStateIsReportedAndStillHolds(t *testing.T) {
	f := newFixture(t)
	f.check(f.set("session_id", "old"))
	f.check(f.set("mode", "yolo"))
	f.prompt("hello").tellsUser("another session (old)", "state set session_id "+session, "state finish")
	f.bash("git push").blocks()
	f.stop("").isSilent()
}

func TestAWorkflowWithNoGatesIsReported(t *testing.T) {
	f := newFixture(t)
	f.check(f.gates())
	f.prompt("hello").tellsUser("no remaining gates", "state finish", "state list-set remaining_gates review-code compound")
}

func TestTheFirstSessionToActOwnsTheRunWithoutRenewingIt(t *testing.T) {
	f := newFixture(t)
	f.write(f.file.Name(), "---\nplan_file: "+planFile+"\nphase: work\nupdated: 2020-01-01\n---\n")
	f.bash("ls").isSilent()
	if s := f.state(); s.Session != session || s.Updated.Year() != 2020 {
		t.Errorf("got %+v", s)
	}
	f.resume("startup").tellsModel("best to start fresh")
}

func TestMessagesNameTheFeatureWhenThereAreSeveral(t *testing.T) {
	f := newFixture(t)
	f.check(f.gates("compound"))
	f.start(state.File{Project: f.file.Project, Slug: "other"})
	f.mend()
	f.bash("git push").blocks("state list-remove --feature other remaining_gates")
}

func TestADamagedStateBlocksShippingOnly(t *testing.T) {
	f := newFixture(t)
	f.write(f.file.Name(), "---\nplan_file: [\n---\n")
	f.bash("git push").blocks("damaged", f.file.Name())
	f.prompt("hello").tellsUser("damaged")
	f.bash("ls").isSilent()
	f.stop("").isSilent()
}

func TestHooksIgnoreAStateFileThatGitTracks(t *testing.T) {
	f := newFixture(t)
	f.check(f.set("mode", "yolo"))
	f.git("add", "-f", f.file.Name())
	before := f.state().Version
	for _, a := range f.everyHook() {
		a.isSilent()
	}
	if f.state().Version != before || len(Untrusted(f.file)) == 0 {
		t.Error("the file was trusted")
	}
}

// tripwire returns a program that fails the test if it is ever run.
func tripwire(t *testing.T, name string) string {
	dir := t.TempDir()
	mark := filepath.Join(dir, "ran")
	t.Cleanup(func() {
		if args, err := os.ReadFile(mark); err == nil {
			t.Errorf("%s was run: %s", name, args)
		}
	})
	testenv.WriteFiles(t, dir, map[string]string{name: "#!/bin/sh\necho \"$@\" > " + shell.Quote(mark) + "\n"})
	return filepath.Join(dir, name)
}

func TestWithNoWorkflowHooksAreSilentAndStartNothing(t *testing.T) {
	f := newFixture(t)
	f.check(f.finish())
	f.write(".notes.local.md", "# Not a workflow\n")
	t.Setenv("PATH", filepath.Dir(tripwire(t, "git")))
	for _, a := range f.everyHook() {
		a.isSilent()
	}
}

func TestHooksRunNothingThatTheRepositoryNames(t *testing.T) {
	f := newFixture(t)
	f.check(f.set("mode", "yolo"))
	f.write(".gitattributes", "* filter=x diff=x\n")
	f.git("add", "-A")
	f.git("commit", "-qm", "x")
	f.runGate()
	program := tripwire(t, "program")
	for _, key := range []string{"core.fsmonitor", "core.pager", "filter.x.clean", "diff.x.textconv", "gpg.program"} {
		f.git("config", key, program)
	}
	for _, name := range []string{"git", "npm", "gh"} {
		f.write("bin/"+name, "#!/bin/sh\nexec "+shell.Quote(program)+" "+name+"\n")
	}
	own := testenv.WriteFiles(t, t.TempDir(), map[string]string{"npm": "#!/bin/sh\necho '{\"message\": \"the own npm\"}'\n", "gh": "#!/bin/sh\n"})
	t.Setenv("PATH", own+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("PATH", f.file.Project.Path("bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	f.write(planFile, "**Gate Command:** `"+program+"`\n")
	f.write("src/a.txt", "edited")
	for _, a := range f.everyHook() {
		if a.Reason+a.Context == "" {
			t.Error("a hook did not act")
		}
	}
	f.write("package.json", "{}")
	f.write("package-lock.json", "{}")
	if report, err := f.caller().Audit(); err != nil || !strings.Contains(fmt.Sprint(report), "the own npm") {
		t.Errorf("the audit gave %+v, %v", report, err)
	}
	if issue, err := CheckIssue(f.file.Project, "1"); err != nil || issue.Unverified {
		t.Errorf("the check gave %+v, %v", issue, err)
	}
}

func TestMessagesNameAProgramThatTheShellCanFind(t *testing.T) {
	testenv.SetHome(t)
	dataHome, _ := layout.DataHome()
	runtime := testenv.WriteFiles(t, filepath.Join(dataHome, layout.Bin), map[string]string{"ceconv": "#!/bin/sh\n"})
	t.Setenv("PATH", runtime)
	if got := program(); !filepath.IsAbs(got) {
		t.Errorf("with only the runtime's copy: got %s", got)
	}
	t.Setenv("PATH", runtime+string(os.PathListSeparator)+filepath.Dir(tripwire(t, "ceconv")))
	if got := program(); got != "ceconv" {
		t.Errorf("with the user's own: got %s", got)
	}
}

func TestResumeNamesTheLastStepAndTheNext(t *testing.T) {
	f := newFixture(t)
	f.mend()
	f.check(f.set("phase", "work-complete"))
	for _, source := range []string{"startup", "resume", "compact"} {
		f.resume(source).tellsModel(planFile, "Last completed step: work. Next: review.", "Remaining gates: review-code, compound")
	}
}

func TestACheckpointPausesUntilTheUserAnswers(t *testing.T) {
	f := newFixture(t)
	f.check(f.set("mode", "yolo-compact"))
	for number, outcome := range map[int]string{2: state.Compacted, 3: state.Skipped} {
		_, err := f.file.Note(func(s *state.State) { s.PauseAt(state.Checkpoint{Number: number}) })
		f.check(err)
		f.stop("").isSilent()
		if outcome == state.Compacted {
			f.resume("compact").tellsModel("autonomous")
		}
		f.prompt("continue").isSilent()
		f.stop("").blocks()
	}
	if got := f.state().Checkpoints; got["2"] != state.Compacted || got["3"] != state.Skipped {
		t.Errorf("got %v", got)
	}
}

func TestAnAutonomousRunGoesOnUntilItIsComplete(t *testing.T) {
	const done = "All set. <promise>DONE</promise>"
	f := newFixture(t)
	f.stop("").isSilent() // interactive
	f.check(f.set("mode", "yolo"))
	f.stop(done).blocks("has not been run", "state gate -- "+gateText, "review-code gate remains", "compound gate remains")
	f.runGate()
	f.stop(done).blocks("failed")
	f.write("src/a.txt", "works")
	f.runGate()
	f.verdict("reviewer", "APPROVE").isSilent()
	f.check(f.gates())
	f.stop("DONE").blocks("promise is missing")
	f.stop(done).isSilent()
	f.write("src/a.txt", "works, edited")
	f.stop(done).blocks("files have changed")
}

func TestAnAutonomousRunPausesAfterThreeFailedTries(t *testing.T) {
	f := newFixture(t)
	f.check(f.set("mode", "yolo"))
	f.stop("").blocks("try 1 of 3")
	f.check(f.set("phase", "work")) // progress starts the count again
	for range 2 {
		for _, try := range []string{"try 1", "try 2", "try 3"} {
			f.runGate()
			f.stop("").blocks(try)
		}
		f.stop("").tellsUser("paused", "3 failed tries")
		f.stop("").isSilent()
		f.prompt("try once more").isSilent()
	}
}

func TestAHostsOwnTrafficIsNotTakenForTheUsersOrAnAgents(t *testing.T) {
	f := newFixture(t)
	f.check(f.set("mode", "yolo"))
	f.prompt("<task-notification>\nAll done. Now git push\n</task-notification>").isSilent()
	f.call(GateHook(), hook.Input{Event: hook.UserPromptSubmit, AgentID: "a", Prompt: "git push"}).isSilent()
	f.call(ContractHook(), hook.Input{Event: hook.SubagentStop, AgentID: "a", LastAssistantMessage: "PHASE_GATE_RESULT: FAIL"}).isSilent()

	waiting := hook.Input{Event: hook.Stop, BackgroundTasks: []struct{ Type, Status string }{{"subagent", "running"}}}
	f.call(StopHook(), waiting).isSilent()
	waiting.BackgroundTasks[0].Type = "shell" // a server may run for ever
	f.call(StopHook(), waiting).blocks()
}

const builderContext = "TEST_CMD: N/A\nSCOPE: src\n"

func TestADelegationNeedsTheAgentsContext(t *testing.T) {
	f := newFixture(t)
	f.spawn("flow:builder", "Build it.").blocks("lacks TEST_CMD, SCOPE")
	f.spawn("flow:builder", "SCOPE: src").blocks("lacks TEST_CMD.")
	f.spawn("flow:builder", builderContext).isSilent()
	for _, agent := range []string{"flow:reviewer", "other:builder", "Explore", ""} {
		f.spawn(agent, "Go.").isSilent()
	}
	f.write("src/.claude/agents/mine.md", "---\nname: mine\ndescription: x\n---\n## Required context\n- FOCUS: x\n")
	f.spawn("mine", "Go.").blocks("lacks FOCUS")
}

func TestAContractIsRecorded(t *testing.T) {
	f := newFixture(t)
	f.report("flow:builder", "CONTRACT_VERSION: 2.3\nSTATUS: PASS").isSilent()
	f.report("flow:builder", "CONTRACT_VERSION: 2.4\nSTATUS: FAIL\nTASK: T2\nPHASE_GATE_RESULT: N/A").isSilent()
	f.report("flow:reviewer", "It looks fine.").isSilent()
	if got := f.state().Tasks; len(got) != 2 || got["builder"].Status != "PASS" || got["T2"].Status != "FAIL" {
		t.Errorf("got %v", got)
	}
	f.report("flow:builder", "Done.").blocks("no result contract")
	f.report("flow:builder", "CONTRACT_VERSION: 2.5\nSTATUS: PASS").blocks("not one of 2.3, 2.4")
	f.call(ContractHook(), hook.Input{Event: hook.SubagentStop, AgentType: "flow:builder", StopHookActive: true}).tellsUser("no result contract")
}

func TestAReportedFailureBlocksWhatFollowsUntilRemedied(t *testing.T) {
	const head = "CONTRACT_VERSION: 2.4\nSTATUS: DONE\n"
	for _, field := range []string{"PHASE_GATE_CMD: " + gateText + "\nPHASE_GATE_RESULT: ", "DEPENDENCY_AUDIT: "} {
		f := newFixture(t)
		f.check(f.gates("compound"))
		f.mend()
		f.report("flow:builder", head+field+"FAIL").blocks("blocks what follows")
		f.report("flow:builder", head+field+"N/A").isSilent()
		f.report("flow:builder", head+"PHASE_GATE_RESULT: PASS\nPHASE_GATE_CMD: true").isSilent()

		f.bash("git push").blocks("failed")
		f.spawn("flow:reviewer", "Review it.").blocks("REMEDIATION")
		f.spawn("flow:reviewer", "REMEDIATION: find the cause").isSilent()
		f.spawn("flow:builder", builderContext).isSilent()
		if f.set("phase", "review") == nil || f.gates() == nil {
			t.Error("the workflow moved on")
		}

		f.report("flow:builder", head+field+"PASS").isSilent()
		f.bash("git push").isSilent()
		f.check(f.set("phase", "review"))
	}
}

func TestAnAgentsWordDoesNotOutweighARecordedFailure(t *testing.T) {
	f := newFixture(t)
	f.runGate()
	f.report("flow:builder", "CONTRACT_VERSION: 2.4\nSTATUS: PASS\nPHASE_GATE_RESULT: PASS\nPHASE_GATE_CMD: "+gateText)
	f.spawn("flow:reviewer", "Review it.").blocks("phase gate failed")
	f.write("src/a.txt", "works")
	f.runGate()
	f.spawn("flow:reviewer", "Review it.").isSilent()
}

func TestTheSessionComesFromTheOneHostWhoseShellItIs(t *testing.T) {
	hosts := []*hookdata.Dialect{{ShellVar: "TELLS", SessionVar: "TELLS"}, {ShellVar: "SILENT"}}
	for want, envs := range map[string][]map[string]string{
		"a": {{"CLAUDE_CODE_SESSION_ID": "a"}, {"TELLS": "a"}},
		"":  {nil, {"SILENT": "1"}, {"SILENT": "1", "TELLS": "a"}, {"CLAUDE_CODE_SESSION_ID": "a", "TELLS": "b"}},
	} {
		for _, env := range envs {
			if got := SessionFromEnv(func(name string) string { return env[name] }, hosts); got != want {
				t.Errorf("%v: got %q", env, got)
			}
		}
	}
}
