package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/model"
)

func (a *app) statusCommand() *cobra.Command {
	where := &placeFlags{}
	cmd := &cobra.Command{
		Use:   "status [NAME...]",
		Short: "Show installed plugins, edited and missing files, and whether hooks can run",
		Example: `  ceconv status
  ceconv status -o . --json`,
		RunE: func(_ *cobra.Command, names []string) error {
			places, err := where.places(a)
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
	cmd.Flags().BoolVar(&a.json, "json", false, "answer in JSON")
	return cmd
}

func (a *app) printNoPlugins(places []ceconv.Place) {
	var roots []string
	hint := ""
	for _, p := range places {
		roots = append(roots, displayPath(p.Root))
		if _, err := os.Stat(filepath.Join(p.Host.Layout.Project, layout.Own)); err == nil && p.Project == "" {
			hint = " For this project's, add -o ."
		}
	}
	a.stdout.printf("No plugins are installed in %s.%s\n", strings.Join(roots, ", "), hint)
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
	p.printf("    Has:     %s\n", cmp.Or(inventory(s.Items, s.Effects), "only files"))
	for _, path := range s.Edited {
		p.printf("    %s  %s\n", yellow("Edited:"), path)
	}
	for _, path := range s.Missing {
		p.printf("    %s %s\n", red("Missing:"), path)
	}
	if s.Interrupted {
		p.printf("    %s The last run was cut short. Run it again to finish.\n", red("Partial:"))
	}
	if s.HooksProblem != "" {
		p.printf("    Hooks:   %s %s\n", red("cannot run:"), s.HooksProblem)
	} else if slices.ContainsFunc(s.Effects, isHook) {
		p.printf("    Hooks:   can run\n")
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
	}{newEnvelope(distinct(diagnostics)), plugins}
}
