package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/deploy/pack"
	"github.com/ceconv/ceconv/model"
)

func (a *app) packCommand() *cobra.Command {
	var (
		sources sourceFlags
		how     runFlags
		options ceconv.PackOptions
	)
	cmd := &cobra.Command{
		Use:   "pack SOURCE",
		Short: "Make a plugin's repository a package that each host installs by itself",
		Long: "Make a plugin's repository a package that each host installs with its own command.\n" +
			"Users then need no ceconv. SOURCE is a plugin or a marketplace.",
		Example: `  ceconv pack . --to codex,opencode
  ceconv pack . --check
  ceconv pack ./my-plugin --to codex -o /tmp/trial --runtime self`,
		Args: needs("a SOURCE"),
		RunE: func(_ *cobra.Command, args []string) error {
			src, err := sources.open(a, args)
			if err != nil {
				return err
			}
			options.Check, options.Force, options.ReadOnly = how.check, how.force, how.dryRun
			plan, err := a.lib.PlanPack(a.ctx, src, options)
			if err != nil {
				return err
			}
			defer plan.Close()
			return a.finishPack(plan, &how, src)
		},
	}
	var hosts []string
	for _, h := range a.lib.Hosts() {
		if h.Package != nil {
			hosts = append(hosts, h.Name)
		}
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&options.Hosts, "to", nil,
		"one or more `hosts`, with commas: "+strings.Join(hosts, ", ")+" (default those that are packed already, or else "+joinAnd(a.hostsInAll())+")")
	complete(cmd, "to", append(hosts, "all")...)
	flags.StringVarP(&options.Output, "output", "o", "", "the `folder` that becomes the package (default the source's own repository)")
	flags.StringVar(&options.Runtime, "runtime", "", "a `folder` of the hook runtime's builds, or self for just this program (default the folder runtime beside ceconv)")
	flags.BoolVar(&how.check, "check", false, "write nothing, and fail if the package is out of date")
	how.register(cmd, &a.json)
	sources.register(cmd)
	return cmd
}

// finishPack applies a plan if it may, and reports it.
func (a *app) finishPack(plan *ceconv.PackPlan, how *runFlags, src *ceconv.Source) error {
	diagnostics, applied := plan.Diagnostics, !how.options().ReadOnly && !plan.Blocked()
	if applied {
		if err := plan.Apply(a.ctx); err != nil {
			return err
		}
	} else if how.check && plan.Drift() {
		diagnostics = append(diagnostics, model.Diagnostic{
			Rule: "drift", Severity: model.Error, What: "the package is out of date", Why: "It differs from what the source packs to.",
			Fix: "Run the same command without --check, and commit the result. Add --force if a file of the package was edited.",
		})
	}
	if a.json {
		return cmp.Or(a.printJSON(packJSON(plan, applied, diagnostics, src.NotFetched)), failIfErrors(diagnostics))
	}
	s := &summary{printer: a.stdout, verbose: how.verbose, applied: applied, planned: how.options().ReadOnly, checking: how.check}
	if applied || s.planned {
		s.packages(plan)
	}
	var packed []string
	for _, p := range src.Plugins {
		packed = append(packed, p.Listed)
	}
	s.notFetched(src.NotFetched, "To pack one of these too, add --plugin "+strings.Join(append(packed, "NAME"), ",")+".")
	// What a conversion loses is the same at each release. What is about this release comes last, where it is seen.
	converting := map[model.Diagnostic]bool{}
	for _, p := range plan.Packages {
		s.hosts = append(s.hosts, p.Host.Title)
		for _, plugin := range p.Plugins {
			for _, d := range plugin.Bundle.Diagnostics {
				converting[d] = true
			}
		}
	}
	if !how.check {
		s.findings(where(diagnostics, func(d model.Diagnostic) bool { return converting[d] }))
	}
	own := where(diagnostics, func(d model.Diagnostic) bool { return !converting[d] })
	g := &digest{by: map[audience][]model.Diagnostic{attention: own}}
	s.section("Needs your attention:", s.bullets(g, attention))
	if applied && failIfErrors(diagnostics) == nil {
		s.installLines(plan)
	} else if !applied && !how.check {
		s.paragraph()
		s.printf("Nothing was written.\n")
	}
	return a.printErrors(s, diagnostics)
}

func (s *summary) packages(plan *ceconv.PackPlan) {
	files := &ceconv.Change{Files: plan.Files, Drift: plan.Drift()}
	counts := "up to date"
	if files.Drift {
		counts = s.fileCounts(files)
	}
	s.paragraph()
	s.printf("%s, in %s: %s\n", bold("The package"), displayPath(plan.Output), counts)
	for _, p := range plan.Packages {
		var items []emit.Item
		var effects []emit.Effect
		for _, plugin := range p.Plugins {
			items, effects = append(items, plugin.Bundle.Items...), append(effects, plugin.Bundle.Effects...)
		}
		s.printf("  %s: %s, with %s\n", bold(p.Host.Title), count(len(p.Plugins), "plugin"), cmp.Or(inventory(items, effects), "no components"))
		if len(p.Platforms) > 0 {
			s.wrap("    It carries the hook runtime for ", "    ", p.Platforms, ", ")
		}
	}
	if plan.Backup != "" && s.applied {
		s.printf("  What was replaced is backed up in %s\n", displayPath(plan.Backup))
	}
	if s.planned || s.verbose {
		s.plan(files)
	}
}

func (s *summary) installLines(plan *ceconv.PackPlan) {
	s.paragraph()
	s.printf("%s\n", bold("Commit and push the package. Then users install it with these lines, which are for your README:"))
	unknown := false
	for _, p := range plan.Packages {
		lines := strings.Join(p.Install, "\n")
		unknown = unknown || strings.Contains(lines, pack.UnknownURL)
		s.printf("\n  # %s\n", p.Host.Title)
		s.lines("  ", lines)
	}
	if unknown {
		s.printf("\nReplace %s with the address that you push to.\n", pack.UnknownURL)
	}
}

func packJSON(plan *ceconv.PackPlan, applied bool, diagnostics []model.Diagnostic, notFetched []string) any {
	type plugin struct {
		Name  string      `json:"name"`
		Items []emit.Item `json:"items"`
	}
	type target struct {
		Host      string   `json:"host"`
		Plugins   []plugin `json:"plugins"`
		Platforms []string `json:"platforms"`
		Reviews   []string `json:"reviews"`
		Install   []string `json:"install"`
	}
	var targets []target
	for _, p := range plan.Packages {
		t := target{p.Host.Name, nil, orEmpty(p.Platforms), orEmpty(p.Reviews), orEmpty(p.Install)}
		for _, c := range p.Plugins {
			t.Plugins = append(t.Plugins, plugin{c.Name, orEmpty(c.Bundle.Items)})
		}
		targets = append(targets, t)
	}
	return struct {
		envelope
		Applied    bool         `json:"applied"`
		Drift      bool         `json:"drift"`
		Output     string       `json:"output"`
		Targets    []target     `json:"targets"`
		Files      []fileChange `json:"files"`
		Backup     string       `json:"backup,omitempty"`
		NotFetched []string     `json:"notFetched"`
	}{newEnvelope(diagnostics), applied, plan.Drift(), displayPath(plan.Output), targets, orEmpty(changedFiles(&ceconv.Change{Files: plan.Files})), plan.Backup, orEmpty(notFetched)}
}
