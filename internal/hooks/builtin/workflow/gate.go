package workflow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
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

// RunGate runs the plan's gate command that words stand for, in the root of the
// feature's work tree, and records the result. A failure is a result, not an error.
func (f Feature) RunGate(words []string, stdout, stderr io.Writer) (GateStatus, []model.Diagnostic, error) {
	s, err := f.Load()
	if err != nil {
		return GateStatus{}, nil, err
	}
	e := f.examine(s)
	if e.planErr != nil {
		return GateStatus{}, nil, model.Diagnostic{
			Rule: "state-plan", Severity: model.Error, Pos: model.Pos{File: e.work.Path(s.PlanFile)},
			What: e.planHold().what, Why: "The plan says which gate commands must pass.", Fix: e.planHold().fix,
		}
	}
	gate, words, err := plan.Match(e.plan.Gates, words, f.Flags()...)
	if err != nil {
		return GateStatus{}, nil, err
	}
	exit, tested := e.test(words, stdout, stderr)
	if e.treeErr != nil {
		return GateStatus{}, nil, e.treeErr
	}
	run := state.GateRun{Command: gate.Command, Exit: exit, Tree: tested, At: state.Now(), Strict: hasSteps(gate.Command)}
	_, err = f.Update(func(s *state.State) error {
		e.State = s
		e.settle()
		e.adoptBranch()
		e.recordRun(run)
		return nil
	})
	return judge(gate, []state.GateRun{run}, e.tree()), e.planWarnings(), err
}

// test runs a command, and returns the fingerprint of the code that it checked.
// If files change meanwhile, it runs once more: that checks someone else's edit,
// and shows which files the command writes itself.
func (e *evidence) test(words []string, stdout, stderr io.Writer) (exit int, tested string) {
	var written []string // in the first run
	before := e.snapshot()
	for e.treeErr == nil {
		exit = execute(e.work, words, stdout, stderr)
		after := e.snapshot()
		changed := slices.DeleteFunc(before.Changes(after), func(file string) bool {
			isNew := before[file] == "" // a report may get a new name each time
			return slices.ContainsFunc(written, func(own string) bool {
				return own == file || isNew && path.Dir(own) == path.Dir(file) && path.Ext(own) == path.Ext(file)
			})
		})
		if exit != 0 || len(changed) == 0 {
			return exit, after.Fingerprint()
		}
		if written != nil {
			fmt.Fprintf(stderr, "%s changed while the gate command ran, so its pass does not count. Run it again once nothing else edits the files.\n", some(changed))
			break
		}
		fmt.Fprintf(stderr, "%s changed while the gate command ran, so it runs once more. If it writes reports, have git ignore them.\n", some(changed))
		written, before = changed, after
	}
	return exit, before.Fingerprint()
}

// snapshot looks at the code afresh.
func (e *evidence) snapshot() project.Snapshot {
	s, err := e.work.Snapshot(e.PlanFile)
	e.setTree(s.Fingerprint(), err)
	return s
}

// hasSteps reports a command in which a plain shell would hide an early failure.
func hasSteps(command string) bool { return strings.ContainsAny(command, "|\n") }

// execute returns the exit status of a command that may start with assignments.
func execute(p project.Project, words []string, stdout, stderr io.Writer) int {
	program := max(0, slices.IndexFunc(words, func(word string) bool {
		name, _, assigns := strings.Cut(word, "=")
		return !assigns || !syntax.ValidName(name)
	}))
	argv := strict(p, words[program:])
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Root, stdout, stderr
	cmd.Env = append(cmd.Environ(), words[:program]...)
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		const brokenPipe = 141
		if exit.ExitCode() == brokenPipe {
			fmt.Fprintln(stderr, "A command in a pipeline was cut off, as it is by `head` or `grep -q`. In the plan, use one that reads all its input.")
		}
		return exit.ExitCode()
	} else if err != nil {
		fmt.Fprintln(stderr, err)
		return 127 // as from a shell that cannot start the program
	}
	return 0
}

// strict makes a shell script fail if any command of a pipeline does, or any of
// its lines. A shell that has no pipefail fails a pipeline, and says why.
func strict(p project.Project, argv []string) []string {
	if name := path.Base(argv[0]); len(argv) < 3 || name != "sh" && name != "bash" || strings.Trim(argv[1], "celux") != "-" {
		return argv
	}
	var options []string
	script := strings.Join(argv[2:], " ")
	if strings.Contains(script, "\n") {
		options = []string{"-e"}
	}
	if bash := safegit.Command(context.Background(), p.Root, "bash"); bash.Err == nil {
		return slices.Concat([]string{bash.Path, "-o", "pipefail"}, options, argv[1:])
	}
	if strings.Contains(strings.ReplaceAll(script, "||", ""), "|") {
		const need = `(set -o pipefail) 2>/dev/null || { echo "A gate with a pipeline needs Bash. Install it, or write the gate without a pipe." >&2; exit 127; }; `
		return slices.Concat([]string{argv[0], "-c", need + `exec "$@"`, "sh", argv[0], "-o", "pipefail"}, options, argv[1:])
	}
	return slices.Concat(argv[:1], options, argv[1:])
}

func (e *evidence) recordRun(run state.GateRun) {
	if run.Exit == 0 && judge(plan.Gate{Command: run.Command}, e.GateRuns, run.Tree).Result == GateNotRun {
		e.StopTries = 0 // progress
	}
	e.GateRuns = append(slices.DeleteFunc(e.GateRuns, func(old state.GateRun) bool { return old.Command == run.Command }), run)
	allPass := !slices.ContainsFunc(e.gates(), func(g GateStatus) bool { return g.Result != GatePass })
	e.MarkTests(allPass)
	if run.Exit != 0 {
		e.Block(state.Blocker{Kind: state.PhaseGate, Detail: run.Command})
		return
	}
	// An agent may have named the command loosely; once all pass, that one has too.
	e.Unblock(func(b state.Blocker) bool {
		return b.Kind == state.PhaseGate && (allPass || b.Detail == "" || b.Detail == run.Command)
	})
}

// gates says where each of the plan's gates stands. It runs none of them.
func (e *evidence) gates() []GateStatus {
	statuses, tree := []GateStatus{}, ""
	if len(e.GateRuns) > 0 {
		tree = e.tree()
	}
	for _, gate := range e.plan.Gates {
		statuses = append(statuses, judge(gate, e.GateRuns, tree))
	}
	return statuses
}

func judge(gate plan.Gate, runs []state.GateRun, tree string) GateStatus {
	i := slices.IndexFunc(runs, func(run state.GateRun) bool { return run.Command == gate.Command })
	switch {
	case i < 0:
		return GateStatus{Gate: gate, Result: GateNotRun}
	case runs[i].Exit != 0:
		return GateStatus{Gate: gate, Result: GateFail, Exit: runs[i].Exit}
	case tree == "" || runs[i].Tree != tree || hasSteps(gate.Command) && !runs[i].Strict:
		return GateStatus{Gate: gate, Result: GateStale}
	}
	return GateStatus{Gate: gate, Result: GatePass}
}
