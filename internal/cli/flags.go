package cli

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ceconv/ceconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// bunSpelling lets the Bun CLI's names for flags stand for ours.
func bunSpelling(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	if name == "target" {
		return "to"
	}
	var dashed strings.Builder // codexHome is codex-home
	for _, r := range name {
		if unicode.IsUpper(r) {
			dashed.WriteByte('-')
		}
		dashed.WriteRune(unicode.ToLower(r))
	}
	return pflag.NormalizedName(dashed.String())
}

// complete offers values for a flag to the shell.
func complete(cmd *cobra.Command, flag string, values ...string) {
	// It fails only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// choiceFlags shape the output.
type choiceFlags struct {
	only, models, settings []string
	prefix                 bool
	options                map[string]pflag.Value // the hosts' own
	off                    map[string]*bool       // for a switch among those, its --no- form
}

func (f *choiceFlags) register(a *app, cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.only, "only", nil, "add only this `KIND/NAME` to what is installed; KIND is agent, command, skill or server")
	flags.StringSliceVar(&f.models, "model", nil, "choose the host's model for a Claude one, as `ALIAS=ID`, such as haiku=openai/gpt-5-mini; HOST:ALIAS=ID is for one host")
	registerSet(cmd, &f.settings)
	flags.BoolVar(&f.prefix, "prefix", false, "put the plugin's name before every name")
	flags.Bool("include-skills", true, "")
	flags.Lookup("include-skills").Hidden = true // it is the default; Bun CLI users still type it
	f.options, f.off = map[string]pflag.Value{}, map[string]*bool{}
	for _, h := range a.lib.Hosts() {
		for _, o := range h.Options {
			f.registerOption(cmd, h.Title, o)
		}
	}
}

func (f *choiceFlags) registerOption(cmd *cobra.Command, title string, o emit.Option) {
	flags := cmd.Flags()
	switch {
	case f.options[o.Name] != nil: // another host has it too
	case len(o.Values) == 0:
		flags.Bool(o.Name, false, title+": "+o.Usage)
		f.off[o.Name] = flags.Bool("no-"+o.Name, false, "")
		flags.Lookup("no-" + o.Name).Hidden = true
	default:
		flags.String(o.Name, o.Values[0], title+": "+o.Usage)
		complete(cmd, o.Name, o.Values...)
	}
	f.options[o.Name] = flags.Lookup(o.Name).Value
}

func (f *choiceFlags) choices() (ceconv.Choices, error) {
	c := ceconv.Choices{Prefix: f.prefix, Options: emit.Settings{}}
	for name, value := range f.options {
		if off := f.off[name]; off == nil || !*off {
			c.Options[name] = value.String()
		}
	}
	for _, text := range f.only {
		word, name, _ := strings.Cut(text, "/")
		kind := model.Kind(strings.TrimSuffix(word, "s"))
		if name == "" || !slices.Contains(kinds(), kind) {
			return c, usagef("--only takes agent/NAME, command/NAME, skill/NAME or server/NAME, not %q", text)
		}
		c.Only = append(c.Only, model.Ref{Kind: kind, Name: strings.TrimSuffix(name, "/")})
	}
	c.Models = map[string]string{}
	for _, text := range f.models {
		alias, id, _ := strings.Cut(text, "=")
		if alias == "" || id == "" {
			return c, usagef("--model takes ALIAS=ID, such as haiku=openai/gpt-5-mini, not %q", text)
		}
		c.Models[alias] = id
	}
	var err error
	c.Settings, err = parseSettings(f.settings)
	return c, err
}

func registerSet(cmd *cobra.Command, settings *[]string) {
	cmd.Flags().StringArrayVar(settings, "set", nil, "give one of the plugin's settings a value, as `KEY=VALUE`")
}

func parseSettings(texts []string) (map[string]string, error) {
	settings := map[string]string{}
	for _, text := range texts {
		key, value, ok := strings.Cut(text, "=")
		if key == "" || !ok {
			return nil, usagef("--set takes KEY=VALUE") // the text may be a secret
		}
		settings[key] = value
	}
	return settings, nil
}

func kinds() []model.Kind {
	return []model.Kind{model.KindAgent, model.KindCommand, model.KindSkill, model.KindServer}
}

// runFlags say what to do with a plan.
type runFlags struct {
	dryRun, check, strict, force, verbose bool

	updating bool
	yes      bool
	settings []string // of an update
	sources  []string // of a conversion, as they were typed
}

func (f *runFlags) register(cmd *cobra.Command, json *bool) {
	flags := cmd.Flags()
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the plan and write nothing")
	flags.BoolVar(&f.force, "force", false, "also replace or remove files that you wrote or edited, and keep a backup of them")
	flags.BoolVar(json, "json", false, "answer in JSON")
	flags.BoolVar(&f.verbose, "verbose", false, "show every finding with its file and line, and every file that changes")
}

func (f *runFlags) options() ceconv.PlanOptions {
	return ceconv.PlanOptions{Force: f.force, ReadOnly: f.dryRun || f.check, AcceptAll: f.yes}
}

// registerChecks adds the flags of a command that converts.
func (f *runFlags) registerChecks(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.check, "check", false, "write nothing, and fail if the output is out of date")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "write nothing, and fail, if there is a warning")
}
