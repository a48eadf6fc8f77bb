package state

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// A BlockerKind is a sort of failure that holds back what follows it.
type BlockerKind string

// The kinds of blocker.
const (
	PhaseGate       BlockerKind = "phase-gate"
	DependencyAudit BlockerKind = "dependency-audit"
)

// A Blocker is a failure that has not been remedied.
type Blocker struct {
	Kind   BlockerKind `yaml:"kind" json:"kind"`
	Detail string      `yaml:"detail,omitempty" json:"detail,omitempty"` // the gate's command, or the audit's findings
	Agent  string      `yaml:"agent,omitempty" json:"agent,omitempty"`   // who reported it
}

// String says what failed.
func (b Blocker) String() string {
	text := "the " + strings.ReplaceAll(string(b.Kind), "-", " ") + " failed"
	if b.Detail != "" {
		text += " (" + b.Detail + ")"
	}
	return text
}

// Block records a failure, in place of an earlier one of the same check.
func (s *State) Block(b Blocker) {
	s.Blockers = append(slices.DeleteFunc(s.Blockers, func(old Blocker) bool {
		return old.Kind == b.Kind && (b.Kind == DependencyAudit || old.Detail == b.Detail)
	}), b)
}

// Unblock removes the failures that were remedied.
func (s *State) Unblock(remedied func(Blocker) bool) {
	s.Blockers = slices.DeleteFunc(s.Blockers, remedied)
}

// Failures describes the blockers.
func (s *State) Failures() []string {
	var failures []string
	for _, b := range s.Blockers {
		failures = append(failures, b.String())
	}
	return failures
}

// Holds says what stands in the way of shipping, overridden or not.
func (s *State) Holds() []string {
	if slices.Contains(s.RemainingGates, ReviewGate) {
		return append(s.Failures(), "the "+ReviewGate+" gate remains")
	}
	return s.Failures()
}

func (s *State) mayAdvance() error {
	if len(s.Blockers) == 0 || s.Override != "" {
		return nil
	}
	return model.Diagnostic{
		Rule: "state-blocked", Severity: model.Error,
		What: "the workflow cannot move on: " + strings.Join(s.Failures(), "; "),
		Why:  "A failed check holds back what follows until it is remedied.",
		Fix: "Remedy it, then run `ceconv state gate -- COMMAND` or `ceconv state audit` again. " +
			"If the user accepts the failure, run `ceconv state list-remove blockers " + string(s.Blockers[0].Kind) + "`.",
	}
}
