package cli

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin"
	"github.com/ceconv/ceconv/internal/hooks/hooklog"
	"github.com/ceconv/ceconv/internal/private"
)

// hookMain is Main for the words after "hook". A host waits for a hook on every
// tool call, so a hook is found without building the tree of commands.
func hookMain(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) > 0 && args[0] == "run" {
		return runBridge(args[1:], stdin, stdout, stderr)
	}
	if len(args) > 0 && args[0] == private.LaunchWord {
		return runServer(args[1:], stdin, stdout, stderr)
	}
	if len(args) > 0 && !slices.Contains(args, "--help") && !slices.Contains(args, "-h") {
		for _, b := range builtin.All() {
			if b.Name == args[0] {
				return runBuiltin(b, args[1:], stdin, stdout, stderr)
			}
		}
	}
	// To a host, 2 means "block", so bad usage must not exit with it.
	return min(runCommand(append([]string{"hook"}, args...), stdin, stdout, stderr), exitFailed)
}

func runBuiltin(b hook.Builtin, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if isTerminal(stdin) {
		newPrinter(stderr).printf("%s reads one event as JSON from a host. To try a command, use: ceconv hook explain 'COMMAND'\n", b.Name)
		return exitFailed
	}
	input, _ := io.ReadAll(stdin) // what is cut short is not JSON, and Answer deals with that
	if answer := hooklog.Watch(b).Answer(input, args, os.Getenv); len(answer) > 0 {
		if _, err := stdout.Write(answer); err != nil {
			return exitFailed
		}
	}
	return exitOK
}

func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook NAME",
		Short: "Show the hook log, or run a built-in hook such as a guard",
		Long: "Run a built-in hook: the host's JSON on standard input, the answer on standard output.\n" +
			"A hook with nothing to say prints nothing. 'ceconv hook list' names them all.",
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("name a hook; 'ceconv hook list' shows them")
			}
			var names []string
			for _, b := range builtin.All() {
				names = append(names, b.Name)
			}
			for _, sub := range cmd.Commands() {
				names = append(names, sub.Name())
			}
			if name := nearest.Name(args[0], names); name != "" {
				return usagef("there is no hook %q; did you mean %q?", args[0], name)
			}
			return usagef("there is no hook %q; 'ceconv hook list' shows them", args[0])
		},
	}
	cmd.AddCommand(a.hookListCommand(), a.hookExplainCommand(), a.hookLogCommand())
	return cmd
}

func (a *app) hookListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the built-in hooks",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.listHooks() },
	}
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
	return cmd
}

func (a *app) listHooks() error {
	type entry struct {
		Name        string   `json:"name"`
		Events      []string `json:"events"`
		Matcher     string   `json:"matcher"`
		Description string   `json:"description"`
	}
	var entries []entry
	for _, b := range builtin.All() {
		entries = append(entries, entry{b.Name, b.Events, b.Matcher, b.Doc})
	}
	if a.json {
		return a.printJSON(struct {
			envelope
			Hooks []entry `json:"hooks"`
		}{newEnvelope(nil), entries})
	}
	for _, e := range entries {
		when := strings.Join(e.Events, ", ")
		if e.Matcher != "" {
			when += " (" + e.Matcher + ")"
		}
		a.stdout.printf("%s  %s\n    %s\n", bold(e.Name), dim(when), e.Description)
	}
	return nil
}
