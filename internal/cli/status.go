package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/pipeline"
)

func (a *app) statusCommand() *cobra.Command {
	where := &placeFlags{}
	cmd := &cobra.Command{
		Use:   "status [NAME...]",
		Short: "Show installed plugins, edited and missing files, and whether hooks can run",
		Example: `  ceconv status
  ceconv status -o . --json`,
		RunE: func(_ *cobra.Command, names []string) error {
			places, err := where.places()
			if err != nil {
				return err
			}
			all, err := pipeline.Status(places, names)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(statusJSON(all))
			case len(all) == 0:
				a.printNoPlugins(places)
			}
			for i, installed := range all {
				if i > 0 {
					a.stdout.printf("\n")
				}
				a.stdout.printf("%s, in %s\n", bold(installed.Host.Title), displayPath(installed.Root))
				for _, s := range installed.Plugins {
					a.printStatus(installed.Place, s)
				}
			}
			return nil
		},
		ValidArgsFunction: completeInstalled(where),
	}
	where.register(cmd, hostNames())
	cmd.Flags().BoolVar(&a.json, "json", false, "answer in JSON")
	return cmd
}

func (a *app) printNoPlugins(places []pipeline.Place) {
	var roots []string
	hint := ""
	for _, p := range places {
		roots = append(roots, displayPath(p.Root))
		if _, err := os.Stat(filepath.Join(p.Host.Folders[0], layout.Own)); err == nil && p.Project == "" {
			hint = " For this project's, add -o ."
		}
	}
	a.stdout.printf("No plugins are installed in %s.%s\n", strings.Join(roots, ", "), hint)
}

func (a *app) printStatus(place pipeline.Place, s install.Status) {
	p := a.stdout
	p.printf("  %s\n", bold(strings.TrimSpace(s.Record.Plugin+" "+s.Record.Version)))
	from := s.Record.Source
	if ref := place.Ref(s.Record); ref != "" && !strings.HasPrefix(s.Record.Commit, ref) {
		from += ", " + ref
	}
	if s.Record.Commit != "" {
		from += ", commit " + s.Record.Commit[:min(len(s.Record.Commit), 12)]
	}
	p.printf("    Source:  %s\n", from)
	p.printf("    Has:     %s\n", cmp.Or(inventory(s.Record.Items, s.Record.Effects), "only files"))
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
	} else if slices.ContainsFunc(s.Record.Effects, isHook) {
		p.printf("    Hooks:   can run\n")
	}
}

func statusJSON(all []pipeline.Installed) any {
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
	for _, in := range all {
		for _, s := range in.Plugins {
			plugins = append(plugins, plugin{
				s.Record.Plugin, s.Record.Version, in.Host.Name, displayPath(in.Root), s.Record.Source, in.Ref(s.Record), s.Record.Commit,
				orEmpty(s.Edited), orEmpty(s.Missing), s.Interrupted, s.HooksProblem == "", s.HooksProblem,
			})
		}
	}
	return struct {
		envelope
		Plugins []plugin `json:"plugins"`
	}{newEnvelope(nil), plugins}
}
