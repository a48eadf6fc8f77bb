package ceconv

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/deploy/copies"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/links"
	"github.com/ceconv/ceconv/internal/deploy/needs"
	"github.com/ceconv/ceconv/internal/deploy/source"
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

	// Accept holds what the user has accepted of an earlier plan's [Plan.Waiting].
	// AcceptAll accepts whatever would wait.
	Accept    []emit.Effect
	AcceptAll bool
}

// A Plan is what an install, an update or an uninstall would change. Making one
// writes nothing in a host's root. It holds a lock on each place until Close.
type Plan struct {
	Changes []*Change

	// Diagnostics are those that concern no one place. [Plan.All] has the rest.
	Diagnostics []model.Diagnostic

	// Pending lists what an update would newly run or allow, or a repository that
	// was named as owner/repo. Apply refuses until [Plan.Accept] is called.
	Pending []emit.Effect

	// Waiting lists what a Claude Code set-up would newly run, allow or fetch. The
	// plan leaves that out and can be applied; see [PlanOptions.Accept].
	Waiting []emit.Effect

	// Behind names the parts of a set-up that no host gets. Their files are absolute paths.
	Behind []model.Extra

	setups

	c       *Converter
	options PlanOptions
	open    []*install.Destination
}

// plan makes a plan with fill, and releases its locks if that fails.
func (c *Converter) plan(options PlanOptions, fill func(*Plan) error) (*Plan, error) {
	p := &Plan{c: c, options: options}
	if err := fill(p); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// PlanInstall plans to put a source's plugins in every place. The places must be
// in the order that [Converter.Places] gives.
func (c *Converter) PlanInstall(ctx context.Context, src *Source, places []Place, choices Choices, options PlanOptions) (*Plan, error) {
	return c.plan(options, func(p *Plan) error {
		p.Diagnostics = slices.Clone(src.Diagnostics)
		if len(src.Plugins) == 0 && !slices.ContainsFunc(p.Diagnostics, isError) {
			p.Diagnostics = append(p.Diagnostics, model.Diagnostic{
				Rule: "nothing-chosen", Severity: model.Error,
				What: "the marketplace holds no plugin of its own, so nothing was converted",
				Why:  "An entry in another repository is fetched only when it is named.",
				Fix:  "Name one with --plugin. ceconv list shows the entries.",
			})
		}
		jobs, err := p.choose(src.Plugins, choices)
		for i := 0; i < len(places) && len(jobs) > 0 && err == nil; i++ {
			err = p.install(ctx, places[i], slices.Clone(jobs))
		}
		if err != nil {
			return err
		}
		if err := p.refreshScanned(ctx, places, jobs); err != nil {
			return err
		}
		return p.planPersonal(ctx)
	})
}

func (p *Plan) install(ctx context.Context, place Place, jobs []job) error {
	if err := place.checkApart(jobs); err != nil {
		return err
	}
	dest, err := p.openPlace(ctx, place, localFolders(jobs))
	if err != nil {
		return err
	}
	for i, j := range jobs {
		if record := dest.Record(j.plugin.Name); record != nil && len(j.choices.Only) > 0 {
			if old, err := place.recipe(record); err == nil {
				jobs[i].choices = j.choices.addedTo(old.Choices, place.Host)
			}
		}
	}
	return p.convert(ctx, place, dest, jobs)
}

func (p *Plan) openPlace(ctx context.Context, place Place, sources []string) (*install.Destination, error) {
	d := install.Options{
		Env: p.c.env, Host: *place.Host, Root: place.Root, Project: place.Project,
		Force: p.options.Force, ReadOnly: p.options.ReadOnly, Sources: sources,
	}
	if user, err := p.c.inUserConfig(place.Host); err == nil && place.Project != "" { // with no home there is nothing to clash with
		d.UserRoot = user.Root
	}
	if locked := p.c.config.Locked; locked != nil {
		d.Waiting = func() { locked(place) }
	}
	dest, err := install.Open(ctx, d)
	if err == nil {
		p.open = append(p.open, dest)
	}
	return dest, err
}

func localFolders(jobs []job) []string {
	var dirs []string
	for _, j := range jobs {
		if from := j.plugin.loaded.Origin; from.Path != "" {
			dirs = append(dirs, filepath.Join(from.Path, from.Dir))
		}
	}
	return dirs
}

// checkApart refuses to copy a .claude folder into itself.
func (p Place) checkApart(jobs []job) error {
	for _, j := range jobs {
		if from := j.plugin.loaded.Origin; from.Scope != "" && filename.Real(from.Path) == filename.Real(p.Root) {
			return model.Diagnostic{
				Rule: "source-is-destination", Severity: model.Error, Pos: model.Pos{File: p.Root},
				What: "the source is also the destination",
				Why:  p.Host.Title + " would load everything in it twice.",
				Fix:  "Choose another host with --to, or another project with -o.",
			}
		}
	}
	return nil
}

// convert converts the jobs for one place and adds the change.
func (p *Plan) convert(ctx context.Context, place Place, dest *install.Destination, jobs []job) error {
	jobs, gone := p.expandSetups(ctx, place, dest, jobs)
	plugins := slices.Clone(gone)
	at, sources := install.Place(place), make([]*source.Plugin, len(jobs))
	loaded := links.LoadedSkills(at, p.c.env.Home)
	for i, j := range jobs {
		sources[i] = j.as(copies.WithoutLitter(j.plugin.Plugin)).plugin.current()
		unloaded, notes := links.WithoutLoaded(at, sources[i], loaded)
		record := dest.Record(j.plugin.Name)
		jobs[i] = j.as(unloaded).withoutSecrets(p.c.env, place.Host, record).withEnv(record).throughRuntime(p.c.env, place)
		plugins, p.Diagnostics = append(plugins, j.plugin.Name), append(p.Diagnostics, notes...)
	}
	inSource, shared := links.InSource(at, sources), p.sharedItems(ctx, place, plugins)
	dest.Shared = slices.Collect(maps.Keys(shared))
	names, err := dest.Names(plugins...)
	if err != nil {
		return err
	}
	converted, err := p.c.emitAll(ctx, place, jobs, names, func(b *emit.Bundle) {
		links.SpareSource(at, b, inSource)
		links.LeaveShared(at, b, shared)
	})
	if err != nil {
		return err
	}
	jobs, converted = p.holdEnabled(place, dest, jobs, converted)
	p.forbid(place, dest, converted)
	p.hideScanned(place, converted)
	request := install.Request{
		Remove:  gone,
		Runtime: install.Program{Path: p.c.config.Runtime, Version: p.c.config.RuntimeVersion},
		Private: place.Project == "" && slices.ContainsFunc(jobs, func(j job) bool { return j.plugin.loaded.IsOwn() }),
	}
	for i, j := range jobs {
		bundle := converted[i].Bundle
		if len(bundle.Files)+len(bundle.Entries) > 0 || j.anchors || dest.Record(j.plugin.Name) != nil { // or else the target has said that there is nothing to carry
			in := p.c.installation(ctx, place, dest.Record(j.plugin.Name), j, bundle)
			in.Needs = needs.Of(j.plugin.Plugin, bundle)
			request.Install = append(request.Install, in)
		}
	}
	plan, err := dest.Plan(request)
	if err != nil {
		return err
	}
	addGains(place, dest, plan, jobs, converted)
	p.Changes = append(p.Changes, p.c.newChange(place, plan, converted))
	p.Changes[len(p.Changes)-1].noteSwitches(p.switchesIn(place))
	p.askAboutGuessed(plan, jobs)
	p.Diagnostics = append(p.Diagnostics, place.checkPrefix(converted)...)
	return nil
}

// checkPrefix warns if the host will not call the skills by the names that the
// output uses. The search does not stop at a repository's root.
func (p Place) checkPrefix(converted []Converted) []model.Diagnostic {
	hasSkill := func(c Converted) bool {
		return slices.ContainsFunc(c.Bundle.Items, func(i emit.Item) bool { return i.Kind == model.KindSkill })
	}
	if !p.Host.Layout.PrefixesSkills || !slices.ContainsFunc(converted, hasSkill) {
		return nil
	}
	for dir := filename.Real(p.Root); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		manifest := filepath.Join(dir, ".claude-plugin", "plugin.json")
		if _, err := os.Stat(manifest); err == nil {
			return []model.Diagnostic{{
				Rule: "skills-prefixed", Severity: model.Warning, Pos: model.Pos{File: manifest},
				What: fmt.Sprintf("the output is inside this plugin, so %s calls each command and skill $PLUGIN:NAME", p.Host.Title),
				Why:  "It puts a manifest's name before every skill below it. This report and the converted text say $NAME.",
				Fix:  "Type the longer names, or convert into a project outside the plugin with -o, or use ceconv install.",
			}}
		}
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

// Accept gives the user's consent to what is [Plan.Pending].
func (p *Plan) Accept() { p.Pending = nil }

// Apply writes every change. If it fails or is killed, every file of the user's
// is whole, and the same plan, made again, finishes the job. Once it has begun
// to write in a place, it finishes that place whatever ctx says.
func (p *Plan) Apply(ctx context.Context) error {
	for _, c := range p.Changes {
		if c.plan.Blocked() {
			return c.plan.Apply(ctx) // for its reasons
		}
	}
	if len(p.Pending) > 0 {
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
func (p *Plan) Close() {
	for _, dest := range p.open {
		dest.Close()
	}
	p.open = nil
}
