package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

func (s *stateApp) setCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Set one key",
		Long:  "Set one key; an empty VALUE removes one that is optional.\n\nKeys: " + strings.Join(state.Keys(), ", ") + ".",
		Args:  takes(2),
		RunE: func(_ *cobra.Command, args []string) error {
			saved, warnings, err := s.caller().Set(args[0], args[1])
			if err != nil {
				return err
			}
			return s.printSaved(saved, warnings, args[0]+" is "+cmp.Or(state.OneLine(args[1]), "not set"))
		},
	}
}

func (s *stateApp) listSetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list-set KEY [ITEM...]",
		Short: "Replace a list",
		Long:  "Replace a list.\n\nKeys: " + strings.Join(state.ListKeys(), ", ") + ".\nGates: " + strings.Join(state.Gates(), ", ") + ".",
		Args:  needs("a KEY"),
		RunE: func(_ *cobra.Command, args []string) error {
			return s.update(func(st *state.State) error { return st.SetList(args[0], args[1:]) }, describeList(args[0]))
		},
	}
}

func (s *stateApp) listRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list-remove KEY ITEM",
		Short:   "Take an item off a list, as when a gate is cleared",
		Example: "  ceconv state list-remove remaining_gates review-code",
		Args:    takes(2),
		RunE: func(_ *cobra.Command, args []string) error {
			return s.update(func(st *state.State) error { return st.Remove(args[0], args[1]) }, describeList(args[0]))
		},
	}
}

func describeList(key string) func(*state.State) string {
	return func(st *state.State) string {
		switch key {
		case "lessons":
			return count(len(st.Lessons), "lesson")
		case "blockers":
			return count(len(st.Blockers), "blocker")
		}
		return "remaining gates: " + st.RemainingGates.String()
	}
}

func (s *stateApp) taskCommand() *cobra.Command {
	var task state.Task
	cmd := &cobra.Command{
		Use:   "task ID STATUS",
		Short: "Record a task as pending, running, success, failed or skipped",
		Args:  takes(2),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if task.Status, err = state.TaskStatus(args[1]); err != nil {
				return err
			}
			return s.update(
				func(st *state.State) error { st.SetTask(args[0], task); return nil },
				func(*state.State) string { return "task " + args[0] + ": " + task.Status })
		},
	}
	cmd.Flags().StringVar(&task.Commit, "commit", "", "the `COMMIT` that holds the work")
	cmd.Flags().StringVar(&task.Note, "note", "", "`TEXT` to keep, such as why it failed")
	return cmd
}

func (s *stateApp) decideCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "decide QUESTION CHOICE",
		Short: "Add to the decision log",
		Args:  takes(2),
		RunE: func(_ *cobra.Command, args []string) error {
			return s.update(
				func(st *state.State) error { st.Decide(args[0], args[1]); return nil },
				func(st *state.State) string { return count(len(st.Decisions), "decision") + " logged" })
		},
	}
}

func (s *stateApp) lessonCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "lesson TEXT",
		Short: "Record a lesson, with or without an active feature",
		Args:  takes(1),
		RunE: func(_ *cobra.Command, args []string) error {
			lesson := state.OneLine(args[0])
			if lesson == "" {
				return usagef("the lesson is empty")
			}
			saved, err := s.caller().Lesson(lesson)
			if err != nil {
				return err
			}
			if saved != nil {
				return s.printSaved(saved, nil, count(len(saved.Lessons), "lesson"))
			}
			if s.json {
				return s.printJSON(newEnvelope(nil))
			}
			s.stdout.printf("Kept the lesson in %s\n", state.LessonsFile)
			return nil
		},
	}
}
