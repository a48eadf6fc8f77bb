package ceconv

import (
	"context"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/usage"
	"github.com/ceconv/ceconv/internal/deploy/planner"
	"github.com/ceconv/ceconv/model"
)

// PlanOptions say how a plan is made.
type PlanOptions struct {
	// Force replaces or removes edited and foreign files, and keeps a backup.
	Force bool

	// ReadOnly takes no lock. Such a plan can be read, but not applied.
	ReadOnly bool

	// Settings gives an update values for userConfig keys, on top of the recorded
	// ones. An install takes them from its [Choices].
	Settings map[string]string

	// AcceptAll accepts whatever would be [Plan.Waiting].
	AcceptAll bool
}

// A Plan is what an install, an update or an uninstall would change. Making one
// writes nothing in a host's root. It holds a lock on each place until Close.
type Plan struct {
	Changes []*Change

	// Diagnostics are those that concern no one place. [Plan.All] has the rest.
	Diagnostics []model.Diagnostic

	// Waiting lists what would newly run, be allowed or be fetched. Show it to the
	// user, and call [Plan.Accept] if they agree.
	Waiting []emit.Effect

	// MustAccept is set if Apply refuses until then, as it does for an update and for a
	// source named as owner/repo. Otherwise the plan leaves out what is waiting.
	MustAccept bool

	// Behind names the parts of a set-up that no host gets. Their files are absolute paths.
	Behind []model.Extra

	c       *Converter
	made    *planner.Plan
	failure error // of making it again
	options planner.Options
	remake  func(context.Context, planner.Options) (*planner.Plan, error)
}

// PlanInstall plans to put a source's plugins in every place. The places must be
// in the order that [Converter.Places] gives.
func (c *Converter) PlanInstall(ctx context.Context, src *Source, places []Place, choices Choices, options PlanOptions) (*Plan, error) {
	found := slices.Clone(src.Diagnostics)
	if len(src.Plugins) == 0 && !slices.ContainsFunc(found, isError) {
		found = append(found, model.Diagnostic{
			Rule: "nothing-chosen", Severity: model.Error,
			What: "the marketplace holds no plugin of its own, so nothing was converted",
			Why:  "An entry in another repository is fetched only when it is named.",
			Fix:  "Name one with --plugin. ceconv list shows the entries.",
		})
	}
	return c.plan(ctx, options, func(ctx context.Context, o planner.Options) (*planner.Plan, error) {
		made, err := c.planner.Install(ctx, src.current(), internal(places), planner.Choices(choices), o)
		if err == nil {
			made.Diagnostics = slices.Concat(found, made.Diagnostics)
		}
		return made, err
	})
}

// PlanUpdate reads the recorded sources of the named plugins again, or of all if
// no name is given, and plans to convert them with the recorded choices. A plugin
// whose source fails is left as it is, with an error among the diagnostics.
func (c *Converter) PlanUpdate(ctx context.Context, places []Place, names []string, options PlanOptions) (*Plan, error) {
	return c.plan(ctx, options, func(ctx context.Context, o planner.Options) (*planner.Plan, error) {
		return c.planner.Update(ctx, internal(places), names, options.Settings, o)
	})
}

// PlanUninstall plans to remove the named plugins from every place that has them.
// A file that the user has edited is kept.
func (c *Converter) PlanUninstall(ctx context.Context, places []Place, names []string, options PlanOptions) (*Plan, error) {
	if len(names) == 0 {
		return nil, usage.Errorf("name a plugin to uninstall")
	}
	return c.plan(ctx, options, func(ctx context.Context, o planner.Options) (*planner.Plan, error) {
		return c.planner.Uninstall(ctx, internal(places), names, o)
	})
}

func (c *Converter) plan(ctx context.Context, o PlanOptions, with func(context.Context, planner.Options) (*planner.Plan, error)) (*Plan, error) {
	p := &Plan{c: c, options: planner.Options{Force: o.Force, ReadOnly: o.ReadOnly, AcceptAll: o.AcceptAll}, remake: with}
	if err := p.fill(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) fill(ctx context.Context) error {
	made, err := p.remake(ctx, p.options)
	if p.Changes, p.failure = nil, err; err != nil {
		return err
	}
	p.made, p.Diagnostics, p.Waiting, p.MustAccept, p.Behind = made, made.Diagnostics, made.Waiting, made.MustAccept, made.Behind
	for _, step := range made.Steps {
		p.Changes = append(p.Changes, p.c.newChange(step))
	}
	return nil
}

// All returns every diagnostic of the plan, its changes and their plugins.
func (p *Plan) All() []model.Diagnostic {
	lists := [][]model.Diagnostic{p.Diagnostics}
	for _, c := range p.Changes {
		for _, plugin := range c.Plugins {
			lists = append(lists, plugin.Diagnostics)
		}
		lists = append(lists, c.Diagnostics)
	}
	return slices.Concat(lists...)
}

// Blocked reports whether any place refuses its change, for a reason that is
// among its diagnostics. Nothing is then applied.
func (p *Plan) Blocked() bool {
	return slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.plan.Blocked() })
}

// Drift reports whether any place differs from what is wanted.
func (p *Plan) Drift() bool {
	return slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Drift })
}

// Accept gives the user's consent to what is [Plan.Waiting], and makes the plan again
// with that in it. More may then be waiting, such as the hooks of a plugin that may now be fetched.
func (p *Plan) Accept(ctx context.Context) error {
	p.Close()
	p.options.Accepted = append(p.options.Accepted, p.Waiting...)
	return p.fill(ctx)
}

// Apply writes every change. If it fails or is killed, every file of the user's
// is whole, and the same plan, made again, finishes the job. Once it has begun
// to write in a place, it finishes that place whatever ctx says.
func (p *Plan) Apply(ctx context.Context) error {
	if p.failure != nil {
		return p.failure
	}
	for _, c := range p.Changes {
		if c.plan.Blocked() {
			return c.plan.Apply(ctx) // for its reasons
		}
	}
	if p.MustAccept {
		return model.Diagnostic{
			Rule: "consent", Severity: model.Error,
			What: "nothing was written: you have not accepted what would newly run or be allowed",
			Why:  "A new hook, server or permission acts with your rights.",
			Fix:  "Read the list, then run again with --yes.",
		}
	}
	for _, c := range p.Changes {
		if err := c.plan.Apply(ctx); err != nil {
			return err
		}
		p.remember(c)
	}
	return nil
}

// Close lets other runs at the places.
func (p *Plan) Close() { p.made.Close() }
