package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/deploy/pipeline"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/validate"
	"github.com/ceconv/ceconv/model"
)

// A validation is one run of "ceconv validate".
type validation struct {
	*app
	format, profile, explain string
	to, plugins              []string
	fix, dryRun, strict      bool

	targets  []emit.Target
	checked  int
	findings []validate.Finding // their files open from the current folder
	changes  []validate.Change  // and so do these
}

func validateFormats() []string { return []string{"text", "json", "github", "sarif"} }

func (a *app) validateCommand() *cobra.Command {
	v := &validation{app: a}
	cmd := &cobra.Command{
		Use:   "validate SOURCE...",
		Short: "Find what Claude Code gets wrong in silence",
		Long: "Check plugins or marketplaces for faults that Claude Code does not report, such as a misspelt key,\n" +
			"a broken header or a missing hook script. It exits 1 if it finds an error.",
		Example: `  ceconv validate ./my-plugin
  ceconv validate . --profile strict --strict --format github
  ceconv validate ./my-plugin --to opencode,codex
  ceconv validate ./my-plugin --fix --dry-run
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
	flags.BoolVar(&v.fix, "fix", false, "make the safe repairs")
	flags.BoolVar(&v.dryRun, "dry-run", false, "with --fix, show the diff and write nothing")
	flags.StringVar(&v.explain, "explain", "", "describe a `rule`, and check nothing")
	complete(cmd, "format", validateFormats()...)
	complete(cmd, "profile", validate.Profiles()...)
	complete(cmd, "to", append(hostNames(), "all")...)
	complete(cmd, "explain", validate.Names()...)
	return cmd
}

func (v *validation) run(cmd *cobra.Command, sources []string) error {
	if v.explain != "" {
		return v.explainRule()
	}
	if err := cmp.Or(needs("a SOURCE")(cmd, sources), v.readFlags()); err != nil {
		return err
	}
	opener := v.newOpener()
	defer opener.Close()
	for _, name := range sources {
		if err := v.source(opener, name); errors.As(err, new(usageError)) {
			return err
		} else if err != nil {
			v.add(diagnosticsOf(err))
		}
	}
	// Sources may share a ceconv.toml, and so its findings.
	seen := map[model.Diagnostic]bool{}
	v.findings = slices.DeleteFunc(v.findings, func(f validate.Finding) bool {
		repeat := seen[f.Diagnostic]
		seen[f.Diagnostic] = true
		return repeat
	})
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
	case v.profile != "" && !slices.Contains(validate.Profiles(), v.profile):
		return usagef("--profile takes default or strict, not %q", v.profile)
	case v.dryRun && !v.fix:
		return usagef("--dry-run needs --fix")
	case v.json:
		v.format = "json"
	}
	v.json = v.format == "json"
	if len(v.to) == 0 {
		return nil
	}
	places, err := (&placeFlags{to: v.to, inProject: true}).places()
	for _, place := range places {
		v.targets = append(v.targets, place.Host.Target(pipeline.Choices{}))
	}
	return err
}

// source checks one source. After repairs, it reports what is left.
func (v *validation) source(opener *source.Opener, name string) error {
	if v.fix && !source.IsLocal(name) {
		return usagef("--fix needs a folder on disk, and %q is none", source.Redact(name))
	}
	results, err := v.check(opener, name)
	if err == nil && v.fix {
		before := len(v.changes)
		for _, r := range results {
			err = errors.Join(err, v.repair(r))
		}
		if len(v.changes) > before && !v.dryRun {
			var again error
			results, again = v.check(opener, name)
			err = errors.Join(err, again)
		}
	}
	for _, r := range results {
		v.checked += len(r.tree.Plugins)
		for _, f := range r.findings {
			f.File = displayPath(r.tree.Locate(f.File))
			v.findings = append(v.findings, f)
		}
	}
	return err
}

// A checked is a tree and the findings in it.
type checked struct {
	tree     *source.Tree
	findings []validate.Finding
}

func (v *validation) check(opener *source.Opener, name string) ([]checked, error) {
	ctx, stop := interruptible(opener)
	loaded, err := opener.Open(ctx, source.Request{Source: name, Plugins: v.plugins})
	stop()
	if err != nil {
		return nil, err
	}
	var results []checked
	others := loaded.Diagnostics // less the parser's, they are failures to fetch
	for _, tree := range loaded.Trees {
		dir := tree.Root
		if i := slices.IndexFunc(loaded.Plugins, func(p *source.Plugin) bool { return p.Tree == tree }); i >= 0 && !isFolder(name, dir) {
			dir = filepath.Join(tree.Root, loaded.Plugins[i].Dir)
		}
		cfg, faults := config.Load(dir)
		cfg.Validate.Profile = cmp.Or(v.profile, cfg.Validate.Profile)
		v.add(withSeverity(faults, model.Error))
		results = append(results, checked{tree, validate.Run(os.DirFS(tree.Root), tree.Source, validate.Options{
			Config: cfg.Validate, Targets: v.targets, Root: tree.Root, Dir: dir, ConfigFile: config.ProjectFile(dir),
		})})
		parsed := map[model.Diagnostic]bool{}
		for _, d := range tree.Located(tree.Diagnostics) {
			parsed[d] = true
		}
		others = slices.DeleteFunc(others, func(d model.Diagnostic) bool { return parsed[d] })
	}
	v.add(others)
	return results, nil
}

// isFolder reports whether the source that the user named is dir itself.
func isFolder(name, dir string) bool {
	a, errA := os.Stat(source.ExpandHome(name))
	b, errB := os.Stat(dir)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

func (v *validation) repair(r checked) error {
	changes, err := validate.Repairs(os.DirFS(r.tree.Root), r.findings)
	if err != nil || len(changes) == 0 || r.tree.URL != "" {
		return err
	}
	root, err := os.OpenRoot(r.tree.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, c := range changes {
		if !v.dryRun {
			if err := c.Apply(root); err != nil {
				v.add(r.tree.Located(diagnosticsOf(err)))
				continue
			}
		}
		c.File = displayPath(r.tree.Locate(c.File))
		v.changes = append(v.changes, c)
	}
	return nil
}

// add records diagnostics that come from outside the rules.
func (v *validation) add(diagnostics []model.Diagnostic) {
	for _, d := range diagnostics {
		d.File = displayPath(d.File)
		v.findings = append(v.findings, validate.Finding{Diagnostic: d})
	}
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
	rule := validate.Lookup(v.explain)
	if rule == nil {
		return usagef("there is no rule %q%s", v.explain,
			cmp.Or(nearest.Hint(v.explain, validate.Names()), "; the rules are "+strings.Join(validate.Names(), ", ")))
	}
	v.stdout.printf("%s (%s)\n%s\n", bold(rule.Name), rule.Traits(), rule.Doc)
	v.stdout.advice(model.Diagnostic{Why: rule.Why, Fix: rule.Fix})
	return nil
}
