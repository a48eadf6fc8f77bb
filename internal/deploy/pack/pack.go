// Package pack makes a folder the native package of each host.
package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/commit"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// Self is the [Options.Runtime] that makes a package carry just [Options.Program].
const Self = "self"

// Options say which packages to make, and where.
type Options struct {
	Env     env.Env
	Opener  *source.Opener
	Known   []emit.Host // every host, also those that get no package
	Program string      // the path of a ceconv program, or ""

	Output  string // if it is empty, the top of the source's own repository
	Runtime string // a folder of builds, or [Self]; if it is empty, the folder beside Program

	Check           bool // only tell whether the output is up to date
	Force, ReadOnly bool
}

// A Source is what to pack.
type Source struct {
	Plugins     []*source.Plugin // each with a name of its own
	Tree        *source.Tree     // the one that was named, which may list plugins elsewhere
	Diagnostics []model.Diagnostic
}

// A Plan is what packing would change. The caller closes Dest.
type Plan struct {
	Output      string // absolute
	Packages    []*Package
	Diagnostics []model.Diagnostic

	Dest    *install.Destination
	Install *install.Plan
}

// A Package is one host's part of a [Plan].
type Package struct {
	Host    *emit.Host
	Bundles []*emit.Bundle // one for each of the source's plugins

	Platforms []string // those for which it carries the hook runtime
	Reviews   []string // the folders whose hooks each user must review again
	Install   []string // the lines that a user types

	reviewed []string
}

// Make plans a package for each host, and writes nothing in the output. With no hosts,
// it takes those whose packages the output has, or else those with [emit.Host.InAll].
func Make(ctx context.Context, src Source, hosts []*emit.Host, options Options) (*Plan, error) {
	k := &packing{Plan: &Plan{Diagnostics: src.Diagnostics}, options: options, plugins: src.Plugins}
	err := k.readSource(ctx, src.Tree)
	if err != nil {
		return nil, err
	}
	to := install.Options{
		Env: options.Env, Host: install.PackageHost(options.Known), Root: k.Output, Project: k.Output,
		Force: options.Force, ReadOnly: options.ReadOnly || options.Check,
	}
	if k.Dest, err = install.Open(ctx, to); err != nil {
		return nil, err
	}
	if err := k.fill(ctx, hosts); err != nil {
		k.Dest.Close()
		return nil, err
	}
	return k.Plan, nil
}

// A packing is the making of one [Plan].
type packing struct {
	*Plan
	options Options
	selection

	plugins  []*source.Plugin
	release  emit.Release // with the plugins' published files, and no bundles
	version  string
	manifest []byte // the author's own package.json
}

func (k *packing) fill(ctx context.Context, hosts []*emit.Host) error {
	if err := k.readManifest(); err != nil {
		return err
	}
	k.release.URL = installURL(k.options.Opener.RemoteOf(ctx, k.Output))
	if len(hosts) == 0 {
		hosts = k.usualHosts()
	}
	var request install.Request
	for _, h := range hosts {
		origin, err := k.origin(h.Name)
		if err != nil {
			return err
		}
		bundle, err := k.pack(h)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		k.checkIgnored(ctx, bundle)
		request.Install = append(request.Install, install.Install{Origin: origin, Bundle: bundle})
	}
	var err error
	if k.Install, err = k.Dest.Plan(request); err != nil {
		return err
	}
	k.sumUp()
	return nil
}

func (k *packing) usualHosts() (hosts []*emit.Host) {
	first := len(k.Dest.Records()) == 0
	for i, h := range k.options.Known {
		if h.Package != nil && (first && h.InAll || k.Dest.Record(h.Name) != nil) {
			hosts = append(hosts, &k.options.Known[i])
		}
	}
	return hosts
}

// pack makes one host's package, as the bundle of a plugin that is named after the host.
func (k *packing) pack(h *emit.Host) (*emit.Bundle, error) {
	packer, err := h.Package(emit.Settings{})
	if err != nil {
		return nil, err
	}
	release, change := k.release, &Package{Host: h, Bundles: make([]*emit.Bundle, len(k.plugins))}
	release.Dir, release.Plugins = layout.Plugin(h.Name), slices.Clone(release.Plugins)
	names, options := new(emit.Names), make([]emit.Options, len(k.plugins))
	for i, p := range release.Plugins {
		options[i] = emit.Options{UserRoot: emit.PackageRoot, Prefix: true, Names: names, Settings: settingReferences(p), CarriesCeconv: p.CallsCeconv}
		names.Add(packer.Items(p.Plugin, options[i])...)
	}
	leaks := make([][]error, len(k.plugins))
	parallel.Each(len(k.plugins), func(i int) {
		p, b := k.plugins[i], packer.Emit(release.Plugins[i].Plugin, options[i])
		if !k.holds(p) {
			leaks[i] = k.leaksInFiles(p, b)
		}
		k.restoreManifest(p, b)
		release.Plugins[i].Bundle, change.Bundles[i] = b, b
	})
	if err := errors.Join(slices.Concat(leaks...)...); err != nil {
		return nil, err
	}
	release.Plugins = slices.DeleteFunc(release.Plugins, func(p emit.Packed) bool { return len(p.Bundle.Files)+len(p.Bundle.Entries) == 0 })
	pkg := packer.Assemble(release)
	if err := k.checkName(pkg.Entries); err != nil {
		return nil, err
	}
	for i, b := range change.Bundles {
		b.Diagnostics = secrets.Masked(k.plugins[i].Tree.Located(forAuthors(b.Diagnostics)))
		k.Diagnostics = append(k.Diagnostics, b.Diagnostics...)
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
	bundle.Files = append(bundle.Files, emit.File{Path: layout.PackageMarker, Content: packageNotice})
	commit.Whole(bundle)
	return bundle, err
}

// forAuthors rewords the findings whose advice is for someone who converts for themselves.
func forAuthors(diagnostics []model.Diagnostic) []model.Diagnostic {
	for i, d := range diagnostics {
		switch {
		case strings.Contains(d.Fix, "--model"):
			diagnostics[i].Fix = "A package cannot know which models its users have, so check that the text works with any model."
		case d.Rule == "unknown-reference":
			diagnostics[i].Fix = "List the plugin that has it in the same marketplace, or correct the name."
		}
	}
	return diagnostics
}

func (k *packing) sumUp() {
	for _, d := range k.Install.Diagnostics {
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
	k.Diagnostics = slice.Distinct(k.Diagnostics)
}

// checkReview tells the author if users must review the hooks in a folder again.
func (k *packing) checkReview(change *Package, dir string) {
	if k.Dest.Record(change.Host.Name) == nil {
		return // the first release has no users yet
	}
	var changed []string
	for _, f := range k.Install.Files {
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
