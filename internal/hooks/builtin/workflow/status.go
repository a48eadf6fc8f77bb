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
	"time"

	"github.com/ceconv/ceconv/internal/base/nearest"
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

	Warnings []model.Diagnostic `json:"-"`
}

// Inspect returns the status of a state that was read from file.
func Inspect(file state.File, s *state.State, now time.Time) Status {
	age := max(0, now.Sub(s.Updated.Time))
	status := Status{
		State: s, File: file.Name(),
		AgeDays: int(age / state.Day), Staleness: state.StalenessAt(age), Recommend: "either",
		CommitsSince: file.Project.CommitsAfter(s.Branch, s.Updated.Time),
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
		warn("state-stale", old+"; it is best to start fresh", drift, "Run `ceconv state start --fresh` with the plan.")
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

	var err error
	status.Gates, err = gateStatuses(file.Project, s)
	if d, ok := errors.AsType[model.Diagnostic](err); ok {
		warn(d.Rule, d.What, d.Why, d.Fix)
	}
	if slices.ContainsFunc(status.Gates, func(g GateStatus) bool { return g.Result == GateStale }) {
		s.MarkTests(false)
	}
	status.Progress = s.Progress()
	return status
}

// SessionFromEnv returns the session whose shell has this environment, where
// the host says. Elsewhere the next hook to run records its own.
func SessionFromEnv(getenv func(string) string) string {
	codex, claude := getenv("CODEX_THREAD_ID"), getenv("CLAUDE_CODE_SESSION_ID")
	if getenv("OPENCODE") != "" || codex != "" && claude != "" {
		return "" // one host may run inside another, whose variables it inherits
	}
	return codex + claude
}
