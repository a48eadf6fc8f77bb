package safegit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// programKeys are the settings by which git starts a program while it only reads,
// and that no value turns off without changing what git prints.
const programKeys = `^(filter\.|diff\.external$|diff\..*\.(command|textconv)$|merge\..*\.driver$|lfs\.(extension|customtransfer)\.|hook\.|man\.|browser\.)`

// Environment returns the variables with which a script's git, started in dir, runs
// no program that the repository names. It reports false if there are none that
// would do. Unlike with [Run], the user's own filters stay on.
func Environment(ctx context.Context, dir string) ([]string, bool) {
	if namesProgram(ctx, dir, 0) {
		return nil, false
	}
	settings := programsOff()
	env := []string{"GIT_OPTIONAL_LOCKS=0", noLazyFetch, noProtocol, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))}
	for i, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, value))
	}
	return env, true
}

// namesProgram reports whether the repository around dir, or one of its
// submodules, may have one of the programKeys.
func namesProgram(ctx context.Context, dir string, depth int) bool {
	const deepest = 8
	// A git that knows --show-scope but not GIT_CONFIG_COUNT would run core.fsmonitor;
	// --config-env came with that variable.
	out, err := run(ctx, dir, nil, "--config-env=ceconv.probe=PATH", []string{"config", "--show-scope", "--name-only", "--get-regexp", programKeys})
	if failed, ok := errors.AsType[*Error](err); err != nil && (!ok || failed.Code != 1) || depth > deepest {
		return !errors.Is(err, exec.ErrNotFound)
	}
	for line := range strings.Lines(out) {
		if !strings.HasPrefix(line, "global\t") && !strings.HasPrefix(line, "system\t") {
			return true
		}
	}
	out, err = run(ctx, dir, nil, "ls-files", []string{"-z", "--stage", "--", ":/"})
	if failed, ok := errors.AsType[*Error](err); err != nil && (!ok || !strings.Contains(failed.Message, "not a git repository")) {
		return true
	}
	for _, entry := range Names(out) {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			sub := filepath.Join(dir, name)
			if _, err := os.Lstat(filepath.Join(sub, ".git")); err == nil && namesProgram(ctx, sub, depth+1) {
				return true
			}
		}
	}
	return false
}
