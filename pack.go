package ceconv

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/model"
)

// PackOptions say which packages to make, and where.
type PackOptions struct {
	// Hosts are names of hosts. "all" stands for those with [emit.Host.InAll].
	Hosts []string

	// Output is the folder that becomes the packages. If it is empty, that is the
	// top of the source's own repository.
	Output string

	// Runtime is a folder with a build of the hook runtime for each platform, or
	// [RuntimeSelf]. If it is empty, that is the folder "runtime" beside [Config.Runtime].
	Runtime string

	// Check makes a plan that only tells whether the output is up to date. It reads
	// no Runtime, so it gives the same answer on any machine.
	Check bool

	// Force and ReadOnly are as in [PlanOptions].
	Force, ReadOnly bool
}

// RuntimeSelf makes a package carry just [Config.Runtime], and so cover one platform.
const RuntimeSelf = "self"

// A PackPlan is what packing would change. Making one writes nothing in the output.
// It holds a lock on the output until Close.
type PackPlan struct {
	Output   string // absolute
	Packages []*PackageChange

	// Files lists what changes. The install records are not among them.
	Files []FileChange

	// Backup is the folder that gets what [PackOptions.Force] replaces, or "".
	Backup string

	// Diagnostics holds all that the source, the conversions and the output gave.
	Diagnostics []model.Diagnostic

	dest *install.Destination
	plan *install.Plan
}

// A PackageChange is one host's part of a [PackPlan].
type PackageChange struct {
	Host    *emit.Host
	Plugins []Converted

	// Platforms lists those for which it carries the hook runtime.
	Platforms []string

	// Reviews lists the folders, from the output, whose change makes each user review
	// the hooks in them again.
	Reviews []string

	// Install holds the lines that a user types.
	Install []string

	reviewed []string
}

// PlanPack plans to make a folder the native package of each host, which users then
// install with the host's own command. The source must come from one request.
func (c *Converter) PlanPack(ctx context.Context, src *Source, options PackOptions) (*PackPlan, error) {
	hosts, err := c.hostsNamed(options.Hosts)
	if err != nil {
		return nil, err
	}
	for _, h := range hosts {
		if h.Package == nil {
			return nil, usagef("pack makes no package for %s; leave %q out of --to", h.Title, h.Name)
		}
	}
	k := &packing{PackPlan: &PackPlan{Diagnostics: masked(slices.Clone(src.Diagnostics))}, c: c, options: options}
	if err := k.readSource(ctx, src); err != nil {
		return nil, err
	}
	to := install.Options{
		Env: c.env, Host: install.PackageHost(c.hosts), Root: k.Output, Project: k.Output,
		Force: options.Force, ReadOnly: options.ReadOnly || options.Check,
	}
	if k.dest, err = install.Open(ctx, to); err != nil {
		return nil, err
	}
	if err := k.fill(ctx, hosts); err != nil {
		k.Close()
		return nil, err
	}
	return k.PackPlan, nil
}

// A packing is the making of one [PackPlan].
type packing struct {
	*PackPlan
	c       *Converter
	options PackOptions

	plugins  []*Plugin
	release  emit.Release // with the plugins' published files, and no bundles
	version  string
	chosen   []string // the plugins, if they are not all of their marketplace's
	manifest []byte   // the author's own package.json
}

func (k *packing) fill(ctx context.Context, hosts []*emit.Host) error {
	if err := k.readManifest(); err != nil {
		return err
	}
	k.release.URL = installURL(k.c.opener.RemoteOf(ctx, k.Output))
	// Packing a part of a marketplace counts as another source, or it would take the rest from their users unasked.
	source, request := k.release.Name, install.Request{}
	if k.chosen != nil {
		source += " (only " + strings.Join(slices.Sorted(slices.Values(k.chosen)), ", ") + ")"
	}
	for _, h := range hosts {
		bundle, err := k.pack(h)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		request.Install = append(request.Install, install.Install{Origin: install.Origin{Plugin: h.Name, Source: source}, Bundle: bundle})
	}
	var err error
	if k.plan, err = k.dest.Plan(request); err != nil {
		return err
	}
	k.sumUp()
	return nil
}

// pack makes one host's package, as the bundle of a plugin that is named after the host.
func (k *packing) pack(h *emit.Host) (*emit.Bundle, error) {
	packer, err := h.Package(emit.Settings{})
	if err != nil {
		return nil, err
	}
	release, change := k.release, &PackageChange{Host: h, Plugins: make([]Converted, len(k.plugins))}
	release.Dir, release.Plugins = layout.Plugin(h.Name), slices.Clone(release.Plugins)
	names, options := new(emit.Names), make([]emit.Options, len(k.plugins))
	for i, p := range release.Plugins {
		options[i] = emit.Options{UserRoot: emit.PackageRoot, Prefix: true, Names: names, Settings: settingReferences(p), CarriesCeconv: p.CallsCeconv}
		names.Add(packer.Items(p.Plugin, options[i])...)
	}
	parallel.Each(len(k.plugins), func(i int) {
		b := packer.Emit(release.Plugins[i].Plugin, options[i])
		k.restoreManifest(k.plugins[i], b)
		release.Plugins[i].Bundle, change.Plugins[i] = b, Converted{k.plugins[i], b}
	})
	release.Plugins = slices.DeleteFunc(release.Plugins, func(p emit.Packed) bool { return len(p.Bundle.Files)+len(p.Bundle.Entries) == 0 })
	pkg := packer.Assemble(release)
	for _, p := range change.Plugins {
		p.Bundle.Diagnostics = masked(p.loaded.Tree.Located(forAuthors(p.Bundle.Diagnostics)))
		k.Diagnostics = append(k.Diagnostics, p.Bundle.Diagnostics...)
	}
	for _, d := range pkg.Diagnostics {
		if d.File != "" {
			d.File = filepath.Join(k.Output, d.File)
		}
		k.Diagnostics = append(k.Diagnostics, d)
	}
	runtimes, err := k.runtimes(change, pkg.Runtimes)
	change.Install, change.reviewed, k.Packages = pkg.Install, pkg.Reviewed, append(k.Packages, change)
	bundle := &emit.Bundle{Files: slices.Concat(pkg.Files, runtimes), Entries: k.manifestEntries(release.Dir, pkg.Entries)}
	keepInGit(bundle)
	return bundle, err
}

// forAuthors rewords the findings whose advice is for someone who converts for themselves.
func forAuthors(diagnostics []model.Diagnostic) []model.Diagnostic {
	for i, d := range diagnostics {
		switch {
		case strings.Contains(d.Fix, "--model"):
			diagnostics[i].Fix = "Nothing. A package cannot know which models its users have."
		case d.Rule == "unknown-reference":
			diagnostics[i].Fix = "List the plugin that has it in the same marketplace, or correct the name."
		}
	}
	return diagnostics
}

func (k *packing) sumUp() {
	k.Backup = k.plan.Backup
	add := func(name string, action install.Action, diff func() string) {
		if action != install.Unchanged {
			k.Files = append(k.Files, FileChange{filepath.Join(k.Output, name), Action(action), diff})
		}
	}
	for _, f := range k.plan.Files {
		add(f.Path, f.Action, nil)
	}
	for _, f := range k.plan.Configs {
		add(f.Path, f.Action, func() string { return maskDiff(f.Diff()) })
	}
	for _, d := range k.plan.Diagnostics {
		switch d.Rule {
		case "entry-skipped", "edit-kept": // in a host's root that costs one setting or file; here, the package may not load
			d.Severity = model.Error
		case "other-source":
			d.What = "the folder holds the package of another source: " + strings.Replace(d.What, " is installed from ", " is packed from ", 1)
			d.Why, d.Fix = "A repository can hold one package for each host.", "List all the plugins in one marketplace and pack it whole, or pass --force to replace the package."
		}
		k.Diagnostics = append(k.Diagnostics, d)
	}
	for _, change := range k.Packages {
		for _, dir := range change.reviewed {
			k.checkReview(change, dir)
		}
	}
	k.Diagnostics = withoutRepeats(k.Diagnostics)
}

// checkReview tells the author if users must review the hooks in a folder again.
func (k *packing) checkReview(change *PackageChange, dir string) {
	if k.dest.Record(change.Host.Name) == nil {
		return // the first release has no users yet
	}
	var changed []string
	for _, f := range k.plan.Files {
		if name, inside := strings.CutPrefix(f.Path, dir+"/"); inside && f.Action != install.Unchanged {
			changed = append(changed, path.Base(name))
		}
	}
	if changed = slices.Compact(slices.Sorted(slices.Values(changed))); len(changed) == 0 {
		return
	}
	const shown = 4
	list := strings.Join(changed[:min(len(changed), shown)], ", ")
	if len(changed) > shown {
		list += fmt.Sprintf(" and %d more", len(changed)-shown)
	}
	change.Reviews = append(change.Reviews, dir)
	k.Diagnostics = append(k.Diagnostics, model.Diagnostic{
		Rule: "review-needed", Severity: model.Warning, Pos: model.Pos{File: filepath.Join(k.Output, dir)}, Subject: path.Base(dir) + " (" + list + ")",
		What: fmt.Sprintf("this release needs a new review of %s in %s, because of %s", path.Base(dir), change.Host.Title, list),
		Why:  "When the hooks or their files change, " + change.Host.Title + " skips them until each user has reviewed them again.",
		Fix:  "Say so in the release notes, with the install lines.",
	})
}

// Blocked reports whether the output refuses the change, for a reason that is
// among the diagnostics. Nothing is then applied.
func (p *PackPlan) Blocked() bool { return p.plan.Blocked() }

// Drift reports whether the output differs from what the source packs to.
func (p *PackPlan) Drift() bool { return p.plan.Drift() }

// Apply writes the packages, with the promises of [Plan.Apply].
func (p *PackPlan) Apply(ctx context.Context) error { return p.plan.Apply(ctx) }

// Close lets other runs at the output.
func (p *PackPlan) Close() { p.dest.Close() }
