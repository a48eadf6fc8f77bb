package cli

import (
	"errors"
	"fmt"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/internal/base/secret"

	"github.com/spf13/cobra"
)

// Exit statuses.
const (
	exitOK     = 0
	exitFailed = 1 // it failed, or found errors or drift
	exitUsage  = 2
)

// errReported ends a command with exitFailed after it has printed why.
var errReported = errors.New("failed")

// usagef returns an error that ends a command with exitUsage.
func usagef(format string, args ...any) error {
	return ceconv.UsageError(fmt.Sprintf(format, args...))
}

// exit reports the error that a command returned, and gives the exit status.
func (a *app) exit(cmd *cobra.Command, err error) int {
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errReported):
		return exitFailed
	case errors.As(err, new(ceconv.UsageError)):
		a.stderr.printf("%s %s\nRun '%s --help' for usage.\n", red("error:"), secret.Mask(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	diagnostics := ceconv.Diagnostics(err)
	if !a.json || a.printJSON(newEnvelope(diagnostics)) != nil {
		a.stderr.diagnostics(diagnostics)
	}
	return exitFailed
}
