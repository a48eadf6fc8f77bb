package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/audit"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

func (s *stateApp) checkCommand() *cobra.Command {
	var anywhere bool
	planCheck := s.argumentCheck("plan PATH", "Check that a path is a plan", func(p project.Project, arg string) (workflow.Argument, error) {
		name, err := resolvePlan(p, arg, anywhere)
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
			arg, err := check(s.project(), cmp.Or(args...))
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
	var run settings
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
			due, err := s.reach(checkpoint, run)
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
	run.register(cmd)
	return cmd
}

// reach reports whether a checkpoint is due, and pauses the feature if it is.
// With both flags and no --feature, the run has no state yet, and any that is
// active is another's.
func (s *stateApp) reach(checkpoint state.Checkpoint, run settings) (due bool, err error) {
	var file state.File
	current, active := &state.State{}, false
	if s.feature != "" || run.mode == "" || run.scope == "" {
		if file, active, err = s.optionalFile(); active {
			current, err = file.Load()
		}
	}
	if err == nil {
		err = run.apply(current)
	}
	if err != nil {
		return false, err
	}
	if due = checkpoint.Due(current.Mode, current.Scope); due && active {
		_, err = file.Update(func(st *state.State) error { st.PauseAt(checkpoint); return nil })
	}
	return due, err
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
			file, err := s.file()
			if err != nil {
				return err
			}
			output := s.stdout.w
			if s.json {
				output = s.stderr.w
			}
			gate, err := workflow.RunGate(file, args, output, s.stderr.w)
			if err != nil {
				return err
			}
			if s.json {
				err = s.printJSON(struct {
					envelope
					workflow.GateStatus
				}{newEnvelope(nil), gate})
			} else {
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
			file, active, fileErr := s.optionalFile()
			cwd, err := os.Getwd()
			if err := cmp.Or(fileErr, err); err != nil {
				return err
			}
			p := s.project()
			dir, inside := p.Rel(cwd)
			if !inside {
				dir = "."
			}
			report := audit.Run(p, dir)
			if active {
				if err := workflow.RecordAudit(file, report); err != nil {
					return err
				}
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
