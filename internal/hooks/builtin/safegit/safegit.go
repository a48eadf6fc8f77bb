// Package safegit is the one way in which built-in hooks run git. A hook runs
// before anyone has agreed to anything, so it must not start a program that the
// repository supplies, whether through PATH or through git's configuration.
package safegit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// An Error is a git command that ran and failed.
type Error struct {
	Command string // such as "rev-parse"
	Code    int
	Message string // the first line that git printed
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: %s", e.Command, cmp.Or(e.Message, fmt.Sprintf("exit status %d", e.Code)))
}

// Run runs a git command that only reads, in dir, and returns its output without
// the final newline. It refuses a command that is not known to be safe.
//
// Filters are off, the user's own too, so a file that needs one may look edited.
// Edits inside a submodule are not seen, since it has a configuration of its own.
func Run(ctx context.Context, dir, command string, args ...string) (string, error) {
	var flags []string
	filters := false // whether the command may pass a file through one
	switch command {
	case "cat-file", "check-ignore", "config", "for-each-ref", "ls-tree", "merge-base", "rev-list", "rev-parse", "show-ref", "symbolic-ref":
	case "ls-files":
		filters = slices.Contains(args, "--modified") || slices.Contains(args, "-m")
	case "clean":
		flags = []string{"--dry-run"}
	case "status":
		flags, filters = []string{"--ignore-submodules=dirty"}, true
	case "diff", "diff-files", "diff-index":
		flags, filters = []string{"--ignore-submodules=dirty", "--no-ext-diff", "--no-textconv"}, true
	case "diff-tree", "log":
		flags = []string{"--no-ext-diff", "--no-textconv"}
	default:
		return "", fmt.Errorf("git %s is not among the commands that a built-in hook may run", command)
	}
	var settings []string
	if filters {
		var err error
		if settings, err = filtersOff(ctx, dir); err != nil {
			return "", err
		}
	}
	return run(ctx, dir, settings, command, append(flags, args...))
}

// Names splits the output of a command that was given -z.
func Names(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// A missing object would be fetched by a transport that the repository names.
const noLazyFetch, noProtocol = "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"

// programsOff returns the settings that take the place of a repository's programs.
func programsOff() []string {
	return []string{"core.fsmonitor=", "core.hooksPath=" + os.DevNull, "diff.submodule=short", "status.submoduleSummary=false",
		"log.showSignature=false", "gpg.program=" + os.DevNull, "gpg.ssh.program=" + os.DevNull, "gpg.x509.program=" + os.DevNull}
}

func run(ctx context.Context, dir string, settings []string, command string, args []string) (string, error) {
	words := []string{"--no-pager", "--no-optional-locks"}
	for _, setting := range append(settings, programsOff()...) {
		words = append(words, "-c", setting)
	}
	cmd := Command(ctx, dir, "git", append(append(words, command), args...)...)
	cmd.Env = append(cmd.Env, noLazyFetch, noProtocol, "LC_ALL=C")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		message, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		err = cmp.Or(ctx.Err(), error(&Error{command, exit.ExitCode(), message}))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// filtersOff returns the settings that empty every configured filter.
func filtersOff(ctx context.Context, dir string) ([]string, error) {
	out, err := run(ctx, dir, nil, "config", []string{"-z", "--name-only", "--get-regexp", `^filter\.`})
	if failed, ok := errors.AsType[*Error](err); ok && failed.Code == 1 {
		return nil, nil // there are none
	}
	var settings []string
	for _, key := range Names(out) {
		if strings.Contains(key, "=") {
			return nil, fmt.Errorf("git's setting %q cannot be turned off, because its name contains \"=\"; rename that filter", key)
		}
		settings = append(settings, key+"=") // which is also false, for "required"
	}
	return settings, err
}
