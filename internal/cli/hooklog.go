package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/hooks/hooklog"
)

func (a *app) hookLogCommand() *cobra.Command {
	var failed bool
	var last int
	cmd := &cobra.Command{
		Use:   "log [PLUGIN...]",
		Short: "Show the last runs of hooks, and what each answered",
		Long: `Show the last runs of converted and built-in hooks, in every project, the newest last.
"pass" means that a hook ran and had nothing to say. A plugin's hook that is not listed did
not run. ceconv's own checks, such as an agent's limits, are listed only when they act or fail.`,
		Example: "  ceconv hook log\n  ceconv hook log my-plugin --failed",
		RunE: func(_ *cobra.Command, plugins []string) error {
			dir, err := layout.StateHome()
			if err != nil {
				return err
			}
			all := hooklog.Read(dir)
			runs := slices.DeleteFunc(slices.Clone(all), func(r hooklog.Run) bool {
				return failed && r.Answer != hooklog.Failed || len(plugins) > 0 && !slices.Contains(plugins, r.Plugin)
			})
			earlier := 0
			if last > 0 {
				earlier = max(len(runs)-last, 0)
			}
			switch {
			case a.json:
				return a.printJSON(struct {
					envelope
					Runs []hooklog.Run `json:"runs"`
				}{newEnvelope(nil), orEmpty(runs[earlier:])})
			case len(all) == 0:
				a.stdout.printf("No hook has run yet. If one should have, run ceconv doctor.\n")
			case len(runs) == 0:
				a.stdout.printf("The log holds %s, but none matches.\n", count(len(all), "run"))
			case earlier > 0:
				a.stdout.printf("%s\n", dim("Add --last 0 to see the "+count(earlier, "earlier run")+" too."))
			}
			a.printRuns(runs[earlier:])
			return nil
		},
	}
	cmd.Flags().BoolVar(&failed, "failed", false, "show only the runs that crashed, ran out of time or could not start")
	cmd.Flags().IntVarP(&last, "last", "n", 40, "the `number` of runs to show, or 0 for all")
	cmd.Flags().BoolVar(&a.json, "json", false, "answer in JSON")
	return cmd
}

func (a *app) printRuns(runs []hooklog.Run) {
	event := func(r hooklog.Run) string { return strings.TrimSpace(r.Event + " " + r.Tool) }
	hostWidth, pluginWidth, eventWidth := 0, 1, 0
	for _, r := range runs {
		hostWidth, pluginWidth, eventWidth = max(hostWidth, len(r.Host)), max(pluginWidth, len(r.Plugin)), min(max(eventWidth, len(event(r))), 24)
	}
	for _, r := range runs {
		style := green
		switch r.Answer {
		case hooklog.Failed:
			style = red
		case "deny", "ask", "defer", "stop":
			style = yellow
		}
		a.stdout.printf("%s  %s  %s  %s  %s %5d ms  %s\n", dim(r.Time.Local().Format(time.DateTime)), fmt.Sprintf("%-*s", hostWidth, r.Host),
			bold(fmt.Sprintf("%-*s", pluginWidth, cmp.Or(r.Plugin, "-"))), fmt.Sprintf("%-*s", eventWidth, event(r)),
			style(fmt.Sprintf("%-7s", r.Answer)), r.Milliseconds, shortCommand(r.Hook))
		a.stdout.lines("    ", r.Failure)
	}
}

// shortCommand leaves out the plugin's folder, which goes without saying.
func shortCommand(command string) string {
	return strings.NewReplacer("${CLAUDE_PLUGIN_ROOT}/", "", "$CLAUDE_PLUGIN_ROOT/", "").Replace(command)
}
