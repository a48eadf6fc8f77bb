package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/plan"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// A hold is one thing that stands in the way, and what removes it.
type hold struct {
	what string // a clause
	fix  string // whole sentences
}

func (h hold) String() string { return strings.ToUpper(h.what[:1]) + h.what[1:] + ". " + h.fix }

// holds are in the order in which their fixes work.
type holds []hold

func (list holds) faults() string {
	var faults []string
	for _, h := range list {
		faults = append(faults, h.what)
	}
	return strings.Join(faults, ", and ")
}

// some names the first few of the files.
func some(files []string) string {
	const named = 5
	if len(files) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(files[:named], ", "), len(files)-named)
	}
	return strings.Join(files, ", ")
}

// remedies returns every fix, and then the one way round them.
func (e *evidence) remedies(list holds) string {
	var fixes []string
	for _, h := range list {
		if !slices.Contains(fixes, h.fix) {
			fixes = append(fixes, h.fix)
		}
	}
	return strings.Join(fixes, " ") + " If the user wants to go on regardless, run " + e.command("set", "override_reason", "THEIR REASON") + "."
}

// toComplete says what keeps the work from being complete.
func (e *evidence) toComplete() holds {
	var list holds
	if e.planErr != nil {
		list = append(list, e.planHold())
	} else if len(e.plan.Gates) == 0 && e.Unattended() {
		list = append(list, hold{"the plan has no gate command, so nothing tests this unattended run",
			"Add a line such as **Gate Command:** `go test ./...` to the plan, outside any code block."})
	}
	for _, g := range e.gates() {
		run, quoted := e.gateCommand(g.Gate), "`"+state.OneLine(g.Command)+"`"
		switch {
		case slices.ContainsFunc(e.Blockers, func(b state.Blocker) bool { return b.Detail == g.Command }):
		case g.Result == GateFail:
			list = append(list, hold{"the gate command " + quoted + " failed", "Mend the cause, then run " + run + "."})
		case g.Result == GateNotRun:
			list = append(list, hold{"the gate command " + quoted + " has not been run", "Run " + run + "."})
		case g.Result == GateStale:
			list = append(list, hold{"the gate command " + quoted + " passed, but files have changed since",
				"Run " + run + " again. If a gate writes files of its own, have git ignore them."})
		}
	}
	if e.treeErr != nil {
		list = append(list, hold{"the code cannot be compared with what was checked", Explain(e.treeErr)})
	}
	return append(list, e.failures()...)
}

func (e *evidence) planHold() hold {
	return hold{"the plan cannot be read (" + e.planErr.Error() + ")", "Restore the plan or, if it has moved, run " + e.command("set", "plan_file", "NEW PATH") + "."}
}

func (e *evidence) gateCommand(g plan.Gate) string {
	return e.command("gate", append([]string{"--"}, g.Words()...)...)
}

// failures returns the checks that failed and have not passed since.
func (e *evidence) failures() holds {
	var list holds
	for _, b := range e.Blockers {
		list = append(list, hold{b.String(), e.remedy(b)})
	}
	for _, v := range e.Objections() {
		list = append(list, hold{v.String(), fmt.Sprintf("Mend what it found, then have the agent %s check the code again.", v.Agent)})
	}
	return list
}

func (e *evidence) remedy(b state.Blocker) string {
	var runs []string
	for _, g := range e.plan.Gates {
		if g.Command == b.Detail || !e.isGate(b.Detail) {
			runs = append(runs, e.gateCommand(g))
		}
	}
	switch {
	case b.Kind == state.DependencyAudit && b.Agent == "":
		return "Update or remove what the audit found, then run " + e.command("audit") + ", with npm able to reach its registry."
	case b.Kind == state.DependencyAudit:
		return fmt.Sprintf("Update or remove what the audit found, then run %s. If that skips the check, have the agent %s check the code again, "+
			"and report DEPENDENCY_AUDIT as PASS or SKIPPED if the finding is gone.", e.command("audit"), b.Agent)
	case len(runs) > 0:
		return "Mend the cause, or correct the gate's command in the plan. Then run " + strings.Join(runs, " and ") + "."
	case b.Agent != "":
		return fmt.Sprintf("Mend the cause, then have the agent %s check the code again.", b.Agent)
	}
	return "Mend the cause, then run " + e.command("list-remove", "blockers", string(b.Kind)) + "."
}

// toReview says what the review lacks. With a user there, their word is enough.
func (e *evidence) toReview() holds {
	isReview := func(v state.Verdict) bool { return v.Role == state.Reviewer }
	what := "no reviewer has passed the code"
	switch {
	case !e.Unattended(), slices.ContainsFunc(e.Objections(), isReview):
		return nil // an objection is a hold already, and lifting it gives the verdict
	case slices.ContainsFunc(e.Verdicts, func(v state.Verdict) bool { return isReview(v) && v.Tree != "" && v.Tree == e.tree() }):
		return nil
	case slices.ContainsFunc(e.Verdicts, isReview):
		what = "files have changed since a reviewer passed the code"
	}
	return holds{{what, "Delegate the review to a reviewer agent. If it approves, its report must end with the lines " +
		`"CONTRACT_VERSION: 2.4", "STATUS: APPROVE" and "CRITICAL_ISSUES: 0", which the contract-check hook records.`}}
}

// toShip says what keeps the feature's changes from being shipped.
func (e *evidence) toShip() holds {
	list := append(e.toComplete(), e.toReview()...)
	if slices.Contains(e.RemainingGates, state.ReviewGate) {
		list = append(list, hold{"the " + state.ReviewGate + " gate remains",
			"Once the code is reviewed, run " + e.command("list-remove", "remaining_gates", state.ReviewGate) + "."})
	}
	return list
}

// toFinish says what keeps an unattended run from ending.
func (e *evidence) toFinish() holds {
	list := e.toShip()
	for _, gate := range e.RemainingGates {
		if gate != state.ReviewGate {
			list = append(list, hold{"the " + gate + " gate remains", "Do that step, then run " + e.command("list-remove", "remaining_gates", gate) + "."})
		}
	}
	return list
}

// toMove says what stands in the way of changing the state to next.
func (e *evidence) toMove(next *state.State) holds {
	cleared := func(gates ...string) bool {
		return slices.ContainsFunc(gates, func(gate string) bool {
			return slices.Contains(e.RemainingGates, gate) && !slices.Contains(next.RemainingGates, gate)
		})
	}
	reaches := func(phase state.Phase) bool { return e.Phase.Before(next.Phase) && !next.Phase.Before(phase) }
	switch unattended := e.Unattended(); {
	case reaches(state.ReviewComplete), unattended && cleared(state.ReviewGate):
		return append(e.toComplete(), e.toReview()...)
	case reaches(state.WorkComplete), unattended && cleared("implement", "test", "verify"):
		return e.toComplete()
	case cleared(e.RemainingGates...):
		return e.failures()
	case unattended:
		var list holds
		for _, b := range e.Blockers {
			if !slices.Contains(next.Blockers, b) && (b.Agent != "" || b.Detail != "") { // nothing else lifts one that names nothing
				list = append(list, hold{b.String(), e.remedy(b)})
			}
		}
		return list
	}
	return nil
}
