// Package usergit starts the user's git for a command that they gave. Hooks, which
// run unasked in any repository, have stricter rules of their own.
package usergit

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/env"
)

// Command returns a call of git in dir, with no hooks and the files' bytes unchanged.
func Command(ctx context.Context, e env.Env, dir string, args ...string) *exec.Cmd {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.autocrlf=false", "-c", "core.fsmonitor=false", "-c", "maintenance.auto=false"}
	program := e.Program("git")
	cmd := exec.CommandContext(ctx, program, append(settings, args...)...)
	if program == "" {
		cmd.Err = &exec.Error{Name: "git", Err: exec.ErrNotFound}
	}
	cmd.Dir, cmd.Env = dir, append(slices.DeleteFunc(slices.Clone(e.Vars), namesRepository), "GIT_OPTIONAL_LOCKS=0")
	return cmd
}

// Output returns what git prints in dir, which is nothing if it fails or is missing.
func Output(ctx context.Context, e env.Env, dir string, args ...string) string {
	out, _ := Command(ctx, e, dir, args...).Output()
	return string(out)
}

// namesRepository reports whether a variable would turn git to the user's own
// repository, as those do that git sets for its hooks.
func namesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_NAMESPACE":
		return true
	}
	return false
}
