package cli

import (
	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/deploy/pipeline"
)

func (a *app) updateCommand() *cobra.Command {
	where, how := &placeFlags{}, &runFlags{updating: true}
	cmd := &cobra.Command{
		Use:   "update [NAME...]",
		Short: "Convert installed plugins again, from their sources",
		Long: `Fetch each recorded source again, convert it with the recorded options, and
remove what the plugin has dropped. A new hook, server or permission needs your yes.`,
		Example: `  ceconv update
  ceconv update my-plugin --to claude -o .`,
		SuggestFor: []string{"upgrade"},
		RunE: func(_ *cobra.Command, names []string) error {
			run, err := a.newRun(where, how)
			if err != nil {
				return err
			}
			defer run.Close()
			opener := a.newOpener()
			defer opener.Close()

			ctx, stop := interruptible(opener)
			update, err := run.Fetch(ctx, opener, names)
			stop()
			if err != nil {
				return err
			}
			if err := run.Update(update); err != nil {
				return err
			}
			if len(run.Changes)+len(run.Diagnostics) == 0 && !a.json {
				a.printNoPlugins(run.Places)
				return nil
			}
			return a.finish(run, how, nil)
		},
		ValidArgsFunction: completeInstalled(where),
	}
	where.register(cmd, hostNames())
	how.register(cmd, &a.json)
	how.registerChecks(cmd)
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
			run, err := a.newRun(where, how)
			if err != nil {
				return err
			}
			defer run.Close()
			if err := run.Uninstall(names); err != nil {
				return err
			}
			return a.finish(run, how, nil)
		},
		ValidArgsFunction: completeInstalled(where),
	}
	where.register(cmd, hostNames())
	how.register(cmd, &a.json)
	return cmd
}

func completeInstalled(where *placeFlags) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		places, _ := where.places() // on a fault there is nothing to offer
		all, _ := pipeline.Status(places, nil)
		var names []string
		for _, installed := range all {
			for _, p := range installed.Plugins {
				names = append(names, p.Record.Plugin)
			}
		}
		return distinct(names), cobra.ShellCompDirectiveNoFileComp
	}
}
