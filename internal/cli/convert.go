package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/deploy/pipeline"
	"github.com/ceconv/ceconv/internal/deploy/source"
)

const sourceHelp = `SOURCE can be a folder (of a plugin, of a marketplace, or .claude), a git URL,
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
	c.register(cmd, &a.json, []string{"opencode"})
	c.sources.register(cmd)
	cmd.Flags().StringSliceVar(&c.where.also, "also", nil, "further `hosts`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.HasParent() {
			if len(args) == 0 && cmd.Flags().NFlag() == 0 {
				return cmd.Help()
			}
			if err := checkImplicit(cmd, args); err != nil {
				return err
			}
		}
		return a.convert(c, func(ctx context.Context, o *source.Opener) (*source.Loaded, error) {
			return c.sources.open(ctx, o, args)
		})
	}
	return cmd
}

// checkImplicit tells a mistyped command from a source given without "convert".
func checkImplicit(root *cobra.Command, args []string) error {
	if err := needs("a SOURCE or a command")(root, args); err != nil {
		return err
	}
	if args[0] == "version" && !source.IsLocal(args[0]) {
		return usagef("unknown command %q; did you mean --version?", args[0])
	}
	var commands []string
	for _, cmd := range root.Commands() {
		commands = append(commands, cmd.Name())
		if slices.Contains(cmd.SuggestFor, args[0]) && !source.IsLocal(args[0]) {
			return usagef("unknown command %q; did you mean %q?", args[0], cmd.Name())
		}
	}
	if hint := nearest.Hint(args[0], commands); hint != "" && source.IsName(args[0]) && !source.IsLocal(args[0]) {
		return usagef("unknown command %q%s", args[0], hint)
	}
	return nil
}

func (a *app) syncCommand() *cobra.Command {
	c, home := &conversion{}, ""
	cmd := &cobra.Command{
		Use:   "sync --target HOST",
		Short: "Convert your own Claude Code agents, commands, skills and servers",
		Example: `  ceconv sync --target opencode
  ceconv sync --target codex --claude-home ~/dotfiles/claude`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if len(c.where.to) == 0 {
				return usagef("sync needs --target opencode or --target codex")
			}
			return a.convert(c, func(ctx context.Context, o *source.Opener) (*source.Loaded, error) {
				return o.OpenClaudeHome(ctx, home)
			})
		},
	}
	c.register(cmd, &a.json, nil)
	cmd.Flags().Lookup("to").Usage = "the `hosts`: opencode, codex or all (also spelt --target)"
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

func (c *conversion) register(cmd *cobra.Command, json *bool, to []string) {
	cmd.Flags().SortFlags = false
	c.where.register(cmd, to)
	c.how.register(cmd, json)
	c.how.registerChecks(cmd)
	c.what.register(cmd)
}

func (a *app) convert(c *conversion, open func(context.Context, *source.Opener) (*source.Loaded, error)) error {
	choices, err := c.what.choices()
	if err != nil {
		return err
	}
	run, err := a.newRun(&c.where, &c.how)
	if err != nil {
		return err
	}
	defer run.Close()
	opener := a.newOpener()
	defer opener.Close()

	ctx, stop := interruptible(opener)
	loaded, err := open(ctx, opener)
	stop()
	if err != nil {
		return err
	}
	if err := run.Convert(loaded, choices); err != nil {
		return err
	}
	return a.finish(run, &c.how, loaded.NotFetched)
}

func (a *app) newRun(where *placeFlags, how *runFlags) (*pipeline.Run, error) {
	places, err := where.places()
	return &pipeline.Run{
		Places: places, Force: how.force, ReadOnly: how.dryRun || how.check, Version: version(),
		Waiting: func(p pipeline.Place) {
			a.stderr.printf("Waiting for another ceconv to finish with %s ...\n", displayPath(p.Root))
		},
	}, err
}
