package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/hooks/builtin/guard"
)

func (a *app) hookExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain 'COMMAND'",
		Short:   "Show what each guard says to a shell command, without running it",
		Example: "  ceconv hook explain 'cd .. && rm -rf build'",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usagef("give one command, in quotes, as in: ceconv hook explain 'git push -f'")
			}
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			return a.printExplanation(guard.Explain(args[0], dir, os.Getenv), dir)
		},
	}
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
	return cmd
}

func (a *app) printExplanation(e guard.Explanation, dir string) error {
	if a.json {
		return a.printJSON(struct {
			envelope
			guard.Explanation
		}{newEnvelope(e.Faults), e})
	}
	a.stderr.diagnostics(e.Faults)
	for _, part := range e.Parts {
		switch where := displayPath(part.Dir); {
		case part.Dir == "":
			a.stdout.printf("%s %s  %s\n", dim("runs"), part.Command, dim("(in an unknown folder)"))
		case where != displayPath(dir):
			a.stdout.printf("%s %s  %s\n", dim("runs"), part.Command, dim("(in "+where+")"))
		default:
			a.stdout.printf("%s %s\n", dim("runs"), part.Command)
		}
	}
	if len(e.Parts) > 0 {
		a.stdout.printf("\n")
	}
	for _, v := range e.Verdicts {
		style := green
		switch v.Decision {
		case "ask":
			style = yellow
		case "deny":
			style = red
		}
		a.stdout.printf("%s %s\n", bold(fmt.Sprintf("%-15s", v.Hook)), style(v.Decision))
		a.stdout.lines("    ", v.Reason)
	}
	return nil
}
