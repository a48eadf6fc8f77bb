// Package state reads and writes a feature's state file, .<slug>.local.md:
// a YAML header, a progress list, and whatever else its user adds.
package state

import (
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
)

// Schema is the version of the file's format.
const Schema = 1

// A State is one feature's saved progress.
type State struct {
	Feature  string `yaml:"feature" json:"feature"`
	PlanFile string `yaml:"plan_file" json:"plan_file"` // from the project's root
	Phase    Phase  `yaml:"phase" json:"phase"`
	Branch   string `yaml:"branch,omitempty" json:"branch,omitempty"`
	Base     string `yaml:"base_commit,omitempty" json:"base_commit,omitempty"` // what the feature's changes are counted from
	Started  Time   `yaml:"started" json:"started"`
	Updated  Time   `yaml:"updated" json:"updated"`
	Schema   int    `yaml:"schema" json:"-"`
	Version  int    `yaml:"state_version" json:"state_version"` // counts writes

	RemainingGates Names  `yaml:"remaining_gates" json:"remaining_gates"`
	Session        string `yaml:"session_id,omitempty" json:"session_id,omitempty"`
	Override       string `yaml:"override_reason,omitempty" json:"override_reason,omitempty"`

	Mode        Mode              `yaml:"mode,omitempty" json:"mode,omitempty"`
	Scope       Scope             `yaml:"scope,omitempty" json:"scope,omitempty"`
	Checkpoints map[string]string `yaml:"checkpoints,omitempty" json:"checkpoints,omitempty"` // outcome by number
	Decisions   []Decision        `yaml:"decisions,omitempty" json:"decisions,omitempty"`

	Promise   string `yaml:"completion_promise,omitempty" json:"completion_promise,omitempty"`
	StopTries int    `yaml:"stop_tries,omitempty" json:"stop_tries,omitempty"`
	Paused    string `yaml:"paused,omitempty" json:"paused,omitempty"` // why the run waits for the user

	// AwaitsUser is set from the end of an autonomous mode until the user's next prompt.
	AwaitsUser bool `yaml:"awaits_user,omitempty" json:"awaits_user,omitempty"`

	// Ordered is set while the user is on an errand, such as an order to ship, before the work has begun.
	Ordered bool `yaml:"asked_to_ship,omitempty" json:"-"`

	Tasks    map[string]Task `yaml:"tasks,omitempty" json:"tasks,omitempty"`
	GateRuns []GateRun       `yaml:"gate_runs,omitempty" json:"gate_runs,omitempty"`
	Audit    string          `yaml:"dependency_audit,omitempty" json:"dependency_audit,omitempty"`
	Blockers []Blocker       `yaml:"blockers,omitempty" json:"blockers,omitempty"`
	Verdicts []Verdict       `yaml:"agent_verdicts,omitempty" json:"agent_verdicts,omitempty"`
	Outline  *Outline        `yaml:"plan_outline,omitempty" json:"-"`
	Lessons  []string        `yaml:"lessons,omitempty" json:"lessons,omitempty"`

	// The file as it was read, so that a write changes no more than it must.
	header    *yaml.Node
	body      string
	bom, crlf bool
}

// HasBegun reports whether there is any sign that the plan is being built.
func (s *State) HasBegun() bool {
	return !s.Phase.Before(Work) || len(s.GateRuns)+len(s.Verdicts)+len(s.Blockers) > 0
}

// Unattended reports whether nobody is known to be there to give their word. The
// model can change the mode, so that alone doesn't show it.
func (s *State) Unattended() bool { return s.Mode.Autonomous() || s.AwaitsUser }

// A Task is the result of one piece of work, or of one agent's last run.
type Task struct {
	Status string `yaml:"status" json:"status"`
	Commit string `yaml:"commit,omitempty" json:"commit,omitempty"`
	Note   string `yaml:"note,omitempty" json:"note,omitempty"`
}

// A Decision is a question that came up, and the answer that was taken.
type Decision struct {
	Phase    Phase  `yaml:"phase" json:"phase"`
	Question string `yaml:"question" json:"question"`
	Choice   string `yaml:"choice" json:"choice"`
}

// A GateRun is the last run of one of the plan's gate commands.
type GateRun struct {
	Command string `yaml:"command" json:"command"`
	Exit    int    `yaml:"exit" json:"exit"`
	Tree    string `yaml:"tree" json:"tree"` // the work tree's fingerprint
	At      Time   `yaml:"at" json:"at"`

	// Strict is set if a failure anywhere in a pipeline or a script would have
	// failed the run. The first release looked only at the last command.
	Strict bool `yaml:"strict,omitempty" json:"-"`
}

// An Outline is what the plan said when the feature last took it up.
type Outline struct {
	Digest   string   `yaml:"digest"`
	Gates    []string `yaml:"gates,omitempty"`
	Criteria []string `yaml:"criteria,omitempty"`
}

// A Phase is a step of the loop, under way or complete.
type Phase string

// The phases.
const (
	Plan             Phase = "plan"
	PlanComplete     Phase = "plan-complete"
	Work             Phase = "work"
	WorkComplete     Phase = "work-complete"
	Review           Phase = "review"
	ReviewComplete   Phase = "review-complete"
	Compound         Phase = "compound"
	CompoundComplete Phase = "compound-complete"
)

// Phases returns the phases in order.
func Phases() []Phase {
	return []Phase{Plan, PlanComplete, Work, WorkComplete, Review, ReviewComplete, Compound, CompoundComplete}
}

// Before reports whether p comes earlier than other.
func (p Phase) Before(other Phase) bool {
	return slices.Index(Phases(), p) < slices.Index(Phases(), other)
}

// Steps returns the last finished step and the next.
func (p Phase) Steps() (last, next string) {
	steps := []string{"none", "plan", "work", "review", "compound", "finish"}
	finished := (slices.Index(Phases(), p) + 1) / 2
	return steps[finished], steps[finished+1]
}

// ReviewGate is the gate that holds back shipping.
const ReviewGate = "review-code"

// Gates returns the names that remaining_gates can be given. The list is
// closed because a misspelt review gate would hold nothing back.
func Gates() []string {
	return []string{"review-plan", "implement", "test", "verify", "simplify", ReviewGate, "refactor", "retro", "compound", "ship"}
}

// FirstGates returns the gates that a new feature starts with.
func FirstGates() []string { return []string{ReviewGate, "compound"} }

// A Mode says who answers questions. The zero value is interactive.
type Mode string

// The modes.
const (
	Interactive Mode = "interactive"
	Yolo        Mode = "yolo"
	YoloCompact Mode = "yolo-compact"
)

// Modes returns the modes.
func Modes() []Mode { return []Mode{Interactive, Yolo, YoloCompact} }

// Autonomous reports whether the model goes on without the user.
func (m Mode) Autonomous() bool { return m == Yolo || m == YoloCompact }

// A Scope is the size of a change. The zero value is a feature.
type Scope string

// The scopes.
const (
	QuickFix         Scope = "quick-fix"
	SmallEnhancement Scope = "small-enhancement"
	Feature          Scope = "feature"
	MajorFeature     Scope = "major-feature"
)

// Scopes returns the scopes, smallest first.
func Scopes() []Scope { return []Scope{QuickFix, SmallEnhancement, Feature, MajorFeature} }

// A Staleness says how far a state's age should be held against it.
type Staleness string

// The degrees of staleness.
const (
	Fresh   Staleness = "fresh"   // under a day: resuming is recommended
	Recent  Staleness = "recent"  // up to 7 days: neither is
	Stale   Staleness = "stale"   // up to 30 days: it may be out of date
	Expired Staleness = "expired" // older: starting afresh is recommended
)

// Day is the unit of a state's age.
const Day = 24 * time.Hour

// StalenessAt returns the staleness of a state of that age.
func StalenessAt(age time.Duration) Staleness {
	switch {
	case age < Day:
		return Fresh
	case age <= 7*Day:
		return Recent
	case age <= 30*Day:
		return Stale
	}
	return Expired
}
