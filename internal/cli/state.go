package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
	"github.com/ceconv/ceconv/internal/hosts/adapters"
	"github.com/ceconv/ceconv/model"
)

// A stateApp is one run of "ceconv state".
type stateApp struct {
	*app
	feature string
}

func (a *app) stateCommand() *cobra.Command {
	s := &stateApp{app: a}
	cmd := &cobra.Command{
		Use:   "state",
		Short: "Save and query a feature's progress through plan, work, review and compound",
		Long: "Save and query a feature's progress through plan, work, review and compound.\n\n" +
			"Progress is kept in .<slug>.local.md in the project's root, out of git.\n" +
			"If several features are active, name one with --feature.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().StringVar(&s.feature, "feature", "", "the feature's `SLUG`, when several are active")
	cmd.PersistentFlags().BoolVar(&a.json, "json", false, "answer in JSON")
	cmd.AddCommand(
		s.startCommand(), s.showCommand(), s.finishCommand(),
		s.setCommand(), s.listSetCommand(), s.listRemoveCommand(),
		s.taskCommand(), s.decideCommand(), s.lessonCommand(),
		s.plansCommand(), s.checkCommand(), s.checkpointCommand(), s.gateCommand(), s.auditCommand(),
	)
	return cmd
}

// takes asks for n arguments. Too many are mostly a text without its quotes.
func takes(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		_, names, _ := strings.Cut(cmd.Use, " ")
		switch {
		case len(args) < n:
			return usagef("%s needs %s", cmd.CommandPath(), names)
		case len(args) > n:
			return usagef("%s takes only %s; put quotes around a value with spaces", cmd.CommandPath(), names)
		}
		return nil
	}
}

// caller says where the command runs, and for whom.
func (s *stateApp) caller() workflow.Caller {
	dir, _ := filepath.Abs(".") // without one, no project is found
	var dialects []*hookdata.Dialect
	for _, adapter := range adapters.All() {
		dialects = append(dialects, adapter.Dialect())
	}
	return workflow.Caller{Dir: dir, Slug: s.feature, Session: workflow.SessionFromEnv(os.Getenv, dialects)}
}

// update changes the feature's state and says so.
func (s *stateApp) update(change func(*state.State) error, describe func(*state.State) string) error {
	saved, warnings, err := s.caller().Change(change)
	if err != nil {
		return err
	}
	return s.printSaved(saved, warnings, describe(saved))
}

func (s *stateApp) printSaved(saved *state.State, warnings []model.Diagnostic, text string) error {
	if s.json {
		return s.printJSON(struct {
			envelope
			*state.State
		}{newEnvelope(warnings), saved})
	}
	s.stdout.printf("%s: %s\n", saved.Feature, text)
	s.stderr.diagnostics(warnings)
	return nil
}

func registerSettings(cmd *cobra.Command, o *workflow.Settings) {
	cmd.Flags().StringVar(&o.Mode, "mode", "", "the run's `MODE`: interactive, yolo or yolo-compact")
	cmd.Flags().StringVar(&o.Scope, "scope", "", "the change's `SCOPE`: quick-fix, small-enhancement, feature or major-feature")
}

func (s *stateApp) startCommand() *cobra.Command {
	var fresh bool
	var run workflow.Settings
	cmd := &cobra.Command{
		Use:   "start PLAN",
		Short: "Start saving progress for a plan, or take up what it has",
		Args:  takes(1),
		RunE: func(_ *cobra.Command, args []string) error {
			file, started, warnings, err := s.caller().Start(args[0], fresh, run)
			if err != nil {
				return err
			}
			return s.announce(file, started, warnings)
		},
	}
	cmd.Flags().BoolVar(&fresh, "fresh", false, "discard the plan's saved progress")
	registerSettings(cmd, &run)
	return cmd
}

func (s *stateApp) announce(file state.File, started state.Start, warnings []model.Diagnostic) error {
	if s.json {
		return s.printJSON(struct {
			envelope
			*state.State
			File      string `json:"state_file"`
			Resumed   bool   `json:"resumed"`
			IgnoredIn string `json:"ignored_in,omitempty"`
		}{newEnvelope(warnings), started.State, file.Name(), started.Resumed, started.IgnoredIn})
	}
	if started.Resumed {
		s.stdout.printf("Resuming %s at phase %s. ", file.Slug, started.State.Phase)
	}
	s.stdout.printf("Progress saved to %s", bold(file.Name()))
	switch {
	case started.IgnoredIn != "":
		s.stdout.printf(" (ignored by git: added a rule to %s)", started.IgnoredIn)
	case file.Project.Git && len(workflow.Untrusted(file)) == 0:
		s.stdout.printf(" (ignored by git)")
	}
	s.stdout.printf("\n")
	s.stderr.diagnostics(warnings)
	return nil
}

func (s *stateApp) finishCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "finish",
		Short: "Print the decision log, keep the lessons and delete the state file",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			file, err := s.caller().Feature()
			if err != nil {
				return err
			}
			last, warnings, err := file.Finish()
			if err != nil {
				return err
			}
			if s.json {
				return s.printJSON(struct {
					envelope
					*state.State
					Deleted string `json:"deleted"`
				}{newEnvelope(warnings), last, file.Name()})
			}
			s.stdout.printf("Finished %s and deleted %s\n", file.Slug, bold(file.Name()))
			if n := len(last.Lessons); n > 0 {
				s.stdout.printf("Kept %s in %s\n", count(n, "lesson"), state.LessonsFile)
			}
			s.printDecisions(last)
			s.stderr.diagnostics(warnings)
			return nil
		},
	}
}
