package workflow

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/audit"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/plan"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
	"github.com/ceconv/ceconv/model"
)

// evidence is a feature's records, beside the plan and the code as they are now.
// Commands and hooks all decide by it, so that they cannot disagree.
type evidence struct {
	Feature
	*state.State
	work project.Project // where the code is

	plan    plan.Plan
	planErr error

	fingerprint string // of the code, once it was needed
	treeErr     error
}

// examine reads the plan, and settles s.
func (f Feature) examine(s *state.State) *evidence {
	e := &evidence{Feature: f, State: s, work: f.workTree(s)}
	e.readPlan()
	e.settle()
	return e
}

// readPlan looks where the plan may have been left: a new work tree lacks one
// that was never committed, and another branch lacks one that was.
func (e *evidence) readPlan() {
	content, err := e.work.Read(e.PlanFile)
	if err != nil {
		content, err = e.Project.Read(e.PlanFile)
	}
	if err != nil && e.Branch != "" && e.Branch != e.work.Branch() {
		if text, gitErr := e.work.ReadAt("refs/heads/"+e.Branch, e.PlanFile); gitErr == nil {
			content, err = []byte(text), nil
		}
	}
	e.plan, e.planErr = plan.Parse(string(content)), err
}

// settle drops the blockers whose cause is gone: a gate that the plan no longer
// has, and a package that was removed.
func (e *evidence) settle() {
	if e.planErr == nil && (e.Outline == nil || e.Phase == state.Plan && !e.HasBegun()) {
		e.Outline = e.plan.Outline()
	}
	e.Unblock(func(b state.Blocker) bool {
		if b.Kind == state.DependencyAudit {
			return (b.Agent == "" || e.Audit == string(audit.Fail)) && !audit.Exists(e.work, b.Package)
		}
		wasGate := b.Agent == "" || e.Outline != nil && slices.Contains(e.Outline.Gates, b.Detail) ||
			slices.ContainsFunc(e.GateRuns, func(run state.GateRun) bool { return run.Command == b.Detail })
		return e.planErr == nil && b.Detail != "" && wasGate && !e.isGate(b.Detail)
	})
}

func (e *evidence) isGate(command string) bool { return slices.Contains(e.plan.Commands(), command) }

// tree returns the code's fingerprint, or "" if it cannot be taken. It leaves the
// plan out: ticking off a task there changes no code.
func (e *evidence) tree() string {
	if e.fingerprint == "" && e.treeErr == nil {
		e.setTree(e.work.Fingerprint(e.PlanFile))
	}
	return e.fingerprint
}

func (e *evidence) setTree(fingerprint string, err error) {
	if e.fingerprint = fingerprint; err != nil {
		e.treeErr = model.Diagnostic{
			Rule: "state-tree", Severity: model.Error,
			What: "cannot list the work tree: " + err.Error(),
			Why:  "A gate's pass holds only for the files that it ran on.",
			Fix:  "Check that `git ls-files` works in " + e.work.Root + ".",
		}
	}
}

// base returns the commit that the feature's changes are counted from. A state
// that names none, or one that is gone, goes by the time when it started.
func (e *evidence) base() string {
	if id := e.work.Resolve(e.Base); id != "" {
		return id
	}
	return e.work.CommitBefore(e.Started.Time)
}

// adoptBranch records the branch that the work is being done on, when the state
// still names the one that it started from.
func (e *evidence) adoptBranch() {
	current := e.work.Branch()
	if current != "" && current != e.Branch &&
		(e.Branch == "" || !e.work.Is(e.Project) || project.IsTrunk(e.work.Trunks(), e.Branch) || e.work.Resolve("refs/heads/"+e.Branch) == "") {
		e.Branch = current
	}
}

func (e *evidence) planChanges() []string {
	if e.planErr != nil {
		return nil
	}
	return e.plan.ChangesSince(e.Outline)
}

// planNotice is what a hook tells the user about a changed plan, if anything.
func (e *evidence) planNotice(hook string) string {
	if changes := e.planChanges(); len(changes) > 0 {
		return hook + ": The plan of feature " + e.Slug + " has changed while it was under way: " + strings.Join(changes, "; ") + "."
	}
	return ""
}
