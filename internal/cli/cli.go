// Package cli is ceconv's command line: flags, the lists of targets and hooks,
// and all printing.
package cli

import (
	"io"

	"github.com/spf13/cobra"
)

// An app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr *printer

	// json is set by a command whose answer is JSON, so that a failure is too.
	json bool
}

// Main runs ceconv with the arguments after the program's name, and returns
// its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) > 0 && args[0] == "hook" {
		return hookMain(args[1:], stdin, stdout, stderr)
	}
	return runCommand(args, stdin, stdout, stderr)
}

func runCommand(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: newPrinter(stdout), stderr: newPrinter(stderr)}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteC()
	if err != nil && !started { // cobra refused the flags or the arguments
		err = usagef("%v", err)
	}
	return a.exit(cmd, err)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "ceconv",
		Short:         "Make Claude Code plugins work in OpenCode and Codex",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.NoArgs,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetVersionTemplate("ceconv {{.Version}}\n")
	root.AddCommand(
		a.hookCommand(),
		a.stateCommand(),
	// One line for each command.
	)
	return root
}
