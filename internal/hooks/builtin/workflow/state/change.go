package state

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

const ruleValue = "state-value"

// Keys returns the keys that [State.Set] takes.
func Keys() []string {
	return []string{"phase", "branch", "mode", "scope", "session_id", "override_reason", "completion_promise", "paused", "plan_file"}
}

// ListKeys returns the keys that [State.SetList] and [State.Remove] take.
func ListKeys() []string { return []string{"remaining_gates", "lessons", "blockers"} }

// Set gives one key a value. An empty value removes a key that is optional.
func (s *State) Set(key, value string) (err error) {
	value = OneLine(value)
	switch key {
	case "phase":
		return s.setPhase(value)
	case "mode":
		s.Mode, err = choose(key, value, Modes())
	case "scope":
		s.Scope, err = choose(key, value, Scopes())
	case "plan_file":
		s.PlanFile = value
	case "branch":
		s.Branch = value
	case "session_id":
		s.Session = value
	case "override_reason":
		s.Override = value
	case "completion_promise":
		s.Promise = value
	case "paused":
		s.Paused, s.StopTries = value, 0
	default:
		return unknown("key", key, Keys())
	}
	return err
}

func (s *State) setPhase(value string) error {
	phase, err := choose("phase", value, Phases())
	if err != nil {
		return err
	}
	if s.Phase.Before(phase) {
		s.StopTries = 0
	}
	s.Phase = phase
	return nil
}

// SetList replaces a list.
func (s *State) SetList(key string, items []string) error {
	switch key {
	case "remaining_gates":
		gates := Names{}
		for _, name := range splitNames(strings.Join(items, ",")) {
			gate, err := choose("gate", name, Gates())
			if err != nil {
				return err
			}
			if !slices.Contains(gates, gate) {
				gates = append(gates, gate)
			}
		}
		s.setGates(gates)
	case "lessons":
		s.Lessons = AddLessons(nil, items...)
	case "blockers":
		if len(items) > 0 {
			return unknown("list that takes items", key, []string{"remaining_gates", "lessons"})
		}
		s.Blockers = nil
	default:
		return unknown("list", key, ListKeys())
	}
	return nil
}

// Remove takes an item off a list. One that is gone already is no error.
func (s *State) Remove(key, item string) error {
	switch key {
	case "remaining_gates":
		if item = kebab(item); !slices.Contains(s.RemainingGates, item) && !slices.Contains(Gates(), item) {
			return unknown("gate", item, Gates())
		}
		s.setGates(slices.DeleteFunc(slices.Clone(s.RemainingGates), func(gate string) bool { return gate == item }))
	case "lessons":
		s.Lessons = slices.DeleteFunc(s.Lessons, func(lesson string) bool { return HasLesson([]string{lesson}, OneLine(item)) })
	case "blockers":
		kind, err := choose("blocker", item, []BlockerKind{PhaseGate, DependencyAudit})
		s.Unblock(func(b Blocker) bool { return b.Kind == kind })
		return err
	default:
		return unknown("list", key, ListKeys())
	}
	return nil
}

func (s *State) setGates(gates Names) {
	if slices.ContainsFunc(s.RemainingGates, func(gate string) bool { return !slices.Contains(gates, gate) }) {
		s.StopTries = 0
	}
	s.RemainingGates = gates
}

// SetTask records a task's result.
func (s *State) SetTask(id string, task Task) {
	if s.Tasks == nil {
		s.Tasks = map[string]Task{}
	}
	s.Tasks[OneLine(id)] = Task{OneLine(task.Status), OneLine(task.Commit), OneLine(task.Note)}
}

// TaskStatus returns the status that value stands for.
func TaskStatus(value string) (string, error) {
	return choose("task status", value, []string{"pending", "running", "success", "failed", "skipped"})
}

// Decide adds to the decision log.
func (s *State) Decide(question, choice string) {
	s.Decisions = append(s.Decisions, Decision{s.Phase, OneLine(question), OneLine(choice)})
}

// choose returns the allowed value that was meant, as by "Quick fix".
func choose[T ~string](what, value string, allowed []T) (T, error) {
	meant := T(kebab(value))
	if !slices.Contains(allowed, meant) {
		return "", unknown(what, value, allowed)
	}
	return meant, nil
}

func unknown[T ~string](what, value string, allowed []T) error {
	return model.Diagnostic{
		Rule: ruleValue, Severity: model.Error,
		What: fmt.Sprintf("%q is not a %s", value, what),
		Why:  "The hooks act on exact names, so another would have no effect.",
		Fix:  "Use one of: " + join(allowed) + ".",
	}
}
