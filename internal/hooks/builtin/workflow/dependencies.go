package workflow

import (
	"cmp"
	"slices"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/audit"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// Audit checks the package nearest to the caller. With an active feature it also
// checks again each package that has an open finding, and records the results.
func (c Caller) Audit() (audit.Report, error) {
	f, active, err := c.optional()
	if err != nil {
		return audit.Report{}, err
	}
	here := c.Project()
	dir, inside := here.Rel(c.Dir)
	if !inside {
		dir = "."
	}
	if !active {
		return audit.Run(here, dir, audit.Baseline{}), nil
	}
	s, err := f.Load()
	if err != nil {
		return audit.Report{}, err
	}
	e := f.examine(s)
	before := audit.Baseline{Commit: e.base(), At: s.Started.Time}
	whole := audit.Run(e.work, dir, before)
	reports := []audit.Report{whole}
	for _, b := range s.Blockers {
		if b.Package != "" && b.Package != whole.Package {
			reports = append(reports, audit.Run(e.work, b.Package, before))
			whole = whole.With(reports[len(reports)-1])
		}
	}
	_, err = f.Update(func(s *state.State) error {
		e := f.examine(s)
		for _, report := range reports {
			e.recordAudit(report)
		}
		s.Audit = string(whole.Result)
		return nil
	})
	return whole, err
}

// recordAudit puts a package's report in place of its earlier findings, but for
// those that it could not check again.
func (e *evidence) recordAudit(report audit.Report) {
	if report.Package == "" {
		return
	}
	isEarlier := func(b state.Blocker) bool {
		return b.Kind == state.DependencyAudit && (b.Package == "" || b.Package == report.Package)
	}
	var open []state.Blocker
	for _, b := range e.Blockers {
		if !isEarlier(b) {
			continue
		}
		if rest := report.Unsettled(e.work, cmp.Or(b.Detail, "no detail was given")); rest != "" {
			b.Detail = rest
			open = append(open, b)
		}
	}
	e.Unblock(isEarlier)
	if report.Result == audit.Fail {
		found := state.Blocker{Kind: state.DependencyAudit, Detail: state.OneLine(report.Detail), Package: report.Package}
		if i := slices.IndexFunc(open, func(b state.Blocker) bool { return b.Agent == "" }); i >= 0 {
			found.Detail += "; earlier, " + open[i].Detail
			open = slices.Delete(open, i, i+1)
		}
		open = append(open, found)
	}
	e.Blockers = append(e.Blockers, open...)
}

// cannotAudit reports whether "state audit" may be unable to settle an agent's
// finding, which leaves it to that agent. A warning can hide a skipped check.
func (e *evidence) cannotAudit() bool {
	return e.Audit == string(audit.Skipped) || e.Audit == string(audit.Warn) || !audit.Exists(e.work, "")
}
