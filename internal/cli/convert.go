package cli

import (
	"slices"

	"github.com/ceconv/ceconv"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/deploy/source"
)

const sourceHelp = `SOURCE can be a folder (a plugin, a marketplace, a project or .claude), a git URL,
owner/repo, NAME@MARKETPLACE, or the name of a plugin under ./plugins or in the
repository $COMPOUND_PLUGIN_GITHUB_SOURCE.`

func (a *app) convertCommand() *cobra.Command {
	return a.converting(true, &cobra.Command{
		Use:   "convert SOURCE...",
		Short: "Convert plugins into a project (the default command)",
		Long:  "Convert plugins into a project. The output can be committed.\n\n" + sourceHelp,
		Example: `  ceconv convert ./my-plugin --to codex -o ~/work/app
  ceconv convert ./marketplace --plugin review --to all
  ceconv convert ./my-plugin --to claude --only skill/triage
  ceconv convert ./my-plugin --check`,
		Args: needs("a SOURCE"),
	})
}

func (a *app) installCommand() *cobra.Command {
	return a.converting(false, &cobra.Command{
		Use:   "install SOURCE...",
		Short: "Convert plugins into your own config, for every project",
		Long:  "Convert plugins into your own config, for every project.\n\n" + sourceHelp,
		Example: `  ceconv install compound-engineering --to all
  ceconv install owner/repo --branch v2 --to codex
  ceconv install review@https://example.com/marketplace.git`,
		Args: needs("a SOURCE"),
	})
}

// needs asks for at least one argument.
func needs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usagef("%s needs %s", cmd.CommandPath(), what)
		}
		return nil
	}
}

// converting makes cmd convert its arguments.
func (a *app) converting(inProject bool, cmd *cobra.Command) *cobra.Command {
	c := &conversion{where: placeFlags{inProject: inProject}}
	c.register(a, cmd, a.hostNames()[:1])
	c.sources.register(cmd)
	cmd.Flags().StringSliceVar(&c.where.also, "also", nil, "convert for these `hosts` too")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.HasParent() {
			if len(args) == 0 && cmd.Flags().NFlag() == 0 {
				return cmd.Help()
			}
			if err := a.checkImplicit(cmd, args); err != nil {
				return err
			}
		}
		c.how.sources = c.sources.words(args)
		return a.convert(c, func() (*ceconv.Source, error) {
			return c.sources.open(a, args)
		})
	}
	return cmd
}

// checkImplicit tells a mistyped command from a source given without "convert".
func (a *app) checkImplicit(root *cobra.Command, args []string) error {
	if err := needs("a SOURCE or a command")(root, args); err != nil {
		return err
	}
	if args[0] == "version" && !a.lib.IsLocal(args[0]) {
		return usagef("unknown command %q; did you mean --version?", args[0])
	}
	var commands []string
	for _, cmd := range root.Commands() {
		commands = append(commands, cmd.Name())
		if slices.Contains(cmd.SuggestFor, args[0]) && !a.lib.IsLocal(args[0]) {
			return usagef("unknown command %q; did you mean %q?", args[0], cmd.Name())
		}
	}
	if hint := nearest.Hint(args[0], commands); hint != "" && source.IsName(args[0]) && !a.lib.IsLocal(args[0]) {
		return usagef("unknown command %q%s", args[0], hint)
	}
	return nil
}

func (a *app) syncCommand() *cobra.Command {
	c, home := &conversion{}, ""
	cmd := &cobra.Command{
		Use:   "sync --to HOSTS",
		Short: "Move your own Claude Code set-up to other hosts",
		Long: `Move your own Claude Code set-up to other hosts: instructions, rules, permissions,
variables, enabled plugins, servers, agents, commands, skills and hooks.
For a project's set-up, run "ceconv ." in the project.`,
		Example: `  ceconv sync --to all
  ceconv sync --to codex --claude-home ~/dotfiles/claude`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if len(c.where.to) == 0 {
				return usagef("sync needs a host, such as --to %s", a.hostNames()[0])
			}
			return a.convert(c, func() (*ceconv.Source, error) {
				return a.lib.OpenSetup(a.ctx, home)
			})
		},
	}
	c.register(a, cmd, nil)
	cmd.Flags().Lookup("to").Usage += " (also spelt --target)"
	cmd.Flags().StringVar(&home, "claude-home", "", "your Claude Code `folder` (default $CLAUDE_CONFIG_DIR, or ~/.claude)")
	return cmd
}

// A conversion holds the flags of a command that converts.
type conversion struct {
	sources sourceFlags
	where   placeFlags
	what    choiceFlags
	how     runFlags
}

func (c *conversion) register(a *app, cmd *cobra.Command, to []string) {
	cmd.Flags().SortFlags = false
	c.where.register(a, cmd, to)
	c.how.register(cmd, &a.json)
	c.how.registerChecks(cmd)
	c.what.register(a, cmd)
	cmd.Flags().BoolVarP(&c.how.yes, "yes", "y", false, "accept hooks, servers and permissions without being asked")
}

func (a *app) convert(c *conversion, open func() (*ceconv.Source, error)) error {
	choices, err := c.what.choices()
	if err == nil {
		err = a.lib.CheckOptions(choices.Options) // before a fetch
	}
	if err != nil {
		return err
	}
	places, err := c.where.places(a)
	if err != nil {
		return err
	}
	src, err := open()
	if err != nil {
		return err
	}
	a.progress.show("Converting")
	plan, err := a.lib.PlanInstall(a.ctx, src, places, choices, c.how.options())
	if err != nil {
		return err
	}
	defer plan.Close()
	return a.finish(plan, &c.how, src.NotFetched)
}
