package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/model"
)

// Exit statuses.
const (
	exitOK     = 0
	exitFailed = 1 // it failed, or found errors or drift
	exitUsage  = 2
)

// errReported ends a command with exitFailed after it has printed why.
var errReported = errors.New("failed")

// A usageError ends a command with exitUsage.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// exit reports the error that a command returned, and gives the exit status.
func (a *app) exit(cmd *cobra.Command, err error) int {
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errReported):
		return exitFailed
	case errors.As(err, new(usageError)):
		a.stderr.printf("%s %s\nRun '%s --help' for usage.\n", red("error:"), err, cmd.CommandPath())
		return exitUsage
	}
	diagnostics := diagnosticsOf(err)
	if !a.json || a.printJSON(newEnvelope(diagnostics)) != nil {
		a.stderr.diagnostics(diagnostics)
	}
	return exitFailed
}

// diagnosticsOf returns one diagnostic for each error that err joins.
func diagnosticsOf(err error) []model.Diagnostic {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []model.Diagnostic
		for _, err := range joined.Unwrap() {
			all = append(all, diagnosticsOf(err)...)
		}
		return all
	}
	d, ok := errors.AsType[model.Diagnostic](err)
	if !ok {
		d = model.Diagnostic{
			Rule: "failed",
			What: err.Error(),
			Why:  "ceconv cannot go on without this step.",
			Fix:  "Remove the cause and run the command again.",
		}
	}
	d.Severity = model.Error
	return []model.Diagnostic{d}
}
