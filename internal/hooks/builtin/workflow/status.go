// Package workflow decides what code can decide about a plan, work, review and
// compound loop, and holds the built-in hooks that enforce it.
//
// Its subpackages are the parts: state is the file, plan reads plans, contract
// reads agents' definitions and reports, audit checks dependencies, and project
// is the folder and its git repository.
package workflow

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/plan"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
	"github.com/ceconv/ceconv/model"
)

// A Status is a state and all that follows from it at one moment.
type Status struct {
	*state.State
	File         string          `json:"state_file"`
	LastStep     string          `json:"last_step"`
	NextStep     string          `json:"next_step"`
	AgeDays      int             `json:"age_days"`
	Staleness    state.Staleness `json:"staleness"`
	Recommend    string          `json:"recommend"` // "resume", "either" or "start-fresh"
	CommitsSince int             `json:"commits_since"`
	Gates        []GateStatus    `json:"gate_commands"`
	Progress     []state.Item    `json:"progress"`

	WorkTree    string           `json:"work_tree,omitempty"` // where the code is, if not beside the state file
	Criteria    []plan.Criterion `json:"acceptance_criteria"`
	PlanChanges []string         `json:"plan_changes,omitempty"`
	ToShip      []string         `json:"to_ship,omitempty"` // what stands in the way, each with its remedy

	Warnings []model.Diagnostic `json:"-"`
}

// Show returns the feature's status.
func (f Feature) Show(now time.Time) (Status, error) {
	s, err := f.Load()
	if err != nil {
		return Status{}, err
	}
	status := f.examine(s).status(now)
	status.Warnings = append(status.Warnings, Untrusted(f.File)...)
	return status, nil
}

func (e *evidence) status(now time.Time) Status {
	s, age := e.State, max(0, now.Sub(e.Updated.Time))
	status := Status{
		State: s, File: e.Name(),
		AgeDays: int(age / state.Day), Staleness: state.StalenessAt(age), Recommend: "either",
		CommitsSince: e.Project.CommitsAfter(s.Branch, s.Updated.Time),
		Gates:        e.gates(), Criteria: e.criteria(), PlanChanges: e.planChanges(),
	}
	if !e.work.Is(e.Project) {
		status.WorkTree = e.work.Root
	}
	for _, h := range e.toShip() {
		status.ToShip = append(status.ToShip, h.String())
	}
	status.LastStep, status.NextStep = s.Phase.Steps()
	warn := func(rule, what, why, fix string) {
		status.Warnings = append(status.Warnings, model.Diagnostic{Rule: rule, Severity: model.Warning, What: what, Why: why, Fix: fix})
	}

	old := fmt.Sprintf("this state is %d days old", status.AgeDays)
	const drift = "The code and the plan may have moved on since."
	switch status.Staleness {
	case state.Fresh:
		status.Recommend = "resume"
	case state.Stale:
		warn("state-stale", old+" and may be outdated", drift, "Check the plan against the code before you resume.")
	case state.Expired:
		status.Recommend = "start-fresh"
		warn("state-stale", old+"; it is best to start fresh", drift, "Run "+e.command("start", "--fresh", s.PlanFile)+".")
	}
	if n := status.CommitsSince; n > 0 {
		commits := fmt.Sprintf("%d new commits", n)
		if n == 1 {
			commits = "1 new commit"
		}
		warn("state-diverged", fmt.Sprintf("branch %s has %s since this state was saved", s.Branch, commits),
			"Work may have been done that the state does not show.", "Read the branch's log before you resume.")
	}

	for _, gate := range s.RemainingGates {
		if hint := nearest.Hint(gate, state.Gates()); hint != "" && !slices.Contains(state.Gates(), gate) {
			warn("state-value", fmt.Sprintf("%q in remaining_gates is not a gate%s", gate, hint),
				"Only the exact name "+state.ReviewGate+" holds back shipping.", "Correct it with `ceconv state list-set remaining_gates GATE...`.")
		}
	}

	if e.planErr != nil {
		warn("state-plan", e.planHold().what, "The plan says which gate commands must pass.", e.planHold().fix)
	}
	if d, ok := errors.AsType[model.Diagnostic](e.treeErr); ok {
		warn(d.Rule, d.What, d.Why, d.Fix)
	}
	status.Warnings = slices.Concat(status.Warnings, e.planWarnings(), e.coverageWarnings(status.Criteria))
	if slices.ContainsFunc(status.Gates, func(g GateStatus) bool { return g.Result == GateStale }) {
		s.MarkTests(false)
	}
	status.Progress = s.Progress()
	return status
}

// planWarnings tells of a plan that was edited after the feature took it up.
func (e *evidence) planWarnings() []model.Diagnostic {
	changes := e.planChanges()
	if len(changes) == 0 {
		return nil
	}
	return []model.Diagnostic{{
		Rule: "state-plan-changed", Severity: model.Warning,
		What: "the plan has changed while the feature was under way: " + strings.Join(changes, "; "),
		Why:  "The gates that count are those of the plan as it is now, so the work may be held to less than was agreed.",
		Fix:  "Read the change. To accept it and log it as a decision, run " + e.command("start", e.PlanFile) + ".",
	}}
}

func (e *evidence) criteria() []plan.Criterion {
	tasks := map[string]string{}
	for id, task := range e.Tasks {
		if task.Status != "skipped" {
			tasks[id] = id + " " + task.Note
		}
	}
	return e.plan.Criteria(tasks)
}

func (e *evidence) coverageWarnings(criteria []plan.Criterion) []model.Diagnostic {
	var open []string
	for _, c := range criteria {
		if len(c.CoveredBy) == 0 {
			open = append(open, fmt.Sprintf("%s (%s)", c.ID, c.Text))
		}
	}
	if len(open) == 0 || e.Phase == state.Plan {
		return nil
	}
	return []model.Diagnostic{{
		Rule: "state-uncovered", Severity: model.Warning,
		What: "no gate or task covers these acceptance criteria: " + strings.Join(open, ", "),
		Why:  "Every gate could pass without them being met.",
		Fix:  "Name each in the phase that meets it, on a line such as **Covers:** AC1, AC2.",
	}}
}

// SessionFromEnv returns the session whose shell has this environment, where
// the host says. Elsewhere the next hook to run records its own.
func SessionFromEnv(getenv func(string) string, hosts []*hookdata.Dialect) string {
	var sessions []string
	if id := getenv("CLAUDE_CODE_SESSION_ID"); id != "" {
		sessions = append(sessions, id)
	}
	for _, host := range hosts {
		if getenv(host.ShellVar) != "" {
			sessions = append(sessions, getenv(host.SessionVar))
		}
	}
	if len(sessions) != 1 {
		return "" // one host may run inside another, whose variables it inherits
	}
	return sessions[0]
}
