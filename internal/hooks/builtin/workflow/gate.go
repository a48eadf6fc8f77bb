package workflow

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/audit"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/plan"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
	"github.com/ceconv/ceconv/model"
)

// A GateResult says where a gate command stands.
type GateResult string

// The results of a gate.
const (
	GatePass   GateResult = "PASS"
	GateFail   GateResult = "FAIL"
	GateStale  GateResult = "STALE" // it passed, but the work tree has changed since
	GateNotRun GateResult = "NOT RUN"
)

// A GateStatus is one of the plan's gates and where it stands.
type GateStatus struct {
	plan.Gate
	Result GateResult `json:"result"`
	Exit   int        `json:"exit,omitempty"`
}

// RunGate runs the plan's gate command that words stand for, in the project's
// root, and records the result. A failure is a result, not an error.
func RunGate(file state.File, words []string, stdout, stderr io.Writer) (GateStatus, error) {
	s, err := file.Load()
	if err != nil {
		return GateStatus{}, err
	}
	gates, err := plan.Gates(file.Project, s.PlanFile)
	if err != nil {
		return GateStatus{}, err
	}
	gate, words, err := plan.Match(gates, words)
	if err != nil {
		return GateStatus{}, err
	}
	run := state.GateRun{Command: gate.Command, Exit: execute(file.Project, words, stdout, stderr), At: state.Now()}
	// Taken afterwards, so that a report which the command writes is part of it.
	if run.Tree, err = fingerprint(file.Project, s); err != nil {
		return GateStatus{}, err
	}
	_, err = file.Update(func(s *state.State) error {
		recordRun(s, gates, run)
		return nil
	})
	return judge(gate, []state.GateRun{run}, run.Tree), err
}

// execute returns the exit status of a command that may start with assignments.
func execute(p project.Project, words []string, stdout, stderr io.Writer) int {
	program := max(0, slices.IndexFunc(words, func(word string) bool {
		name, _, assigns := strings.Cut(word, "=")
		return !assigns || !syntax.ValidName(name)
	}))
	cmd := exec.Command(words[program], words[program+1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Root, stdout, stderr
	cmd.Env = append(cmd.Environ(), words[:program]...)
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		fmt.Fprintln(stderr, err)
		return 127 // as from a shell that cannot start the program
	}
	return 0
}

func recordRun(s *state.State, gates []plan.Gate, run state.GateRun) {
	if run.Exit == 0 && judge(plan.Gate{Command: run.Command}, s.GateRuns, run.Tree).Result == GateNotRun {
		s.StopTries = 0 // progress
	}
	s.GateRuns = append(slices.DeleteFunc(s.GateRuns, func(old state.GateRun) bool { return old.Command == run.Command }), run)
	allPass := !slices.ContainsFunc(gates, func(g plan.Gate) bool { return judge(g, s.GateRuns, run.Tree).Result != GatePass })
	s.MarkTests(allPass)
	if run.Exit != 0 {
		s.Block(state.Blocker{Kind: state.PhaseGate, Detail: run.Command})
		return
	}
	// An agent may have named the command loosely; once all pass, that one has too.
	s.Unblock(func(b state.Blocker) bool {
		return b.Kind == state.PhaseGate && (allPass || b.Detail == "" || b.Detail == run.Command)
	})
}

// gateStatuses says where each of the plan's gates stands. It runs none of them.
func gateStatuses(p project.Project, s *state.State) ([]GateStatus, error) {
	statuses := []GateStatus{}
	gates, err := plan.Gates(p, s.PlanFile)
	tree := ""
	if err == nil && len(s.GateRuns) > 0 {
		tree, err = fingerprint(p, s)
	}
	for _, gate := range gates {
		statuses = append(statuses, judge(gate, s.GateRuns, tree))
	}
	return statuses, err
}

func judge(gate plan.Gate, runs []state.GateRun, tree string) GateStatus {
	i := slices.IndexFunc(runs, func(run state.GateRun) bool { return run.Command == gate.Command })
	switch {
	case i < 0:
		return GateStatus{Gate: gate, Result: GateNotRun}
	case runs[i].Exit != 0:
		return GateStatus{Gate: gate, Result: GateFail, Exit: runs[i].Exit}
	case tree == "" || runs[i].Tree != tree:
		return GateStatus{Gate: gate, Result: GateStale}
	}
	return GateStatus{Gate: gate, Result: GatePass}
}

// fingerprint leaves the plan out: ticking off a task there changes no code.
func fingerprint(p project.Project, s *state.State) (string, error) {
	tree, err := p.Fingerprint(s.PlanFile)
	if err != nil {
		return "", model.Diagnostic{
			Rule: "state-tree", Severity: model.Error,
			What: "cannot list the work tree: " + err.Error(),
			Why:  "A gate's pass holds only for the files that it ran on.",
			Fix:  "Check that `git ls-files` works in " + p.Root + ".",
		}
	}
	return tree, nil
}

// RecordAudit saves an audit's result. Only one that ran whole lifts a failure.
func RecordAudit(file state.File, report audit.Report) error {
	_, err := file.Update(func(s *state.State) error {
		s.Audit = string(report.Result)
		if report.Result == audit.Fail {
			s.Block(state.Blocker{Kind: state.DependencyAudit, Detail: state.OneLine(report.Detail)})
		} else if report.Complete() {
			s.Unblock(func(b state.Blocker) bool { return b.Kind == state.DependencyAudit })
		}
		return nil
	})
	return err
}
