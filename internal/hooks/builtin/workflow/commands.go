package workflow

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/plan"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
	"github.com/ceconv/ceconv/model"
)

// A Caller is whoever runs a "ceconv state" command.
type Caller struct {
	Dir     string // the working folder, absolute
	Slug    string // the feature that they named, if any
	Session string // the session whose shell it is, if the host says
}

// Project returns the project that the caller is in.
func (c Caller) Project() project.Project { return project.Find(c.Dir) }

// Feature returns the named feature or else the only active one. Where the work
// tree has none, it may be in another that the caller has moved out of.
func (c Caller) Feature() (Feature, error) {
	here := c.Project()
	file, err := state.Select(here, c.Slug)
	if state.IsNone(err) || err == nil && !here.Has(file.Name()) {
		others := slices.DeleteFunc(featuresAround(here), func(f Feature) bool {
			if c.Slug != "" {
				return f.Slug != c.Slug
			}
			return !f.follows(c.Session)
		})
		if len(others) == 1 || len(others) > 1 && c.Slug != "" {
			return others[0], nil
		}
		if len(others) > 1 {
			var files []state.File
			for _, f := range others {
				files = append(files, f.File)
			}
			err = state.Ambiguous(files)
		}
	}
	return Feature{File: file, from: here, named: len(state.Active(here)) > 1}, err
}

// optional is Feature for a command that also works with no active workflow.
func (c Caller) optional() (f Feature, active bool, err error) {
	if f, err = c.Feature(); state.IsNone(err) {
		return f, false, nil
	}
	return f, err == nil, err
}

// Settings are the mode and scope that a run is given. Either may be empty.
type Settings struct{ Mode, Scope string }

func (o Settings) apply(s *state.State) error {
	if o.Mode != "" {
		if err := s.Set("mode", o.Mode); err != nil {
			return err
		}
	}
	if o.Scope != "" {
		return s.Set("scope", o.Scope)
	}
	return nil
}

// Start saves progress for a plan, or takes up what it has, with the plan as it now is.
func (c Caller) Start(arg string, fresh bool, settings Settings) (state.File, state.Start, []model.Diagnostic, error) {
	here := c.Project()
	f, err := c.starting(here, arg)
	if err != nil {
		return state.File{}, state.Start{}, nil, err
	}
	var warnings []model.Diagnostic
	started, err := f.Start(f.planFile, fresh, func(s *state.State) error {
		e := f.examine(s)
		if changes := e.planChanges(); len(changes) > 0 {
			s.Decide("How did the plan change?", strings.Join(changes, "; "))
			s.Outline = e.plan.Outline()
		}
		warnings = e.coverageWarnings(e.criteria())
		s.Session = c.Session
		was := s.Mode
		defer func() { e.noteMode(was) }()
		return settings.apply(s)
	})
	return f.File, started, append(warnings, Untrusted(f.File)...), err
}

type starting struct {
	Feature
	planFile string
}

// starting finds a plan's state file. A feature whose session or branch came here
// from another work tree goes on, so that nothing recorded for it is left behind.
func (c Caller) starting(here project.Project, arg string) (starting, error) {
	planFile, err := plan.Resolve(here, c.Dir, arg, true)
	var file state.File
	if err != nil {
		planFile = path.Clean(strings.TrimPrefix(arg, "@")) // a new work tree lacks a plan that was never committed
	} else if file, err = plan.StateFile(here, planFile, c.Slug); err != nil || here.Has(file.Name()) {
		return starting{Feature{File: file, from: here}, planFile}, err
	}
	for _, f := range featuresAround(here) {
		if s, err := f.Load(); err == nil && s.PlanFile == planFile &&
			(c.Slug == f.Slug || c.Slug == "" && (f.follows(c.Session) || s.Branch != "" && s.Branch == here.Branch())) {
			return starting{f, planFile}, nil
		}
	}
	return starting{Feature{File: file, from: here}, planFile}, err
}

// noteMode logs the end of an autonomous mode.
func (e *evidence) noteMode(was state.Mode) {
	if was.Autonomous() && !e.Mode.Autonomous() {
		e.AwaitsUser = true
		e.Decide("Does the run stay unattended?", "It left "+string(was)+" mode, and counts as attended from the user's next prompt")
	}
}

// Set gives one key of the feature's state a value.
func (c Caller) Set(key, value string) (*state.State, []model.Diagnostic, error) {
	if key == "plan_file" {
		var err error
		if value, err = plan.Resolve(c.Project(), c.Dir, value, true); err != nil {
			return nil, nil, err
		}
	}
	return c.Change(func(s *state.State) error { return s.Set(key, value) })
}

// Change edits the feature's state, if the evidence allows the result or an
// override sets that aside.
func (c Caller) Change(change func(*state.State) error) (saved *state.State, warnings []model.Diagnostic, err error) {
	f, err := c.Feature()
	if err != nil {
		return nil, nil, err
	}
	saved, err = f.Update(func(s *state.State) error {
		e := f.examine(s)
		old := *s
		old.RemainingGates, old.Blockers = slices.Clone(s.RemainingGates), slices.Clone(s.Blockers)
		before := *e
		before.State = &old
		if err := change(s); err != nil {
			return err
		}
		renamed := s.Branch != old.Branch
		e.noteMode(old.Mode)
		if s.Phase != old.Phase {
			if e.settle(); !s.Phase.Before(state.Work) {
				e.adoptBranch()
			}
			warnings = e.planWarnings()
		}
		step, list := "move on", before.toMove(s)
		if renamed && len(list) == 0 {
			step, list = "leave its branch", before.toLeaveBranch(f.examine(s))
		}
		more, err := before.admit(step, list)
		warnings = append(warnings, more...)
		return err
	})
	return saved, warnings, err
}

// admit refuses a step that something holds back, or warns that an override let it pass.
func (e *evidence) admit(step string, list holds) ([]model.Diagnostic, error) {
	switch {
	case len(list) == 0:
		return nil, nil
	case e.Override != "":
		return []model.Diagnostic{{
			Rule: "state-override", Severity: model.Warning,
			What: fmt.Sprintf("an override lets the workflow %s although %s", step, list.faults()),
			Why:  "Override reason: " + state.OneLine(e.Override),
			Fix:  "Tell the user. If the work is to be shipped, it has not passed these checks.",
		}}, nil
	}
	return nil, model.Diagnostic{
		Rule: "state-blocked", Severity: model.Error,
		What: "the workflow cannot " + step + ": " + list.faults(),
		Why:  "A step counts as done only when its checks have passed on the code as it is now.",
		Fix:  e.remedies(list),
	}
}

// Finish deletes the feature's state and returns what it held. Its lessons are
// kept, unless they came with the repository. Only an unattended run is refused.
func (f Feature) Finish() (last *state.State, warnings []model.Diagnostic, err error) {
	last, err = f.File.Finish(len(Untrusted(f.File)) == 0, func(s *state.State) (err error) {
		e := f.examine(s)
		if s.Unattended() {
			warnings, err = e.admit("finish", e.toFinish())
		} else if list := e.toShip(); len(list) > 0 {
			warnings = []model.Diagnostic{{
				Rule: "state-unfinished", Severity: model.Warning,
				What: "finished although " + list.faults(),
				Why:  "With the state file gone, nothing holds back a push.",
				Fix:  "If the work is to be shipped, review and verify it first.",
			}}
		}
		for _, w := range slices.Concat(e.planWarnings(), e.coverageWarnings(e.criteria())) {
			w.Fix = "Check that the finished work is what the user asked for."
			warnings = append(warnings, w)
		}
		return err
	})
	return last, warnings, err
}

// Checkpoint reports whether a checkpoint is due, and pauses the feature if it is.
// With both settings and no slug, the run has no state yet, and any that is
// active is another's.
func (c Caller) Checkpoint(checkpoint state.Checkpoint, settings Settings) (due bool, err error) {
	var f Feature
	current, active := &state.State{}, false
	if c.Slug != "" || settings.Mode == "" || settings.Scope == "" {
		if f, active, err = c.optional(); active {
			current, err = f.Load()
		}
	}
	if err == nil {
		err = settings.apply(current)
	}
	if err != nil {
		return false, err
	}
	if due = checkpoint.Due(current.Mode, current.Scope); due && active {
		_, err = f.Update(func(s *state.State) error { s.PauseAt(checkpoint); return nil })
	}
	return due, err
}

// Lesson records a lesson with the active feature, and returns its state. With
// none, the lesson joins those that are kept, and the state is nil.
func (c Caller) Lesson(lesson string) (*state.State, error) {
	f, active, err := c.optional()
	if err != nil {
		return nil, err
	}
	if !active {
		return nil, state.KeepLessons(c.Project(), lesson)
	}
	return f.Update(func(s *state.State) error { s.Lessons = state.AddLessons(s.Lessons, lesson); return nil })
}
