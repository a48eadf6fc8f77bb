package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

func (a *app) updateCommand() *cobra.Command {
	where, how := &placeFlags{}, &runFlags{updating: true}
	cmd := &cobra.Command{
		Use:   "update [NAME...]",
		Short: "Convert installed plugins again, from their sources",
		Long: `Fetch each recorded source again, convert it with the recorded options, and
remove what the plugin has dropped. It asks before it adds a hook, a server or a
permission. It works on your own config; for the plugins of a project, add -o.`,
		Example: `  ceconv update
  ceconv update my-plugin --to claude -o .
  ceconv update my-plugin -o . --set api_key=VALUE`,
		SuggestFor: []string{"upgrade"},
		RunE: func(_ *cobra.Command, names []string) error {
			return a.change("update", where, how, names, a.lib.PlanUpdate)
		},
		ValidArgsFunction: a.completeInstalled(where),
	}
	where.register(a, cmd, a.hostNames())
	how.register(cmd, &a.json)
	how.registerChecks(cmd)
	registerSet(cmd, &how.settings)
	cmd.Flags().BoolVarP(&how.yes, "yes", "y", false, "accept new hooks, servers and permissions without being asked")
	return cmd
}

func (a *app) uninstallCommand() *cobra.Command {
	where, how := &placeFlags{}, &runFlags{}
	cmd := &cobra.Command{
		Use:   "uninstall NAME...",
		Short: "Remove installed plugins",
		Long: `Remove what ceconv added for the named plugins. A file that you have edited is kept.
It works on your own config; for the plugins of a project, add -o.`,
		Example: `  ceconv uninstall my-plugin
  ceconv uninstall my-plugin --to codex -o .`,
		SuggestFor: []string{"remove", "rm", "delete"},
		Args:       needs("a plugin's NAME"),
		RunE: func(_ *cobra.Command, names []string) error {
			return a.change("uninstall", where, how, names, a.lib.PlanUninstall)
		},
		ValidArgsFunction: a.completeInstalled(where),
	}
	where.register(a, cmd, a.hostNames())
	how.register(cmd, &a.json)
	return cmd
}

// change plans an update or an uninstall, and finishes it.
func (a *app) change(verb string, where *placeFlags, how *runFlags, names []string,
	plan func(context.Context, []ceconv.Place, []string, ceconv.PlanOptions) (*ceconv.Plan, error),
) error {
	places, err := where.places(a)
	if err != nil {
		return err
	}
	options := how.options()
	if options.Settings, err = parseSettings(how.settings); err != nil {
		return err
	}
	hints := a.leftInProject(verb, where, names)
	a.progress.show("Reading what is installed")
	p, err := plan(a.ctx, places, names, options)
	if err != nil {
		return withHints(err, hints)
	}
	defer p.Close()
	switch {
	case a.json:
		p.Diagnostics = append(p.Diagnostics, hints...)
		return a.finish(p, how, nil)
	case len(p.Changes)+len(p.Diagnostics) == 0:
		a.printNoPlugins(places)
	default:
		err = a.finish(p, how, nil)
	}
	for _, d := range hints {
		a.stdout.printf("\n%s. %s\n%s\n", sentence(d.What), d.Why, d.Fix)
	}
	return err
}

// leftInProject names the plugins of the current project that a command without -o
// leaves alone, since a clone's records may be a stranger's.
func (a *app) leftInProject(verb string, where *placeFlags, names []string) (hints []model.Diagnostic) {
	if where.named() {
		return nil
	}
	places, _ := a.lib.Here(where.to...) // the command itself reports a fault
	all, _ := a.lib.Status(a.ctx, slices.DeleteFunc(places, func(p ceconv.Place) bool { return p.Project == "" }))
	var projects []string
	plugins := map[string][]string{}
	for _, p := range all {
		if len(names) == 0 || slices.Contains(names, p.Name) {
			projects, plugins[p.Project] = append(projects, p.Project), append(plugins[p.Project], p.Name)
		}
	}
	for _, project := range slice.Distinct(projects) {
		found, words := slice.Distinct(plugins[project]), []string{"ceconv", verb}
		if len(names) > 0 {
			words = append(words, found...)
		}
		if !slices.Equal(where.to, a.hostNames()) {
			words = append(words, "--to", strings.Join(where.to, ","))
		}
		hints = append(hints, model.Diagnostic{
			Rule: "project-plugins", Severity: model.Note, Subject: strings.Join(found, ", "),
			What: "this project has " + converted(found),
			Why:  "Without -o, " + verb + " works only on your own config.",
			Fix:  "For the project, run: " + shell.Join(append(words, "-o", displayPath(project))...),
		})
	}
	return hints
}

// converted names a project's plugins, among which its set-up has a name that says little.
func converted(names []string) string {
	var parts []string
	plugins := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == hookdata.ProjectSetup })
	if len(plugins) < len(names) {
		parts = append(parts, "a converted Claude Code set-up")
	}
	if len(plugins) == 1 {
		parts = append(parts, "the converted plugin "+plugins[0])
	} else if len(plugins) > 1 {
		parts = append(parts, "the converted plugins "+joinAnd(plugins))
	}
	return strings.Join(parts, ", and ")
}

// withHints points to the project for a plugin that is not in the user's own config.
func withHints(err error, hints []model.Diagnostic) error {
	if len(hints) == 0 || errors.As(err, new(ceconv.UsageError)) {
		return err
	}
	var errs []error
	for _, d := range ceconv.Diagnostics(err) {
		for _, hint := range hints {
			if d.Rule == "not-installed" && slices.Contains(strings.Split(hint.Subject, ", "), d.Subject) {
				d.What, d.Why, d.Fix = fmt.Sprintf("%q is installed in this project, not in your own config", d.Subject), hint.Why, hint.Fix
			}
		}
		errs = append(errs, d)
	}
	return errors.Join(errs...)
}

func (a *app) completeInstalled(where *placeFlags) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		places, _ := where.places(a) // on a fault there is nothing to offer
		all, _ := a.lib.Status(a.ctx, places)
		var names []string
		for _, p := range all {
			names = append(names, p.Name)
		}
		return slice.Distinct(names), cobra.ShellCompDirectiveNoFileComp
	}
}
