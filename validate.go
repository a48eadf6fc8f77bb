package ceconv

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/usage"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/validate"
	"github.com/ceconv/ceconv/model"
)

// ValidateOptions say what to check beyond the default rules.
type ValidateOptions struct {
	// Profile is "default", or "strict" to add the house rules. If it is empty,
	// ceconv.toml decides.
	Profile string

	// Hosts names the hosts for which a conversion's losses are reported too.
	Hosts []string

	// Rules are checks of your own.
	Rules []Rule

	// Repair makes the safe repairs in a source on disk. The findings are then
	// those that are left.
	Repair bool

	// DryRun, with Repair, lists the repairs and writes nothing.
	DryRun bool
}

// A Rule is a check of your own. Like a built-in one, it can be waived by a
// comment in the plugin, or given another severity in ceconv.toml.
type Rule struct {
	Name     string
	Severity model.Severity
	Why, Fix string // what the fault costs, and how to mend it

	// Check is called once for each plugin, and for several plugins at once.
	Check func(p *model.Plugin, report func(at model.Pos, what string))
}

// A RuleDoc describes one of the validator's own rules.
type RuleDoc struct {
	Name   string
	Traits string // its severity and what else sets it apart, in words

	Doc, Why, Fix string // what it finds, what that costs, and how to mend it
}

// RuleNames returns the names of the validator's own rules.
func RuleNames() []string { return validate.Names() }

// Explain describes the rule that gives findings of this name, if it is one of those.
func Explain(rule string) (RuleDoc, bool) {
	r := validate.Lookup(rule)
	if r == nil {
		return RuleDoc{}, false
	}
	return RuleDoc{r.Name, r.Traits(), r.Doc, r.Why, r.Fix}, true
}

// A Validation is the result of checking a source.
type Validation struct {
	Checked  int // plugins
	Findings []Finding
	Repairs  []Repair
}

// A Finding is one fault. Its file is an absolute path, or lies under a
// repository's URL.
type Finding struct {
	model.Diagnostic

	// Excerpt is the start of the line that it points to, unless that holds a secret.
	Excerpt string

	// Fixable is set if [ValidateOptions.Repair] mends it.
	Fixable bool
}

// A Repair is a change to one file of a plugin.
type Repair struct {
	File             string // absolute
	Old, New         string // both are empty if only the mode changes
	OldMode, NewMode fs.FileMode
}

// Validate finds the faults in a source that Claude Code does not report. It runs
// none of the plugins' code. The findings include the source's own diagnostics.
func (c *Converter) Validate(ctx context.Context, src *Source, options ValidateOptions) (*Validation, error) {
	v := &validator{Converter: c, ValidateOptions: options}
	if err := v.prepare(); err != nil {
		return nil, err
	}
	for _, part := range src.parts {
		if err := cmp.Or(ctx.Err(), v.part(ctx, part)); err != nil {
			return nil, err
		}
	}
	return &v.result, nil
}

type validator struct {
	*Converter
	ValidateOptions
	targets []emit.Target
	rules   []*validate.Rule
	result  Validation
}

func (v *validator) prepare() error {
	if v.Profile != "" && !slices.Contains(validate.Profiles(), v.Profile) {
		return usage.Errorf("the profile is default or strict, not %q", v.Profile)
	}
	for _, r := range v.Rules {
		v.rules = append(v.rules, validate.OwnRule(validate.Rule{Name: r.Name, Severity: cmp.Or(r.Severity, model.Warning), Why: r.Why, Fix: r.Fix}, r.Check))
	}
	if len(v.ValidateOptions.Hosts) == 0 {
		return nil
	}
	chosen, err := v.hostsNamed(v.ValidateOptions.Hosts)
	for _, h := range chosen {
		target, err := h.New(nil)
		if err != nil {
			return err
		}
		v.targets = append(v.targets, target)
	}
	return err
}

// part checks what one request led to. After repairs, it reports what is left.
func (v *validator) part(ctx context.Context, part sourcePart) error {
	results, others := v.check(part)
	if v.Repair {
		before := len(v.result.Repairs)
		for _, r := range results {
			v.add(Diagnostics(v.repair(r)))
		}
		if len(v.result.Repairs) > before && !v.DryRun {
			var err error
			if part.Loaded, err = v.opener.Open(ctx, source.Request(part.Request)); err != nil {
				return err
			}
			results, others = v.check(part)
		}
	}
	v.add(others)
	for _, r := range results {
		v.result.Checked += len(r.tree.Plugins)
		for _, f := range r.findings {
			f.File = r.tree.Locate(f.File)
			v.result.Findings = append(v.result.Findings, Finding{secrets.Masked([]model.Diagnostic{f.Diagnostic})[0], f.Excerpt, f.Fixable()})
		}
	}
	return nil
}

// A checked is a tree and the findings in it.
type checked struct {
	tree     *source.Tree
	findings []validate.Finding
}

// check runs the rules. It also returns the faults that come from outside them.
func (v *validator) check(part sourcePart) (results []checked, others []model.Diagnostic) {
	unfetched := slices.Clone(part.Diagnostics) // less the parser's, they are failures to fetch
	for _, tree := range part.Trees {
		dir := tree.Root
		if i := slices.IndexFunc(part.Loaded.Plugins, func(p *source.Plugin) bool { return p.Tree == tree }); i >= 0 && !filename.Same(v.env.Abs(part.Source), dir) {
			dir = filepath.Join(tree.Root, part.Loaded.Plugins[i].Dir)
		}
		cfg, faults := config.LoadIn(v.env, dir)
		cfg.Validate.Profile = cmp.Or(v.Profile, cfg.Validate.Profile)
		others = append(others, slices.DeleteFunc(faults, func(d model.Diagnostic) bool { return !isError(d) })...)
		results = append(results, checked{tree, validate.Run(os.DirFS(tree.Root), tree.Source, validate.Options{
			Config: cfg.Validate, Targets: v.targets, Own: v.rules, Root: tree.Root, Dir: dir,
			ConfigFile: config.ProjectFile(dir), UserFile: config.UserFileIn(v.env),
		})})
		parsed := map[model.Diagnostic]bool{}
		for _, d := range tree.Located(tree.Diagnostics) {
			parsed[d] = true
		}
		unfetched = slices.DeleteFunc(unfetched, func(d model.Diagnostic) bool { return parsed[d] })
	}
	return results, append(others, unfetched...)
}

func (v *validator) repair(r checked) error {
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
		if !v.DryRun {
			if err := c.Apply(root); err != nil {
				v.add(r.tree.Located(Diagnostics(err)))
				continue
			}
		}
		v.result.Repairs = append(v.result.Repairs, Repair{r.tree.Locate(c.File), c.Old, c.New, c.OldMode, c.NewMode})
	}
	return nil
}

func (v *validator) add(diagnostics []model.Diagnostic) {
	for _, d := range diagnostics {
		v.result.Findings = append(v.result.Findings, Finding{Diagnostic: d})
	}
}
