package ceconv

import (
	"context"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/usage"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/pack"
	"github.com/ceconv/ceconv/internal/deploy/planner"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/model"
)

// PackOptions say which packages to make, and where.
type PackOptions struct {
	// Hosts are names of hosts. "all" stands for those with [emit.Host.InAll]. If it is
	// empty, they are the hosts whose packages the output has, or else "all".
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
const RuntimeSelf = pack.Self // "self"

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
}

// PlanPack plans to make a folder the native package of each host, which users then
// install with the host's own command. The source must come from one request.
func (c *Converter) PlanPack(ctx context.Context, src *Source, options PackOptions) (*PackPlan, error) {
	hosts, err := c.hostsNamed(options.Hosts)
	if err != nil && len(options.Hosts) > 0 {
		return nil, err
	}
	for _, h := range hosts {
		if h.Package == nil {
			return nil, usage.Errorf("pack makes no package for %s; leave %q out of --to", h.Title, h.Name)
		}
	}
	if len(src.parts) != 1 {
		return nil, usage.Errorf("pack takes one SOURCE; to pack several plugins, list them in a marketplace")
	}
	plugins, twice := planner.Distinct(src.current())
	from := pack.Source{Plugins: plugins, Diagnostics: append(secrets.Masked(slices.Clone(src.Diagnostics)), twice...)}
	if len(plugins) > 0 {
		from.Tree = src.parts[0].Trees[0]
	}
	made, err := pack.Make(ctx, from, hosts, pack.Options{
		Env: c.env, Opener: c.opener, Known: c.hosts, Program: c.config.Runtime,
		Output: options.Output, Runtime: options.Runtime, Check: options.Check, Force: options.Force, ReadOnly: options.ReadOnly,
	})
	if err != nil {
		return nil, err
	}
	plan := &PackPlan{
		Output: made.Output, Files: fileChanges(made.Output, made.Install), Backup: made.Install.Backup, Diagnostics: made.Diagnostics,
		dest: made.Dest, plan: made.Install,
	}
	for _, pkg := range made.Packages {
		change := &PackageChange{Host: pkg.Host, Platforms: pkg.Platforms, Reviews: pkg.Reviews, Install: pkg.Install}
		for i, b := range pkg.Bundles {
			change.Plugins = append(change.Plugins, Converted{newPlugin(plugins[i]), b})
		}
		plan.Packages = append(plan.Packages, change)
	}
	return plan, nil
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
