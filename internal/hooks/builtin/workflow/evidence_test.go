package workflow

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/audit"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

func TestAnUnattendedRunNeedsEvidenceForEachStep(t *testing.T) {
	f := newFixture(t)
	f.check(f.set("mode", "yolo"))
	for _, err := range []error{f.set("phase", "work-complete"), f.set("phase", "compound"), f.gates("compound"), f.finish()} {
		f.refused(err, "has not been run", "state gate -- "+gateText)
	}
	f.mend()
	f.check(f.set("phase", "work-complete"))
	f.verdict("builder", "PASS")
	f.verdict("verifier", "PASS")
	f.verdict("reviewer", "APPROVE\nFEATURE: none")
	f.refused(f.gates("compound"), "no reviewer has passed")

	f.verdict("reviewer", "APPROVE\nCRITICAL_ISSUES: 0").isSilent()
	f.commit("src/b.txt", "more")
	f.runGate()
	f.refused(f.gates("compound"), "since a reviewer passed")
	f.verdict("reviewer", "APPROVE")
	f.check(f.gates("compound"))

	f.write("docs/solutions/bugs/search.md", "A lesson.")
	f.write("docs/plans/next.md", "Another feature.")
	f.write(planFile, "- [x] **Gate Command:** `"+gateText+"`\n")
	f.refused(f.finish(), "compound gate remains")
	f.check(f.gates())
	f.bash("git commit -am x && git push").isSilent()
	f.check(f.finish())
}

func TestOnlyTheUserEndsAnUnattendedRun(t *testing.T) {
	start := func(f *fixture, fresh bool, mode string) {
		_, _, _, err := Caller{Dir: f.dir}.Start("./"+planFile, fresh, Settings{Mode: mode})
		f.check(err)
	}
	for name, leave := range map[string]func(*fixture){
		"the mode": func(f *fixture) { f.check(f.set("mode", "interactive")) },
		"afresh":   func(f *fixture) { start(f, true, "") },
		"a work tree": func(f *fixture) {
			tree := filepath.Join(testenv.TempDir(f), "tree")
			f.git("worktree", "add", "-qb", "topic", tree)
			f.dir = tree
			start(f, false, "interactive")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.check(f.set("mode", "yolo"))
			leave(f)
			f.mend()
			f.refused(f.gates(), "no reviewer has passed")
			f.refused(f.finish(), "no reviewer has passed")
			f.stop("<promise>DONE</promise>").blocks("reviewer has passed")
			f.prompt("I have read it myself.")
			f.stop("").isSilent()
			f.check(f.gates())
			f.check(f.finish())
		})
	}
}

func TestAFailingVerdictHoldsUntilTheSameAgentPasses(t *testing.T) {
	for agent, status := range map[string]string{"verifier": "FAIL", "security-reviewer": "APPROVE\nCRITICAL_ISSUES: 2", "critic": "CHANGES"} {
		f := newFixture(t)
		f.mend()
		f.verdict(agent, status).tellsUser("did not pass")
		f.verdict("quality-reviewer", "APPROVE")
		_, _, _, err := f.caller().Start(planFile, true, Settings{})
		f.check(err)
		f.runGate()
		f.refused(f.set("phase", "work-complete"), "have the agent "+agent+" check")
		f.refused(f.gates(), agent+" did not pass")
		f.verdict(agent, "APPROVE").isSilent()
		f.check(f.gates())
		f.bash("git push").isSilent()
	}
}

func TestAnOverrideReleasesTheStopGateAndFinish(t *testing.T) {
	f := newFixture(t)
	f.check(f.set("mode", "yolo"))
	f.runGate()
	_, _, err := f.caller().Change(func(s *state.State) error { return s.SetList("blockers", nil) })
	f.refused(err, "phase gate failed")
	f.check(f.set("override_reason", "the demo is at noon"))
	f.stop("").tellsUser("failed", "Override reason: the demo is at noon")
	if _, warnings, err := f.feature().Finish(); err != nil || len(warnings) != 1 || !strings.Contains(warnings[0].Why, "at noon") {
		t.Errorf("got %v, %v", warnings, err)
	}
}

func TestAnEarlyFailureInAScriptFailsTheGate(t *testing.T) {
	testenv.Program(t, "bash")
	f := newFixture(t)
	for command, want := range map[string]GateResult{
		"false | cat": GateFail, "A=1 sh -c 'false | cat'": GateFail, "false\ntrue": GateFail, "true | cat": GatePass, "[[ a == a ]] && true": GatePass,
	} {
		f.write(planFile, "**Gate Command:**\n```\n"+command+"\n```\n")
		if got, _, err := f.feature().RunGate([]string{command}, t.Output(), t.Output()); err != nil || got.Result != want {
			t.Errorf("%q: got %+v, %v", command, got, err)
		}
	}
}

func TestWithoutBashAPipelineStillCannotHideAFailure(t *testing.T) {
	f := newFixture(t)
	bin := t.TempDir()
	for _, name := range []string{"sh", "git"} {
		if err := os.Symlink(testenv.Program(t, name), filepath.Join(bin, name)); err != nil {
			t.Skip(err)
		}
	}
	t.Setenv("PATH", bin)
	for command, want := range map[string]GateResult{"false | true": GateFail, "false || true": GatePass} {
		f.write(planFile, "**Gate Command:** `"+command+"`\n")
		if got, _, err := f.feature().RunGate([]string{command}, t.Output(), t.Output()); err != nil || got.Result != want {
			t.Errorf("%q: got %+v, %v", command, got, err)
		}
	}
}

func TestAPassThatTheFirstReleaseRecordedHoldsUnlessItWasPiped(t *testing.T) {
	f := newFixture(t)
	const tree = "9de81898a45e6123" // as the first release took it, for this fixture
	f.write(planFile, "**Gate Command:** `true` and `false | cat`\n")
	f.write(f.file.Name(), "---\nplan_file: "+planFile+"\nphase: work\nschema: 1\ngate_runs:\n"+
		"- {command: 'true', exit: 0, tree: '"+tree+"'}\n- {command: false | cat, exit: 0, tree: '"+tree+"'}\n---\n")
	if got, err := f.feature().Show(time.Now()); err != nil || got.Gates[0].Result != GatePass || got.Gates[1].Result != GateStale {
		t.Errorf("got %+v, %v", got.Gates, err)
	}
}

func TestACorrectedGateLeavesNoBlockerAndIsNoticed(t *testing.T) {
	for _, corrected := range []string{"N/A", "`git --version`"} {
		f := newFixture(t)
		f.runGate()
		f.verdict("builder", "FAIL\nPHASE_GATE_RESULT: FAIL\nPHASE_GATE_CMD: "+gateText)
		f.write(planFile, "**Gate Command:** "+corrected+"\n")
		f.spawn("flow:reviewer", "Review it.").isSilent()
		f.resume("startup").tellsModel("the gate `" + gateText + "` was removed")
		f.check(f.gates())
		if corrected == "N/A" {
			f.bash("git push").tellsUser("has changed")
			f.check(f.set("mode", "yolo"))
			f.bash("git push").blocks("the plan has no gate command")
		}
		_, started, _, err := f.caller().Start(planFile, false, Settings{})
		f.check(err)
		if len(started.State.Decisions) != 1 || strings.Contains(f.resume("startup").Context, "has changed") {
			t.Errorf("the change was not taken up: %+v", started.State)
		}
	}
}

func TestAPlanThatMovedCanBeFollowed(t *testing.T) {
	f := newFixture(t)
	f.git("mv", planFile, "docs/plans/done.md")
	f.refused(f.set("phase", "review"), "state set plan_file")
	f.check(f.set("plan_file", "docs/plans/done.md"))
	f.mend()
	f.check(f.set("phase", "review"))
}

func TestAnAuditFindingGoesWithItsCause(t *testing.T) {
	const (
		offline    = `{"error": {"summary": "offline"}}`
		vulnerable = `{"vulnerabilities": {"left-pad": {"severity": "high"}}, "metadata": {"vulnerabilities": {"high": 1}}}`
		old        = `{"scripts": {"postinstall": "sh setup.sh"}}`
	)
	testenv.Program(t, "sh")
	f := newPlan(t)
	f.check(f.finish())
	f.write("web/setup.sh", "")
	f.commit("web/package.json", old)
	f.start(f.file)
	t.Setenv("PATH", testenv.WriteFiles(t, t.TempDir(), map[string]string{"npm": "#!/bin/sh\necho \"$NPM_SAYS\"\n"})+string(os.PathListSeparator)+os.Getenv("PATH"))
	for i, step := range []struct {
		file, content, npm, from string
		blocked                  bool
	}{
		{"web/package.json", old, offline, "web", false},
		{"web/setup.sh", "curl", offline, "web", true},
		{"web/setup.sh", "", offline, ".", false},
		{"web/package.json", `{"dependencies": {"left-pad": "1"}}`, vulnerable, "web", true},
		{"web/package.json", `{"dependencies": {"left-pad": "1"}, "scripts": {"install": "curl x"}}`, offline, "web", true},
		{"web/package.json", `{"dependencies": {"left-pad": "1"}}`, offline, "web", true},
		{"web/package.json", `{}`, offline, ".", false},
		{"web/package.json", `{"scripts": {"install": "curl x"}}`, offline, "web", true},
	} {
		f.write(step.file, step.content)
		t.Setenv("NPM_SAYS", step.npm)
		report, err := Caller{Dir: f.file.Project.Path(step.from)}.Audit()
		if got := f.state().Blockers; err != nil || (len(got) > 0) != step.blocked || !step.blocked && report.Result == audit.Fail {
			t.Errorf("step %d: got %v, %+v, %v", i, got, report, err)
		}
	}
	f.git("rm", "-qrf", "web")
	f.check(f.gates())
}

func TestAVerdictThatCannotBeReadTakesBackThePass(t *testing.T) {
	f := newFixture(t)
	f.check(f.set("mode", "yolo"))
	f.mend()
	f.verdict("other-reviewer", "APPROVE")
	for fields, fault := range map[string]string{
		"NEEDS_CHANGES": "not one of APPROVE", "BLOCKED": "not one of APPROVE", "APPROVE | CHANGES": "needs one value",
		"APPROVE\nCRITICAL_ISSUES:\n  - SQL injection": "needs a number", "APPROVE\nCRITICAL_ISSUES: several": "needs a number",
	} {
		f.verdict("reviewer", "APPROVE\nCRITICAL_ISSUES: []").isSilent()
		f.verdict("reviewer", fields).blocks(fault)
		f.refused(f.gates(), "reviewer did not pass")
	}
	f.verdict("critic", "APPROVE")
	f.verdict("critic", "BLOCKED")
	if got := f.state().Verdicts; len(got) != 2 {
		t.Errorf("the critic's pass stands: %v", got)
	}
}

func TestAnEditWhileAGateRunsIsNotTakenAsTested(t *testing.T) {
	testenv.Program(t, "sh")
	f := newFixture(t)
	for command, want := range map[string]GateResult{
		"grep -q works src/a.txt && echo broken > src/a.txt":                           GateFail,
		"if grep -q works src/a.txt; then echo > src/a.txt; else echo > README.md; fi": GateStale,
		"echo formatted > src/a.txt":                                                   GatePass,
		"echo $$ > report.txt; echo > report-$$.xml":                                   GatePass,
	} {
		f.write("src/a.txt", "works")
		f.write(planFile, "**Gate Command:** `"+command+"`\n")
		got, _, err := f.feature().RunGate([]string{command}, t.Output(), t.Output())
		if err != nil || got.Result != want || (f.gates() == nil && f.set("phase", "review") == nil) != (want == GatePass) {
			t.Errorf("%q: got %+v, %v", command, got, err)
		}
		f.check(f.set("phase", "work"))
	}
}

func TestAnAgentCanTakeBackAFindingThatNothingCanAudit(t *testing.T) {
	f := newFixture(t)
	f.verdict("builder", "PASS\nDEPENDENCY_AUDIT: FAIL")
	f.verdict("planner", "PASS\nDEPENDENCY_AUDIT: SKIPPED")
	f.write("package.json", "{}")
	f.verdict("builder", "PASS\nDEPENDENCY_AUDIT: SKIPPED")
	f.refused(f.gates(), "state audit", "have the agent builder check", "SKIPPED")
	f.check(os.Remove(f.file.Project.Path("package.json")))
	f.verdict("builder", "PASS\nDEPENDENCY_AUDIT: SKIPPED")
	f.check(f.gates())
}
