package cli

import (
	"bufio"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/pipeline"
	"github.com/ceconv/ceconv/model"
)

// finish applies a planned run if it may, and reports it.
func (a *app) finish(run *pipeline.Run, how *runFlags, notFetched []string) error {
	if how.updating && !how.strict && !how.verbose {
		dropOldFindings(run)
	}
	refusal := a.refusal(run, how)
	applied := refusal == nil && !run.ReadOnly && !run.Blocked()
	if applied {
		if err := run.Apply(); err != nil {
			return err
		}
	}
	diagnostics := append(run.All(), refusal...)
	if a.json {
		return cmp.Or(a.printJSON(runJSON(run, applied, diagnostics, notFetched)), failIfErrors(diagnostics))
	}
	s := &summary{printer: a.stdout, verbose: how.verbose, applied: applied, planned: run.ReadOnly, checking: how.check}
	s.run(run, diagnostics, notFetched)
	return a.printErrors(s, diagnostics)
}

// dropOldFindings leaves out what was said when an unchanged plugin was installed.
func dropOldFindings(run *pipeline.Run) {
	for _, c := range run.Changes {
		for _, p := range c.Converted {
			if !c.PlanOf(p.Name).Changed {
				p.Bundle.Diagnostics = withSeverity(p.Bundle.Diagnostics, model.Error)
			}
		}
	}
	if !run.Drift() {
		run.Diagnostics = withSeverity(run.Diagnostics, model.Error)
	}
}

// refusal returns the reason, if the flags give one, for which a run fails
// without writing.
func (a *app) refusal(run *pipeline.Run, how *runFlags) []model.Diagnostic {
	refuse := func(rule, what, why, fix string) []model.Diagnostic {
		return []model.Diagnostic{{Rule: rule, Severity: model.Error, What: what, Why: why, Fix: fix}}
	}
	isFault := func(d model.Diagnostic) bool { return d.Severity != model.Note }
	switch effects := newEffects(run); {
	case how.strict && slices.ContainsFunc(run.All(), isFault):
		return refuse("strict", "nothing was written, because there are warnings or errors",
			"--strict accepts no loss.", "Mend what is reported, or leave out --strict.")
	case how.check && run.Drift():
		return refuse("drift", "the output is out of date",
			"It differs from what the source converts to.", "Run the same command without --check; add --force if a file was edited.")
	case how.updating && !how.yes && !run.ReadOnly && !run.Blocked() && len(effects) > 0 && !a.consent(effects):
		return refuse("consent", "nothing was written: you have not accepted what the update brings",
			"A new hook, server or permission acts with your rights.", "Read the list, then run again with --yes.")
	}
	return nil
}

func newEffects(run *pipeline.Run) []emit.Effect {
	var effects []emit.Effect
	for _, c := range run.Changes {
		for _, p := range c.Plugins {
			effects = append(effects, attributed(p.NewEffects, p.Name, c)...)
		}
	}
	return distinct(effects)
}

// consent lists the effects in full, and asks if there is someone to answer.
func (a *app) consent(effects []emit.Effect) bool {
	if a.json {
		return false // they are in the answer
	}
	(&summary{printer: a.stderr, verbose: true}).effects("The update brings:", effects)
	if !isTerminal(a.stdin) {
		a.stderr.printf("\n")
		return false
	}
	a.stderr.printf("Accept these? [y/N] ")
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n') // no answer is a no
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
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

// distinct drops each item of list that repeats an earlier one.
func distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(item T) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}

// A fileChange is a file that a run changes, or would.
type fileChange struct {
	Path   string         `json:"path"`
	Action install.Action `json:"action"`
}

func changedFiles(c *pipeline.Change) []fileChange {
	var files []fileChange
	add := func(path string, action install.Action) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.Root, path)
		}
		if action != install.Unchanged {
			files = append(files, fileChange{displayPath(path), action})
		}
	}
	for _, f := range c.Files {
		add(f.Path, f.Action)
	}
	for _, f := range c.Configs {
		add(f.Path, f.Action)
	}
	return files
}

func runJSON(run *pipeline.Run, applied bool, diagnostics []model.Diagnostic, notFetched []string) any {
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
	}
	targets := []target{}
	for _, c := range run.Changes {
		t := target{c.Host.Name, displayPath(c.Root), []plugin{}, orEmpty(changedFiles(c)), c.Backup, orEmpty(nextSteps(c))}
		for _, p := range c.Converted {
			plan := c.PlanOf(p.Name)
			t.Plugins = append(t.Plugins, plugin{
				p.Name, p.Version, p.Commit, plan.Changed, false, orEmpty(p.Bundle.Items), orEmpty(p.Bundle.Effects), orEmpty(plan.NewEffects),
			})
		}
		for _, p := range c.Plugins {
			if p.Removed {
				t.Plugins = append(t.Plugins, plugin{p.Name, "", "", true, true, []emit.Item{}, []emit.Effect{}, []emit.Effect{}})
			}
		}
		targets = append(targets, t)
	}
	return struct {
		envelope
		Applied    bool     `json:"applied"`
		Drift      bool     `json:"drift"`
		Targets    []target `json:"targets"`
		NotFetched []string `json:"notFetched"`
	}{newEnvelope(diagnostics), applied, run.Drift(), targets, orEmpty(notFetched)}
}
