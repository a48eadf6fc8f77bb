package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/internal/base/secret"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// A validation is one run of "ceconv validate".
type validation struct {
	*app
	format, profile, explain string
	to, plugins              []string
	fix, dryRun, strict, all bool

	baseline                     string
	updateBaseline, baselineUsed bool
	known, gone                  int // the baseline's findings that occurred, and those that did not

	checked  int
	findings []ceconv.Finding
	changes  []ceconv.Repair // their files open from the current folder
}

func validateFormats() []string { return []string{"text", "json", "github", "sarif"} }

func (a *app) validateCommand() *cobra.Command {
	v := &validation{app: a}
	cmd := &cobra.Command{
		Use:   "validate SOURCE...",
		Short: "Find mistakes in a plugin that Claude Code doesn't report",
		Long: "Check plugins or marketplaces for faults that Claude Code does not report, such as a misspelt key,\n" +
			"broken frontmatter or a missing hook script. It exits 1 if it finds an error.",
		Example: `  ceconv validate ./my-plugin
  ceconv validate . --profile strict --strict --format github
  ceconv validate ./my-plugin --to opencode,codex
  ceconv validate ./my-plugin --fix --dry-run
  ceconv validate . --baseline ceconv-baseline.json --update-baseline
  ceconv validate --explain header-lost`,
		SuggestFor: []string{"lint", "check"},
		RunE:       v.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&v.format, "format", "text", "the output's `format`: text, json, github or sarif")
	flags.BoolVar(&a.json, "json", false, "the same as --format json")
	flags.StringVar(&v.profile, "profile", "", "the `profile`: default, or strict to add the house rules")
	flags.BoolVar(&v.strict, "strict", false, "fail on warnings too")
	flags.StringSliceVar(&v.to, "to", nil, "also report what converting for these `hosts` would lose")
	flags.StringSliceVar(&v.plugins, "plugin", nil, "check only the marketplace's plugin of this `name`")
	flags.BoolVar(&v.all, "all", false, "in text, list every finding instead of the first few of each rule")
	flags.StringVar(&v.baseline, "baseline", "", "report only the findings that this `file` does not list")
	flags.BoolVar(&v.updateBaseline, "update-baseline", false, "record this run's findings in the --baseline file")
	flags.BoolVar(&v.fix, "fix", false, "make the safe repairs")
	flags.BoolVar(&v.dryRun, "dry-run", false, "with --fix, show the diff and write nothing")
	flags.StringVar(&v.explain, "explain", "", "describe a `rule`, and check nothing")
	complete(cmd, "format", validateFormats()...)
	complete(cmd, "profile", "default", "strict")
	complete(cmd, "to", append(a.hostNames(), "all")...)
	complete(cmd, "explain", ceconv.RuleNames()...)
	return cmd
}

func (v *validation) run(cmd *cobra.Command, sources []string) error {
	if v.explain != "" {
		return v.explainRule()
	}
	if err := cmp.Or(needs("a SOURCE")(cmd, sources), v.readFlags()); err != nil {
		return err
	}
	var failures []model.Diagnostic
	for _, name := range sources {
		if err := v.source(name); errors.As(err, new(ceconv.UsageError)) {
			return err
		} else if err != nil {
			failures = append(failures, ceconv.Diagnostics(err)...)
		}
	}
	// Sources may share a ceconv.toml, and so its findings.
	seen := map[model.Diagnostic]bool{}
	v.findings = slices.DeleteFunc(v.findings, func(f ceconv.Finding) bool {
		repeat := seen[f.Diagnostic]
		seen[f.Diagnostic] = true
		return repeat
	})
	// A source that cannot be read is never accepted, and must not empty the baseline.
	if v.baseline != "" && (len(failures) == 0 || !v.updateBaseline) {
		failures = append(failures, ceconv.Diagnostics(v.applyBaseline())...)
	}
	for _, d := range failures {
		v.findings = append(v.findings, ceconv.Finding{Diagnostic: d})
	}
	for i := range v.findings {
		v.findings[i].File = displayPath(v.findings[i].File)
	}
	if err := v.print(); err != nil {
		return err
	}
	if v.count(model.Error) > 0 || v.strict && v.count(model.Warning) > 0 {
		return errReported
	}
	return nil
}

func (v *validation) readFlags() error {
	switch {
	case !slices.Contains(validateFormats(), v.format):
		return usagef("--format takes text, json, github or sarif, not %q", v.format)
	case v.dryRun && !v.fix:
		return usagef("--dry-run needs --fix")
	case v.updateBaseline && v.baseline == "":
		return usagef("--update-baseline needs --baseline FILE")
	case v.updateBaseline && v.dryRun:
		return usagef("--update-baseline writes a file, so it cannot go with --dry-run")
	case v.json:
		v.format = "json"
	}
	v.json = v.format == "json"
	_, err := v.lib.Validate(v.ctx, &ceconv.Source{}, v.options()) // so that a wrong one is refused before a fetch
	return err
}

func (v *validation) options() ceconv.ValidateOptions {
	return ceconv.ValidateOptions{Profile: v.profile, Hosts: v.to, Repair: v.fix, DryRun: v.dryRun}
}

// source checks one source. After repairs, it reports what is left.
func (v *validation) source(name string) error {
	if v.fix && !v.lib.IsLocal(name) {
		return usagef("--fix needs a folder on disk, and %q is none", source.Redact(name))
	}
	v.progress.show("Checking " + secret.Mask(name))
	src, err := v.lib.Open(v.ctx, ceconv.Request{Source: name, Plugins: v.plugins})
	if err != nil {
		return err
	}
	result, err := v.lib.Validate(v.ctx, src, v.options())
	if err != nil {
		return err
	}
	v.checked += result.Checked
	v.findings = append(v.findings, result.Findings...)
	for _, r := range result.Repairs {
		r.File = displayPath(r.File)
		v.changes = append(v.changes, r)
	}
	return nil
}

// applyBaseline leaves only the findings that are new.
func (v *validation) applyBaseline() error {
	if v.updateBaseline {
		if err := v.lib.WriteBaseline(v.baseline, v.findings); err != nil {
			return err
		}
	}
	baseline, err := v.lib.ReadBaseline(v.baseline)
	if err != nil {
		return err
	}
	fresh, gone := baseline.Filter(v.findings)
	v.findings, v.known, v.gone, v.baselineUsed = fresh, len(v.findings)-len(fresh), gone, true
	return nil
}

func (v *validation) count(severity model.Severity) int {
	n := 0
	for _, f := range v.findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

func (v *validation) explainRule() error {
	rule, known := ceconv.Explain(v.explain)
	if !known {
		return usagef("there is no rule %q%s", v.explain,
			cmp.Or(nearest.Hint(v.explain, ceconv.RuleNames()), "; the rules are "+strings.Join(ceconv.RuleNames(), ", ")))
	}
	v.stdout.printf("%s (%s)\n%s\n", bold(rule.Name), rule.Traits, rule.Doc)
	v.stdout.advice(model.Diagnostic{Why: rule.Why, Fix: rule.Fix})
	return nil
}
