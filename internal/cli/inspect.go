package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// reading opens the sources, and hands them to use.
func (a *app) reading(flags *sourceFlags, sources []string, use func(*ceconv.Source) error) error {
	src, err := flags.open(a, sources)
	if err != nil {
		return err
	}
	return use(src)
}

func (a *app) listCommand() *cobra.Command {
	flags := &sourceFlags{}
	cmd := &cobra.Command{
		Use:   "list [SOURCE]",
		Short: "List the plugins under ./plugins, or in a source",
		Example: `  ceconv list
  ceconv list owner/marketplace`,
		SuggestFor: []string{"ls"},
		Args:       cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				names, err := a.lib.List("plugins")
				if err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
				return a.printList(names, nil)
			}
			return a.reading(flags, args, func(loaded *ceconv.Source) error {
				names := loaded.NotFetched
				for _, p := range loaded.Plugins {
					names = append(names, p.Listed)
				}
				return a.printList(names, withSeverity(loaded.Diagnostics, model.Error))
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&a.json, "json", false, "answer in JSON")
	return cmd
}

func (a *app) printList(names []string, faults []model.Diagnostic) error {
	slices.Sort(names)
	if a.json {
		err := a.printJSON(struct {
			envelope
			Plugins []string `json:"plugins"`
		}{newEnvelope(faults), orEmpty(names)})
		return cmp.Or(err, failIfErrors(faults))
	}
	for _, name := range names {
		a.stdout.printf("%s\n", name)
	}
	if len(names)+len(faults) == 0 {
		a.stderr.printf("No plugins found.\n")
	}
	a.stderr.diagnostics(faults)
	return failIfErrors(faults)
}

func (a *app) inspectCommand() *cobra.Command {
	flags := &sourceFlags{}
	cmd := &cobra.Command{
		Use:   "inspect SOURCE",
		Short: "Show what a plugin holds, as ceconv reads it",
		Long:  "Show what a plugin holds, as ceconv reads it.\n\n" + sourceHelp,
		Example: `  ceconv inspect ./my-plugin
  ceconv inspect ./marketplace --plugin review --json`,
		Args: needs("a SOURCE"),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.reading(flags, args, a.inspect)
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&a.json, "json", false, "answer in JSON")
	return cmd
}

func (a *app) inspect(loaded *ceconv.Source) error {
	for i, p := range loaded.Plugins {
		loaded.Plugins[i] = p.Masked()
	}
	if a.json {
		plugins := []*model.Plugin{}
		for _, p := range loaded.Plugins {
			relocate(p)
			plugins = append(plugins, p.Plugin)
		}
		err := a.printJSON(struct {
			envelope
			Plugins    []*model.Plugin `json:"plugins"`
			NotFetched []string        `json:"notFetched"`
		}{newEnvelope(loaded.Diagnostics), plugins, orEmpty(loaded.NotFetched)})
		return cmp.Or(err, failIfErrors(loaded.Diagnostics))
	}
	s := &summary{printer: a.stdout, verbose: true}
	for _, p := range loaded.Plugins {
		s.plugin(p)
	}
	s.notFetched(loaded.NotFetched, "To inspect one of these, add --plugin NAME.")
	s.findings(loaded.Diagnostics)
	return a.printErrors(s, loaded.Diagnostics)
}

// relocate makes each place in a plugin one that opens from the current folder.
func relocate(p *ceconv.Plugin) {
	move := func(file *string) { *file = displayPath(p.Locate(*file)) }
	move(&p.Dir)
	move(&p.At.File)
	hooks := slices.Clone(p.Hooks)
	for _, c := range p.Agents {
		move(&c.At.File)
	}
	for _, c := range slices.Concat(p.Commands, p.Skills) {
		move(&c.At.File)
		hooks = append(hooks, c.Hooks...)
	}
	for _, h := range hooks {
		move(&h.At.File)
	}
	for _, s := range p.MCPServers {
		move(&s.At.File)
	}
	for i := range p.Settings {
		move(&p.Settings[i].At.File)
	}
	for i := range p.Extras {
		move(&p.Extras[i].At.File)
	}
}

// plugin prints a plugin's components, one on a line.
func (s *summary) plugin(p *ceconv.Plugin) {
	s.paragraph()
	s.printf("%s, in %s\n", bold(strings.TrimSpace(p.Name+" "+p.Version)), displayPath(p.Locate(p.Dir)))
	if p.Description != "" {
		s.printf("%s\n", clip(p.Description, lineWidth))
	}
	table(s, "Agents", p.Agents, func(a *model.Agent) (string, string) {
		limit := ""
		if a.Tools != nil {
			limit = "tools: " + cmp.Or(strings.Join(a.Tools, ", "), "none")
		}
		return a.Name, described(&a.Component, limit)
	})
	prompt := func(p *model.Prompt) (string, string) {
		who := ""
		if p.UserOnly {
			who = "user only"
		} else if p.ModelOnly {
			who = "model only"
		}
		return p.Name, described(&p.Component, who)
	}
	table(s, "Commands", p.Commands, prompt)
	table(s, "Skills", p.Skills, prompt)
	table(s, "Hooks", p.Hooks, func(h *model.Hook) (string, string) {
		return strings.TrimSpace(h.Event + " " + h.Matcher), strings.Join(append([]string{cmp.Or(h.Command, h.URL, h.Type)}, h.Args...), " ")
	})
	table(s, "MCP servers", p.MCPServers, func(m *model.MCPServer) (string, string) {
		return m.Name, strings.Join(append([]string{"(" + m.Type + ")", cmp.Or(m.Command, source.Redact(m.URL))}, m.Args...), " ")
	})
	table(s, "Settings", p.Settings, func(v model.Setting) (string, string) { return v.Key, v.Description })
	table(s, "Other parts", p.Extras, func(e model.Extra) (string, string) { return e.Name, e.Kind })
}

func described(c *model.Component, trait string) string {
	traits := slices.DeleteFunc([]string{trait, c.Model}, func(t string) bool { return t == "" || t == "inherit" })
	if len(traits) == 0 {
		return c.Description
	}
	return "(" + strings.Join(traits, "; ") + ") " + c.Description
}

func table[T any](s *summary, title string, rows []T, cells func(T) (name, detail string)) {
	if len(rows) == 0 {
		return
	}
	width := 0
	for _, row := range rows {
		name, _ := cells(row)
		width = min(max(width, len(name)), lineWidth/2)
	}
	s.printf("\n%s\n", bold(title+" ("+strconv.Itoa(len(rows))+")"))
	for _, row := range rows {
		name, detail := cells(row)
		gap := strings.Repeat(" ", max(width-len(name), 0))
		s.printf("%s\n", strings.TrimRight("  "+name+gap+"  "+clip(detail, lineWidth-width-4), " "))
	}
}
