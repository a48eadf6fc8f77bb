package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ceconv/ceconv/internal/deploy/pipeline"
	"github.com/ceconv/ceconv/model"
)

// bunSpelling lets the Bun CLI's names for flags stand for ours.
func bunSpelling(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	switch name {
	case "codexHome":
		name = "codex-home"
	case "claudeHome":
		name = "claude-home"
	case "agentMode":
		name = "agent-mode"
	case "includeSkills":
		name = "include-skills"
	case "inferTemperature":
		name = "infer-temperature"
	case "no-inferTemperature":
		name = "no-infer-temperature"
	case "target":
		name = "to"
	}
	return pflag.NormalizedName(name)
}

// complete offers values for a flag to the shell.
func complete(cmd *cobra.Command, flag string, values ...string) {
	// It fails only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// choiceFlags shape the output.
type choiceFlags struct {
	only, models, settings     []string
	prefix                     bool
	agentMode, permissions     string
	temperature, noTemperature bool
}

func (f *choiceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.only, "only", nil, "add just this `KIND/NAME` (agent, command, skill or server) to what is there")
	flags.StringSliceVar(&f.models, "model", nil, "use one of the host's models for a Claude one, as `ALIAS=ID`")
	flags.StringArrayVar(&f.settings, "set", nil, "a value for the plugin's userConfig, as `KEY=VALUE`")
	flags.BoolVar(&f.prefix, "prefix", false, "put the plugin's name before every name")
	flags.StringVar(&f.agentMode, "agent-mode", "subagent", "OpenCode: the agents' `mode`, primary or subagent")
	flags.StringVar(&f.permissions, "permissions", "none", "OpenCode: project-wide permissions, by `mode`: none, broad or from-commands")
	flags.BoolVar(&f.temperature, "infer-temperature", false, "OpenCode: give each agent a temperature that suits its role")
	flags.BoolVar(&f.noTemperature, "no-infer-temperature", false, "")
	flags.Bool("include-skills", true, "")
	flags.Lookup("no-infer-temperature").Hidden = true // both are the default; Bun CLI users still type them
	flags.Lookup("include-skills").Hidden = true
	complete(cmd, "agent-mode", "primary", "subagent")
	complete(cmd, "permissions", "none", "broad", "from-commands")
}

func (f *choiceFlags) choices() (c pipeline.Choices, err error) {
	if f.agentMode != "primary" && f.agentMode != "subagent" {
		return c, usagef("--agent-mode takes primary or subagent, not %q", f.agentMode)
	}
	if !slices.Contains([]string{"none", "broad", "from-commands"}, f.permissions) {
		return c, usagef("--permissions takes none, broad or from-commands, not %q", f.permissions)
	}
	c = pipeline.Choices{Prefix: f.prefix, Primary: f.agentMode == "primary", InferTemperature: f.temperature && !f.noTemperature}
	if f.permissions != "none" {
		c.Permissions = f.permissions
	}
	for _, text := range f.only {
		word, name, _ := strings.Cut(text, "/")
		kind := model.Kind(strings.TrimSuffix(word, "s"))
		if name == "" || !slices.Contains(kinds(), kind) {
			return c, usagef("--only takes agent/NAME, command/NAME, skill/NAME or server/NAME, not %q", text)
		}
		c.Only = append(c.Only, model.Ref{Kind: kind, Name: strings.TrimSuffix(name, "/")})
	}
	c.Models, c.Settings = map[string]string{}, map[string]string{}
	for _, text := range f.models {
		alias, id, _ := strings.Cut(text, "=")
		if alias == "" || id == "" {
			return c, usagef("--model takes ALIAS=ID, such as haiku=openai/gpt-5-mini, not %q", text)
		}
		c.Models[alias] = id
	}
	for _, text := range f.settings {
		key, value, ok := strings.Cut(text, "=")
		if key == "" || !ok {
			return c, usagef("--set takes KEY=VALUE") // the text may be a secret
		}
		c.Settings[key] = value
	}
	return c, nil
}

func kinds() []model.Kind {
	return []model.Kind{model.KindAgent, model.KindCommand, model.KindSkill, model.KindServer}
}

// runFlags say what to do with a plan.
type runFlags struct {
	dryRun, check, strict, force, verbose bool

	updating bool // new effects need consent
	yes      bool
}

func (f *runFlags) register(cmd *cobra.Command, json *bool) {
	flags := cmd.Flags()
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the plan and write nothing")
	flags.BoolVar(&f.force, "force", false, "replace or remove edited and foreign files, keeping a backup")
	flags.BoolVar(json, "json", false, "answer in JSON")
	flags.BoolVar(&f.verbose, "verbose", false, "list every finding with its file and line, and every file")
}

// registerChecks adds the flags of a command that converts.
func (f *runFlags) registerChecks(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.check, "check", false, "write nothing, and fail if the output is out of date")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "write nothing, and fail, if there is a warning")
}
