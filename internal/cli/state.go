package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/plan"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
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

func (s *stateApp) project() project.Project { return project.Find(".") }

func (s *stateApp) file() (state.File, error) { return state.Select(s.project(), s.feature) }

// optionalFile is file for a command that also works with no active workflow.
func (s *stateApp) optionalFile() (file state.File, active bool, err error) {
	file, err = s.file()
	if state.IsNone(err) {
		return file, false, nil
	}
	return file, err == nil, err
}

// update changes the feature's state and says so.
func (s *stateApp) update(change func(*state.State) error, describe func(*state.State) string) error {
	file, err := s.file()
	if err != nil {
		return err
	}
	saved, err := file.Update(change)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			envelope
			*state.State
		}{newEnvelope(nil), saved})
	}
	s.stdout.printf("%s: %s\n", file.Slug, describe(saved))
	return nil
}

// settings are the flags that give a new run its mode and scope.
type settings struct{ mode, scope string }

func (o *settings) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.mode, "mode", "", "the run's `MODE`: interactive, yolo or yolo-compact")
	cmd.Flags().StringVar(&o.scope, "scope", "", "the change's `SCOPE`: quick-fix, small-enhancement, feature or major-feature")
}

func (o *settings) apply(s *state.State) error {
	if o.mode != "" {
		if err := s.Set("mode", o.mode); err != nil {
			return err
		}
	}
	if o.scope != "" {
		return s.Set("scope", o.scope)
	}
	return nil
}

func (s *stateApp) startCommand() *cobra.Command {
	var fresh bool
	var run settings
	cmd := &cobra.Command{
		Use:   "start PLAN",
		Short: "Start saving progress for a plan, or take up what it has",
		Args:  takes(1),
		RunE: func(_ *cobra.Command, args []string) error {
			p := s.project()
			planFile, err := resolvePlan(p, args[0], true)
			if err != nil {
				return err
			}
			file, err := plan.StateFile(p, planFile, s.feature)
			if err != nil {
				return err
			}
			started, err := file.Start(planFile, fresh, func(st *state.State) error {
				st.Session = workflow.SessionFromEnv(os.Getenv)
				return run.apply(st)
			})
			if err != nil {
				return err
			}
			return s.announce(file, started)
		},
	}
	cmd.Flags().BoolVar(&fresh, "fresh", false, "discard the plan's saved progress")
	run.register(cmd)
	return cmd
}

func resolvePlan(p project.Project, arg string, anywhere bool) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return plan.Resolve(p, dir, arg, anywhere)
}

func (s *stateApp) announce(file state.File, started state.Start) error {
	warnings := workflow.Untrusted(file)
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
	case file.Project.Git && len(warnings) == 0:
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
			file, err := s.file()
			if err != nil {
				return err
			}
			last, err := workflow.Finish(file)
			if err != nil {
				return err
			}
			warnings := unfinished(last)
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

func unfinished(last *state.State) []model.Diagnostic {
	open := last.Holds()
	if len(open) == 0 {
		return nil
	}
	return []model.Diagnostic{{
		Rule: "state-unfinished", Severity: model.Warning,
		What: "finished although " + strings.Join(open, " and "),
		Why:  "With the state file gone, nothing holds back a push.",
		Fix:  "If the work is to be shipped, review and verify it first.",
	}}
}
