package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

func (a *app) doctorCommand() *cobra.Command {
	where := &placeFlags{}
	var limit time.Duration
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that what is installed will work, and say how to mend it",
		Long: `Check the plugins of this project and of your own config: trust, the review of hooks,
the programs and variables that they need, and hooks that crashed. It also starts each
client to ask what it loads, with no request to a model. It changes nothing, and exits 1
if it finds a problem.`,
		Example: "  ceconv doctor\n  ceconv doctor --to codex --json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.doctor(where, limit) },
	}
	where.register(a, cmd, a.hostNames())
	cmd.Flags().Lookup("output").Usage = "check only this project's `folder`, or this host's root"
	cmd.Flags().DurationVar(&limit, "timeout", ceconv.DoctorLimit, "how long to wait for a client, as a `time` such as 2m")
	cmd.Flags().BoolVar(&a.json, "json", false, "answer in JSON")
	return cmd
}

func (a *app) doctor(where *placeFlags, limit time.Duration) error {
	places, err := where.placesOrHere(a)
	if err != nil {
		return err
	}
	var asking []string
	checkup, err := a.lib.Doctor(a.ctx, places, ceconv.DoctorOptions{Limit: limit, Asking: func(h *emit.Host) {
		a.catchSignals() // a client has a process group of its own, which an interrupt misses
		asking = append(asking, h.Title)
		if !a.stderr.terminal && !a.json {
			a.stderr.printf("Asking %s what it loads ...\n", h.Title)
		}
		a.progress.show("Waiting for " + joinAnd(asking) + " to say what loads")
	}})
	switch {
	case err != nil:
		return err
	case a.json:
		err = a.printJSON(doctorJSON(checkup))
	case len(checkup.Plugins) == 0:
		a.printNoPlugins(places)
	default:
		(&summary{printer: a.stdout}).checkup(checkup)
	}
	if err == nil && !checkup.Healthy() {
		return errReported
	}
	return err
}

func (s *summary) checkup(c *ceconv.Checkup) {
	problems := slices.IndexFunc(append(slices.Clip(c.Symptoms), ceconv.Symptom{}), func(f ceconv.Symptom) bool { return f.Severity != model.Error })
	s.paragraph()
	switch {
	case problems > 0:
		s.printf("%s\n", red("Not everything will work: "+count(problems, "problem")+" found."))
	case slices.ContainsFunc(c.Plugins, func(p ceconv.CheckedPlugin) bool { return !p.Asked }):
		s.printf("%s Not every client could be asked what it loads.\n", green("No problem was found."))
	default:
		s.printf("%s\n", green("No problem was found, and everything loads."))
	}
	for rest := c.Plugins; len(rest) > 0; {
		first, fine, faulty := rest[0], []string{}, []string{}
		for ; len(rest) > 0 && rest[0].Place == first.Place; rest = rest[1:] {
			if p := rest[0]; p.Problems > 0 {
				faulty = append(faulty, p.Name+" ("+count(p.Problems, "problem")+")")
			} else {
				fine = append(fine, p.Name)
			}
		}
		s.printf("  %s, in %s\n", bold(strings.TrimSpace(first.Host.Title+" "+c.Clients[first.Host.Name])), displayPath(first.Root))
		if len(faulty) > 0 {
			s.list("    Needs mending: ", faulty, someItems)
		}
		if len(fine) > 0 {
			s.list("    Passed: ", fine, someItems)
		}
	}
	for _, f := range c.Symptoms {
		s.paragraph()
		s.headline(f.Diagnostic)
		if len(f.Plugins) > 0 {
			var titles []string
			for _, h := range f.Hosts {
				titles = append(titles, h.Title)
			}
			s.list("  Affects, in "+joinAnd(titles)+": ", f.Plugins, someItems)
		}
		s.advice(f.Diagnostic)
	}
}

func doctorJSON(c *ceconv.Checkup) any {
	type plugin struct {
		Name     string `json:"name"`
		Version  string `json:"version"`
		Host     string `json:"host"`
		Root     string `json:"root"`
		Problems int    `json:"problems"`
		Asked    bool   `json:"asked"`
	}
	type finding struct {
		model.Diagnostic
		Hosts   []string `json:"hosts"`
		Plugins []string `json:"plugins"`
	}
	plugins, findings := []plugin{}, []finding{}
	for _, p := range c.Plugins {
		plugins = append(plugins, plugin{p.Name, p.Version, p.Host.Name, displayPath(p.Root), p.Problems, p.Asked})
	}
	for _, f := range c.Symptoms {
		one := finding{Diagnostic: newEnvelope([]model.Diagnostic{f.Diagnostic}).Diagnostics[0], Plugins: orEmpty(f.Plugins)}
		for _, h := range f.Hosts {
			one.Hosts = append(one.Hosts, h.Name)
		}
		findings = append(findings, one)
	}
	return struct {
		Schema      int               `json:"schema"`
		Diagnostics []finding         `json:"diagnostics"`
		Healthy     bool              `json:"healthy"`
		Clients     map[string]string `json:"clients"`
		Plugins     []plugin          `json:"plugins"`
	}{newEnvelope(nil).Schema, findings, c.Healthy(), c.Clients, plugins}
}
