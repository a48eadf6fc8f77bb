package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/audit"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/plan"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

func (s *stateApp) checkCommand() *cobra.Command {
	var anywhere bool
	planCheck := s.argumentCheck("plan PATH", "Check that a path is a plan", func(p project.Project, arg string) (workflow.Argument, error) {
		name, err := plan.Resolve(p, s.caller().Dir, arg, anywhere)
		return workflow.Argument{Kind: "plan", Value: name}, err
	})
	planCheck.Flags().BoolVar(&anywhere, "anywhere", false, "accept a plan outside "+project.PlansDir)
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check a command's argument: a plan, a review target or an issue",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usagef("say what to check: plan, review or issue") },
	}
	cmd.AddCommand(planCheck,
		s.argumentCheck("review TARGET", "Check a pull request's number or URL, a branch, latest or current", workflow.CheckReviewTarget),
		s.argumentCheck("issue NUMBER", "Check an issue's number or URL", workflow.CheckIssue))
	return cmd
}

// argumentCheck takes a missing argument for an empty one: that is what a
// command's text passes on when its user gave none.
func (s *stateApp) argumentCheck(use, short string, check func(project.Project, string) (workflow.Argument, error)) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			arg, err := check(s.caller().Project(), cmp.Or(args...))
			if err != nil {
				return err
			}
			if s.json {
				return s.printJSON(struct {
					envelope
					workflow.Argument
				}{newEnvelope(nil), arg})
			}
			s.stdout.printf("%s: %s", arg.Kind, cmp.Or(arg.URL, arg.Value))
			if arg.Unverified {
				s.stdout.printf(" (gh could not confirm that it exists)")
			}
			s.stdout.printf("\n")
			return nil
		},
	}
}

func (s *stateApp) checkpointCommand() *cobra.Command {
	var run workflow.Settings
	cmd := &cobra.Command{
		Use:   "checkpoint 1|2|3",
		Short: "Say whether to pause for /compact: after research (1), design (2) or planning (3)",
		Long: "Say whether to pause for /compact: after research (1), design (2) or planning (3).\n\n" +
			"The mode and scope are the feature's. Before it is started, give them as flags.",
		Args: takes(1),
		RunE: func(_ *cobra.Command, args []string) error {
			checkpoint, err := state.CheckpointNamed(args[0])
			if err != nil {
				return err
			}
			due, err := s.caller().Checkpoint(checkpoint, run)
			switch {
			case err != nil:
				return err
			case s.json:
				return s.printJSON(struct {
					envelope
					state.Checkpoint
					Due bool `json:"due"`
				}{newEnvelope(nil), checkpoint, due})
			case due:
				s.stdout.printf("--- Context Checkpoint ---\n%s is done, so this is a good moment to free some context:\n", checkpoint.After)
				s.stdout.printf("/compact focus on %s\nOr say \"continue\" to go on as it is.\n", checkpoint.Focus)
			default:
				s.stdout.printf("Checkpoint %d is not due: go on.\n", checkpoint.Number)
			}
			return nil
		},
	}
	registerSettings(cmd, &run)
	return cmd
}

func (s *stateApp) gateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "gate -- COMMAND...",
		Short: "Run one of the plan's gate commands and record the result",
		Long: "Run one of the plan's gate commands in the project's root, and record the result.\n" +
			"A later edit makes a pass stale. `ceconv state show` lists the commands.",
		Example: "  ceconv state gate -- CI=true npm test\n  ceconv state gate -- sh -c 'npm run build && npm run lint'",
		Args:    needs("a COMMAND after --"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 0 {
				return usagef("put the whole command after --")
			}
			feature, err := s.caller().Feature()
			if err != nil {
				return err
			}
			output := s.stdout.w
			if s.json {
				output = s.stderr.w
			}
			gate, warnings, err := feature.RunGate(args, output, s.stderr.w)
			if err != nil {
				return err
			}
			if s.json {
				err = s.printJSON(struct {
					envelope
					workflow.GateStatus
				}{newEnvelope(warnings), gate})
			} else {
				s.stderr.diagnostics(warnings)
				s.stdout.printf("PHASE_GATE_RESULT: %s\nPHASE_GATE_CMD: %s\n", gate.Result, gate.Command)
			}
			return failedIf(gate.Result != workflow.GatePass, err)
		},
	}
}

func (s *stateApp) auditCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "audit",
		Short: "Audit the lock file, install scripts and npm's advisories",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			report, err := s.caller().Audit()
			if err != nil {
				return err
			}
			if s.json {
				err = s.printJSON(struct {
					envelope
					audit.Report
				}{newEnvelope(nil), report})
			} else {
				for _, check := range report.Checks {
					s.stdout.printf("%-8s %s: %s\n", check.Result, check.Name, check.Detail)
				}
				s.stdout.printf("DEPENDENCY_AUDIT: %s\nDEPENDENCY_AUDIT_DETAIL: %s\n", report.Result, report.Detail)
			}
			return failedIf(report.Result == audit.Fail, err)
		},
	}
}

func failedIf(failed bool, err error) error {
	if failed && err == nil {
		return errReported
	}
	return err
}
