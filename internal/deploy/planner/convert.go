package planner

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/deploy/commit"
	"github.com/ceconv/ceconv/internal/deploy/copies"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/links"
	"github.com/ceconv/ceconv/internal/deploy/needs"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// Converted is one plugin's output for one host.
type Converted struct {
	*source.Plugin
	Bundle *emit.Bundle
}

// Convert converts plugins as for an empty project. The diagnostics are about the choices.
func (c *Planner) Convert(ctx context.Context, plugins []*source.Plugin, host *emit.Host, choices Choices) ([]Converted, []model.Diagnostic, error) {
	p := &Plan{c: c}
	jobs, err := p.choose(plugins, choices)
	if err != nil {
		return nil, nil, err
	}
	for i, j := range jobs {
		jobs[i] = j.as(copies.WithoutLitter(j.plugin.Plugin)).withoutSecrets(c.Env, host, nil).withEnv(nil)
	}
	converted, err := c.emitAll(ctx, install.Place{Host: host, Project: c.Env.Dir}, jobs, new(emit.Names), func(*emit.Bundle) {})
	return converted, p.Diagnostics, err
}

// convert converts the jobs for one place and adds the change.
func (p *Plan) convert(ctx context.Context, place install.Place, dest *install.Destination, jobs []job) error {
	jobs, gone := p.expandSetups(ctx, place, dest, jobs)
	plugins := slices.Clone(gone)
	sources := make([]*source.Plugin, len(jobs))
	loaded := links.LoadedSkills(place, p.c.Env.Home)
	for i, j := range jobs {
		sources[i] = j.as(copies.WithoutLitter(j.plugin.Plugin)).plugin
		unloaded, notes := links.WithoutLoaded(place, sources[i], loaded)
		record := dest.Record(j.plugin.Name)
		jobs[i] = j.as(unloaded).withoutSecrets(p.c.Env, place.Host, record).withEnv(record).throughRuntime(p.c.Env, place)
		plugins, p.Diagnostics = append(plugins, j.plugin.Name), append(p.Diagnostics, notes...)
	}
	inSource, shared := links.InSource(place, sources), p.sharedItems(ctx, place, plugins)
	dest.Shared = slices.Collect(maps.Keys(shared))
	names, err := dest.Names(plugins...)
	if err != nil {
		return err
	}
	converted, err := p.c.emitAll(ctx, place, jobs, names, func(b *emit.Bundle) {
		links.SpareSource(place, b, inSource)
		links.LeaveShared(place, b, shared)
	})
	if err != nil {
		return err
	}
	jobs, converted = p.holdEnabled(place, dest, jobs, converted)
	serversOff := p.forbid(place, dest, converted)
	p.hideScanned(place, converted)
	request := install.Request{
		Remove:  gone,
		Runtime: p.c.Runtime,
		Private: place.Project == "" && slices.ContainsFunc(jobs, func(j job) bool { return j.plugin.IsOwn() }),
	}
	resolved := place.Resolved()
	for i, j := range jobs {
		bundle := converted[i].Bundle
		if j.anchors {
			bundle.Diagnostics = slices.DeleteFunc(bundle.Diagnostics, func(d model.Diagnostic) bool { return d.Rule == "nothing-to-convert" })
		}
		if len(bundle.Files)+len(bundle.Entries) > 0 || j.anchors || dest.Record(j.plugin.Name) != nil { // or else the target has said that there is nothing to carry
			in := p.c.installation(ctx, resolved, dest.Record(j.plugin.Name), j, bundle)
			in.Needs = needs.Of(j.plugin.Plugin, bundle)
			request.Install = append(request.Install, in)
		}
	}
	plan, err := dest.Plan(request)
	if err != nil {
		return err
	}
	addGains(place, dest, plan, jobs, converted)
	p.Steps = append(p.Steps, &Step{place, plan, converted, serversOff})
	p.askAboutGuessed(plan, jobs)
	p.Diagnostics = append(p.Diagnostics, checkPrefix(place, converted)...)
	p.Diagnostics = append(p.Diagnostics, checkGlue(place, converted)...)
	return nil
}

// emitAll gives out names one plugin at a time, then converts them all at once.
// trim may drop from a bundle what the place has no room for.
func (c *Planner) emitAll(ctx context.Context, place install.Place, jobs []job, names *emit.Names, trim func(*emit.Bundle)) ([]Converted, error) {
	targets, options := make([]emit.Target, len(jobs)), make([]emit.Options, len(jobs))
	for i, j := range jobs {
		var err error
		if targets[i], err = place.Host.New(j.choices.settingsFor(place.Host)); err != nil {
			return nil, err
		}
		c := j.choices
		options[i] = emit.Options{Names: names, Prefix: c.Prefix, Only: c.Only, Models: c.Models, Settings: c.Settings, Private: j.secrets.Variables(), ServersOff: j.serversOff}
		if place.Project == "" {
			options[i].UserRoot = place.Root
		}
		names.Add(targets[i].Items(j.plugin.Plugin, options[i])...)
	}
	above, root := map[string]string{}, place.Host.Layout.Project
	if place.Project != "" && place.Root != "" {
		above, root = gitignore.Above(place.Project)
		root = path.Join(root, place.Host.Layout.Project)
	}
	converted := make([]Converted, len(jobs))
	parallel.Each(len(jobs), func(i int) {
		if ctx.Err() != nil {
			return
		}
		j := jobs[i]
		b := targets[i].Emit(j.plugin.Plugin, options[i])
		trim(b)
		commit.Prepare(place, j.plugin.Name, b, copies.Guard(ctx, c.Env, place, j.plugin, j.secrets.Files, b), above, root)
		j.secrets.Settle(place, j.plugin, b)
		b.Diagnostics = j.plugin.Tree.Located(b.Diagnostics)
		converted[i] = Converted{j.plugin, b}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return converted, nil
}

// checkGlue warns if a file of the user's will keep the host from loading the glue.
func checkGlue(place install.Place, converted []Converted) (found []model.Diagnostic) {
	look, site := place.Host.Health.Hidden, emit.Site{Root: place.Root, Project: place.Project}
	if look == nil {
		return nil
	}
	for _, c := range converted {
		r := emit.Resident{Name: c.Name}
		for _, f := range c.Bundle.Files {
			r.Files = append(r.Files, f.Path)
		}
		site.Plugins = append(site.Plugins, r)
	}
	for _, problem := range look(site) {
		problem.Severity = model.Warning
		found = append(found, problem.Diagnostic)
	}
	return slices.Compact(found)
}

// checkPrefix warns if the host will not call the skills by the names that the
// output uses. The search does not stop at a repository's root.
func checkPrefix(place install.Place, converted []Converted) []model.Diagnostic {
	hasSkill := func(c Converted) bool {
		return slices.ContainsFunc(c.Bundle.Items, func(i emit.Item) bool { return i.Kind == model.KindSkill })
	}
	if !place.Host.Layout.PrefixesSkills || !slices.ContainsFunc(converted, hasSkill) {
		return nil
	}
	for dir := filename.Real(place.Root); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		manifest := filepath.Join(dir, ".claude-plugin", "plugin.json")
		if _, err := os.Stat(manifest); err == nil {
			return []model.Diagnostic{{
				Rule: "skills-prefixed", Severity: model.Warning, Pos: model.Pos{File: manifest},
				What: fmt.Sprintf("the output is inside this plugin, so %s calls each command and skill $PLUGIN:NAME", place.Host.Title),
				Why:  "It puts a manifest's name before every skill below it. This report and the converted text say $NAME.",
				Fix:  "Type the longer names, or convert into a project outside the plugin with -o, or use ceconv install.",
			}}
		}
	}
	return nil
}
