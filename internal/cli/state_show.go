package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/plan"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

func (s *stateApp) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show",
		Short: "Show where the feature stands, and whether to resume it",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			feature, err := s.caller().Feature()
			if err != nil {
				return err
			}
			status, err := feature.Show(time.Now())
			if err != nil {
				return err
			}
			if s.json {
				return s.printJSON(struct {
					envelope
					workflow.Status
				}{newEnvelope(status.Warnings), status})
			}
			s.printStatus(status, feature.Flags())
			s.stdout.diagnostics(status.Warnings)
			return nil
		},
	}
}

// printStatus spells each gate command with flags, so that it can be run as it stands.
func (s *stateApp) printStatus(status workflow.Status, flags []string) {
	advice := map[string]string{"resume": "; resuming is recommended", "start-fresh": "; starting fresh is recommended"}
	s.stdout.printf("%s (%s)\n", bold(status.Feature), status.File)
	for _, row := range [][2]string{
		{"Plan", status.PlanFile},
		{"Phase", fmt.Sprintf("%s (last finished: %s; next: %s)", status.Phase, status.LastStep, status.NextStep)},
		{"Saved", daysAgo(status.AgeDays) + advice[status.Recommend]},
		{"Branch", status.Branch},
		{"Work tree", status.WorkTree},
		{"Mode", string(status.Mode)},
		{"Scope", string(status.Scope)},
		{"Remaining", status.RemainingGates.String()},
		{"Override", status.Override},
		{"Blocked", strings.Join(status.Failures(), "; ")},
		{"Paused", status.Paused},
		{"Audit", status.Audit},
	} {
		if row[1] != "" {
			s.stdout.printf("  %-10s %s\n", row[0], row[1])
		}
	}
	printSection(s.stdout, "Progress", status.Progress, func(item state.Item) string {
		if item.Done {
			return "[x] " + item.Text
		}
		return "[ ] " + item.Text
	})
	printSection(s.stdout, "Gate commands", status.Gates, func(gate workflow.GateStatus) string {
		return fmt.Sprintf("%-8s ceconv %s", gate.Result, gate.Invocation(flags...))
	})
	printSection(s.stdout, "Acceptance criteria", status.Criteria, func(c plan.Criterion) string {
		if len(c.CoveredBy) == 0 {
			return c.ID + ": " + c.Text + " (NOT COVERED)"
		}
		return c.ID + ": " + c.Text + " (covered by " + strings.Join(c.CoveredBy, ", ") + ")"
	})
	printSection(s.stdout, "Verdicts", status.Verdicts, state.Verdict.String)
	printSection(s.stdout, "Before it can ship", status.ToShip, func(hold string) string { return hold })
	printSection(s.stdout, "Tasks", slices.Sorted(maps.Keys(status.Tasks)), func(id string) string {
		task := status.Tasks[id]
		return state.OneLine(id + ": " + task.Status + " " + task.Commit + " " + task.Note)
	})
	printSection(s.stdout, "Lessons", status.Lessons, func(lesson string) string { return lesson })
	s.printDecisions(status.State)
}

func printSection[T any](p *printer, title string, items []T, line func(T) string) {
	if len(items) > 0 {
		p.printf("%s\n", bold(title))
	}
	for _, item := range items {
		p.printf("  %s\n", line(item))
	}
}

func (s *stateApp) printDecisions(st *state.State) {
	title := fmt.Sprintf("Decision log (%s mode, %s scope)", cmp.Or(st.Mode, state.Interactive), cmp.Or(st.Scope, state.Feature))
	printSection(s.stdout, title, st.Decisions, func(d state.Decision) string {
		return fmt.Sprintf("%s: %s -> %s", d.Phase, d.Question, d.Choice)
	})
	if len(st.Checkpoints) > 0 {
		outcomes := map[string]int{}
		for _, outcome := range st.Checkpoints {
			outcomes[outcome]++
		}
		s.stdout.printf("Checkpoints: %d shown, %d compacted, %d skipped\n", len(st.Checkpoints), outcomes[state.Compacted], outcomes[state.Skipped])
	}
}

func daysAgo(days int) string {
	if days < 1 {
		return "under a day ago"
	}
	return count(days, "day") + " ago"
}

func (s *stateApp) plansCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "plans",
		Short: "List the plans to choose from: five at most, saved progress first",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			plans := plan.List(s.caller().Project())
			total := len(plans)
			if !all {
				plans = plans[:min(total, plan.Offered)]
			}
			if s.json {
				return s.printJSON(struct {
					envelope
					Plans []plan.Entry `json:"plans"`
					Total int          `json:"total"`
				}{newEnvelope(nil), plans, total})
			}
			for i, entry := range plans {
				s.stdout.printf("%d. %s (%s)", i+1, entry.Path, daysAgo(int(time.Since(entry.Modified)/state.Day)))
				if entry.Saved {
					s.stdout.printf(", saved progress: %s at %s", entry.Feature, entry.Phase)
				}
				s.stdout.printf("\n")
			}
			if total == 0 {
				s.stdout.printf("No plans in %s. Write one first.\n", project.PlansDir)
			} else if total > len(plans) {
				s.stdout.printf("%d more with --all\n", total-len(plans))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every plan")
	return cmd
}
