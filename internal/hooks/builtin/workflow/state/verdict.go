package state

import "slices"

// A Role is the kind of check that an agent makes.
type Role string

// The roles whose verdicts count.
const (
	Reviewer Role = "reviewer"
	Verifier Role = "verifier"
)

// A Verdict is the last word of one reviewer or verifier.
type Verdict struct {
	Agent  string `yaml:"agent" json:"agent"`
	Role   Role   `yaml:"role" json:"role"`
	Passed bool   `yaml:"passed" json:"passed"`
	Detail string `yaml:"detail,omitempty" json:"detail,omitempty"`
	Tree   string `yaml:"tree" json:"tree"` // the work tree's fingerprint
	At     Time   `yaml:"at" json:"at"`
}

// String says what the agent found.
func (v Verdict) String() string {
	if v.Passed {
		return v.Agent + " passed the code"
	}
	return v.Agent + " did not pass the code (" + v.Detail + ")"
}

// Judge records a verdict in place of the same agent's last. One agent's pass
// says nothing about what another found.
func (s *State) Judge(v Verdict) {
	s.Verdicts = append(slices.DeleteFunc(s.Verdicts, func(old Verdict) bool { return old.Agent == v.Agent }), v)
}

// Objections returns the verdicts that failed.
func (s *State) Objections() []Verdict {
	return slices.DeleteFunc(slices.Clone(s.Verdicts), func(v Verdict) bool { return v.Passed })
}
