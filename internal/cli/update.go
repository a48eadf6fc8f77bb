package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv"
)

func (a *app) updateCommand() *cobra.Command {
	where, how := &placeFlags{}, &runFlags{updating: true}
	cmd := &cobra.Command{
		Use:   "update [NAME...]",
		Short: "Convert installed plugins again, from their sources",
		Long: `Fetch each recorded source again, convert it with the recorded options, and
remove what the plugin has dropped. A new hook, server or permission needs your yes.`,
		Example: `  ceconv update
  ceconv update my-plugin --to claude -o .
  ceconv update my-plugin -o . --set api_key=VALUE`,
		SuggestFor: []string{"upgrade"},
		RunE: func(_ *cobra.Command, names []string) error {
			return a.change(where, how, names, a.lib.PlanUpdate)
		},
		ValidArgsFunction: a.completeInstalled(where),
	}
	where.register(a, cmd, a.hostNames())
	how.register(cmd, &a.json)
	how.registerChecks(cmd)
	registerSet(cmd, &how.settings)
	cmd.Flags().BoolVarP(&how.yes, "yes", "y", false, "accept new hooks, servers and permissions")
	return cmd
}

func (a *app) uninstallCommand() *cobra.Command {
	where, how := &placeFlags{}, &runFlags{}
	cmd := &cobra.Command{
		Use:   "uninstall NAME...",
		Short: "Remove exactly what was added for plugins",
		Long:  "Remove exactly what was added for plugins. A file that you have edited is kept.",
		Example: `  ceconv uninstall my-plugin
  ceconv uninstall my-plugin --to codex -o .`,
		SuggestFor: []string{"remove", "rm", "delete"},
		Args:       needs("a plugin's NAME"),
		RunE: func(_ *cobra.Command, names []string) error {
			return a.change(where, how, names, a.lib.PlanUninstall)
		},
		ValidArgsFunction: a.completeInstalled(where),
	}
	where.register(a, cmd, a.hostNames())
	how.register(cmd, &a.json)
	return cmd
}

// change plans an update or an uninstall, and finishes it.
func (a *app) change(where *placeFlags, how *runFlags, names []string,
	plan func(context.Context, []ceconv.Place, []string, ceconv.PlanOptions) (*ceconv.Plan, error),
) error {
	places, err := where.places(a)
	if err != nil {
		return err
	}
	settings, err := parseSettings(how.settings)
	if err != nil {
		return err
	}
	p, err := a.planAsking(how, func(options ceconv.PlanOptions) (*ceconv.Plan, error) {
		options.Settings = settings
		return plan(a.ctx, places, names, options)
	})
	if err != nil {
		return err
	}
	defer p.Close()
	if len(p.Changes)+len(p.Diagnostics) == 0 && !a.json {
		a.printNoPlugins(places)
		return nil
	}
	return a.finish(p, how, nil)
}

func (a *app) completeInstalled(where *placeFlags) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		places, _ := where.places(a) // on a fault there is nothing to offer
		all, _ := a.lib.Status(a.ctx, places)
		var names []string
		for _, p := range all {
			names = append(names, p.Name)
		}
		return distinct(names), cobra.ShellCompDirectiveNoFileComp
	}
}
