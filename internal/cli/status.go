package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/model"
)

func (a *app) statusCommand() *cobra.Command {
	where := &placeFlags{}
	cmd := &cobra.Command{
		Use:   "status [NAME...]",
		Short: "Show the installed plugins, with their edited and missing files",
		Long: `Show the plugins of this project and of your own config, with their edited and missing
files. It starts no client; to learn whether the plugins will work, run ceconv doctor.`,
		Example: `  ceconv status
  ceconv status -o ~/work/app --json`,
		RunE: func(_ *cobra.Command, names []string) error {
			places, err := where.placesOrHere(a)
			if err != nil {
				return err
			}
			all, err := a.lib.Status(a.ctx, places, names...)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(statusJSON(all))
			case len(all) == 0:
				a.printNoPlugins(places)
			}
			for i, s := range all {
				if i == 0 || s.Place != all[i-1].Place {
					if i > 0 {
						a.stdout.printf("\n")
					}
					a.stdout.printf("%s, in %s\n", bold(s.Host.Title), displayPath(s.Root))
				}
				a.printStatus(s)
			}
			return nil
		},
		ValidArgsFunction: a.completeInstalled(where),
	}
	where.register(a, cmd, a.hostNames())
	cmd.Flags().Lookup("output").Usage = "show only this project's `folder`, or this host's root"
	cmd.Flags().BoolVar(&a.json, "json", false, "answer in JSON")
	return cmd
}

func (a *app) printNoPlugins(places []ceconv.Place) {
	var roots []string
	for _, p := range places {
		roots = append(roots, displayPath(p.Root))
	}
	a.stdout.printf("No plugins are installed in %s.\n", joinAnd(roots))
}

func (a *app) printStatus(s ceconv.Installed) {
	p := a.stdout
	p.printf("  %s\n", bold(strings.TrimSpace(s.Name+" "+s.Version)))
	from := s.Source
	if ref := s.Ref; ref != "" && !strings.HasPrefix(s.Commit, ref) {
		from += ", " + ref
	}
	if s.Commit != "" {
		from += ", commit " + s.Commit[:min(len(s.Commit), 12)]
	}
	p.printf("    Source:  %s\n", from)
	p.printf("    Has:     %s\n", cmp.Or(inventory(s.Items, s.Effects, setupParts(s.Instructions, s.Rules)...), "only files"))
	for _, path := range s.Edited {
		p.printf("    %s  %s\n", yellow("Edited:"), path)
	}
	for _, path := range s.Missing {
		p.printf("    %s %s\n", red("Missing:"), path)
	}
	if s.Interrupted {
		p.printf("    %s The last run was cut short. Run it again to finish.\n", red("Partial:"))
	}
	switch {
	case s.HooksProblem != "":
		p.printf("    Hooks:   %s %s. ceconv doctor says how to mend it.\n", red("not working:"), s.HooksProblem)
	case !s.LastHook.IsZero():
		p.printf("    Hooks:   last ran at %s. ceconv doctor checks that they still do.\n", s.LastHook.Local().Format(time.DateTime))
	case slices.ContainsFunc(s.Effects, isHook):
		p.printf("    Hooks:   in place, but not yet seen to run. ceconv doctor checks that they will.\n")
	}
	for _, d := range s.Diagnostics {
		p.printf("    %s %s\n      %s %s\n", label(d.Severity), d.What, green("Fix:"), d.Fix)
	}
}

func statusJSON(all []ceconv.Installed) any {
	type plugin struct {
		Name         string   `json:"name"`
		Version      string   `json:"version"`
		Host         string   `json:"host"`
		Root         string   `json:"root"`
		Source       string   `json:"source"`
		Ref          string   `json:"ref,omitempty"`
		Commit       string   `json:"commit,omitempty"`
		Edited       []string `json:"edited"`
		Missing      []string `json:"missing"`
		Interrupted  bool     `json:"interrupted"`
		HooksCanRun  bool     `json:"hooksCanRun"`
		HooksProblem string   `json:"hooksProblem,omitempty"`
	}
	plugins := []plugin{}
	var diagnostics []model.Diagnostic
	for _, s := range all {
		diagnostics = append(diagnostics, s.Diagnostics...)
		plugins = append(plugins, plugin{
			s.Name, s.Version, s.Host.Name, displayPath(s.Root), s.Source, s.Ref, s.Commit,
			orEmpty(s.Edited), orEmpty(s.Missing), s.Interrupted, s.HooksProblem == "", s.HooksProblem,
		})
	}
	return struct {
		envelope
		Plugins []plugin `json:"plugins"`
	}{newEnvelope(slice.Distinct(diagnostics)), plugins}
}
