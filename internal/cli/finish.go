package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// finish applies a plan if it may, and reports it.
func (a *app) finish(run *ceconv.Plan, how *runFlags, notFetched []string) error {
	if err := a.ask(run, how); err != nil {
		return err
	}
	s := &summary{printer: a.stdout, verbose: how.verbose, checking: how.check, strict: how.strict, updating: how.updating}
	s.validate = validateLine(run, how.sources)
	if how.updating && !how.strict {
		s.repeats = run.Repeats()
	}
	refusal, readOnly := how.refusal(run), how.options().ReadOnly
	applied := refusal == nil && !readOnly && !run.Blocked()
	if applied {
		a.progress.show("Writing the files")
		if err := run.Apply(a.ctx); run.MustAccept {
			applied, refusal = false, ceconv.Diagnostics(err)
		} else if err != nil {
			return err
		}
	}
	diagnostics := append(run.All(), refusal...)
	if a.json {
		return cmp.Or(a.printJSON(runJSON(run, applied, diagnostics, notFetched)), failIfErrors(diagnostics))
	}
	s.applied, s.planned = applied, readOnly
	s.run(run, diagnostics, notFetched)
	return a.printErrors(s, diagnostics)
}

// validateLine returns the command that validates the sources for a run's hosts, or "" if none were typed.
func validateLine(run *ceconv.Plan, sources []string) string {
	if len(sources) == 0 {
		return ""
	}
	var hosts []string
	for _, c := range run.Changes {
		hosts = slice.AppendNew(hosts, c.Host.Name)
	}
	return "ceconv validate " + shell.Join(sources...) + " --to " + strings.Join(hosts, ",")
}

// refusal returns the reason, if the flags give one, for which a run fails
// without writing.
func (f *runFlags) refusal(run *ceconv.Plan) []model.Diagnostic {
	refuse := func(rule, what, why, fix string) []model.Diagnostic {
		return []model.Diagnostic{{Rule: rule, Severity: model.Error, What: what, Why: why, Fix: fix}}
	}
	isFault := func(d model.Diagnostic) bool { return d.Severity != model.Note }
	switch {
	case f.strict && slices.ContainsFunc(run.All(), isFault):
		return refuse("strict", "nothing was written, because there are warnings or errors",
			"With --strict, any warning stops the run.", "Mend what is reported, or leave out --strict.")
	case f.check && run.Drift():
		return refuse("drift", "the output is out of date",
			"It differs from what the source converts to.", "Run the same command without --check; add --force if a file was edited.")
	}
	return nil
}

// ask gives a plan's notices, and then asks about what waits for as long as the user accepts it.
func (a *app) ask(run *ceconv.Plan, how *runFlags) error {
	for said := map[string]bool{}; !a.json && !run.Blocked(); {
		refused := how.refusal(run) != nil // accepting what was left out may end that
		for _, c := range run.Changes {
			if c.Notice != "" && !said[c.Notice] && !refused {
				said[c.Notice] = true
				a.stdout.printf("%s\n\n", bold(c.Notice))
			}
		}
		if len(run.Waiting) == 0 || how.options().ReadOnly || refused && run.MustAccept || !a.consent(run) {
			break
		}
		if err := run.Accept(a.ctx); err != nil {
			return err
		}
	}
	return nil
}

// consent lists in full what waits, and asks. With nobody to answer, a plan that can go on
// lists it in its report instead.
func (a *app) consent(run *ceconv.Plan) bool {
	terminal := isTerminal(a.stdin)
	if terminal || run.MustAccept {
		(&summary{printer: a.stderr, verbose: true}).effects("These would newly run or be allowed:", run.Waiting)
		a.stderr.printf("\n")
	}
	return terminal && a.confirm("Accept these?")
}

// printErrors ends a report with its errors, where they are seen last.
func (a *app) printErrors(s *summary, diagnostics []model.Diagnostic) error {
	errs := withSeverity(diagnostics, model.Error)
	if len(errs) > 0 {
		(&summary{printer: a.stderr, verbose: s.verbose, started: s.started}).errors(errs)
	}
	return failIfErrors(errs)
}

func failIfErrors(diagnostics []model.Diagnostic) error {
	if len(withSeverity(diagnostics, model.Error)) > 0 {
		return errReported
	}
	return nil
}

func withSeverity(all []model.Diagnostic, severity model.Severity) []model.Diagnostic {
	return where(all, func(d model.Diagnostic) bool { return d.Severity == severity })
}

func where(all []model.Diagnostic, keep func(model.Diagnostic) bool) []model.Diagnostic {
	var kept []model.Diagnostic
	for _, d := range all {
		if keep(d) {
			kept = append(kept, d)
		}
	}
	return kept
}

// A fileChange is a file that a run changes, or would.
type fileChange struct {
	Path   string        `json:"path"`
	Action ceconv.Action `json:"action"`
}

func changedFiles(c *ceconv.Change) []fileChange {
	var files []fileChange
	for _, f := range c.Files {
		files = append(files, fileChange{displayPath(f.Path), f.Action})
	}
	return files
}

func runJSON(run *ceconv.Plan, applied bool, diagnostics []model.Diagnostic, notFetched []string) any {
	type plugin struct {
		Name       string        `json:"name"`
		Version    string        `json:"version,omitempty"`
		Commit     string        `json:"commit,omitempty"`
		Changed    bool          `json:"changed"`
		Removed    bool          `json:"removed"`
		Items      []emit.Item   `json:"items"`
		Effects    []emit.Effect `json:"effects"`
		NewEffects []emit.Effect `json:"newEffects"`
	}
	type target struct {
		Host    string       `json:"host"`
		Root    string       `json:"root"`
		Plugins []plugin     `json:"plugins"`
		Files   []fileChange `json:"files"`
		Backup  string       `json:"backup,omitempty"`
		Next    []string     `json:"next"`
		Notice  string       `json:"notice,omitempty"`
	}
	targets := []target{}
	for _, c := range run.Changes {
		t := target{c.Host.Name, displayPath(c.Root), []plugin{}, orEmpty(changedFiles(c)), c.Backup, orEmpty(c.Next), c.Notice}
		for _, p := range c.Plugins {
			t.Plugins = append(t.Plugins, plugin{
				p.Name, p.Version, p.Commit, p.Changed, p.Removed, orEmpty(p.Items), orEmpty(p.Effects), orEmpty(p.NewEffects),
			})
		}
		targets = append(targets, t)
	}
	return struct {
		envelope
		Applied    bool     `json:"applied"`
		Drift      bool     `json:"drift"`
		Targets    []target `json:"targets"`
		NotFetched []string `json:"notFetched"`

		Waiting []emit.Effect `json:"waiting,omitempty"`
		Behind  []model.Extra `json:"stayedBehind,omitempty"`
	}{newEnvelope(diagnostics), applied, run.Drift(), targets, orEmpty(notFetched), run.Waiting, run.Behind}
}
