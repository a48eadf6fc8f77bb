package state

import (
	"slices"
	"strings"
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

	Package string `yaml:"package,omitempty" json:"package,omitempty"` // the folder that was audited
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
		return old.Kind == b.Kind && (b.Kind == DependencyAudit && old.Package == b.Package || b.Kind != DependencyAudit && old.Detail == b.Detail)
	}), b)
}

// Unblock removes the failures that were remedied.
func (s *State) Unblock(remedied func(Blocker) bool) {
	s.Blockers = slices.DeleteFunc(s.Blockers, remedied)
}

// Failures describes the blockers and the verdicts that failed.
func (s *State) Failures() []string {
	var failures []string
	for _, b := range s.Blockers {
		failures = append(failures, b.String())
	}
	for _, v := range s.Objections() {
		failures = append(failures, v.String())
	}
	return failures
}
