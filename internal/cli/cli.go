// Package cli is ceconv's command line: flags, questions and printing. No other
// package prints.
package cli

import (
	"context"
	"io"

	"github.com/ceconv/ceconv"

	"github.com/spf13/cobra"
)

// An app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr *printer

	ctx context.Context
	lib *ceconv.Converter

	progress *progress

	// catchSignals makes an interrupt end ctx, and not the process.
	catchSignals func()

	// json is set by a command whose answer is JSON, so that a failure is too.
	json bool
}

// Main runs ceconv with the arguments after the program's name, and returns
// its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) > 0 && args[0] == "hook" {
		return hookMain(args[1:], stdin, stdout, stderr)
	}
	delayFirstCollection()
	return runCommand(args, stdin, stdout, stderr)
}

func runCommand(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: newPrinter(stdout), stderr: newPrinter(stderr)}
	defer a.openLibrary()()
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
	root := a.converting(true, &cobra.Command{
		Use:   "ceconv [convert] SOURCE...",
		Short: "Make Claude Code plugins work in OpenCode, Codex and Pi",
		Long:  "ceconv makes Claude Code plugins work in OpenCode, Codex and Pi.\n\n" + sourceHelp,
		Example: `  ceconv --to opencode ./my-plugin       convert into this project
  ceconv install owner/repo --to all     install for every project, in OpenCode and Codex
  ceconv doctor                          check that what is installed will work
  ceconv update                          fetch and convert what is installed again
  ceconv validate ./my-plugin            find faults before your users do`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,
	})
	root.SetGlobalNormalizationFunc(bunSpelling)
	root.SetVersionTemplate("ceconv {{.Version}}\n")
	root.AddCommand(
		a.convertCommand(),
		a.installCommand(),
		a.updateCommand(),
		a.uninstallCommand(),
		a.statusCommand(),
		a.doctorCommand(),
		a.listCommand(),
		a.syncCommand(),
		a.inspectCommand(),
		a.hookCommand(),
		a.stateCommand(),
		a.validateCommand(),
		a.packCommand(),
	)
	return root
}
