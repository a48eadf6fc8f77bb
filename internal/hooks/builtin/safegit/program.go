package safegit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/claude/hook"
)

// Command is exec.CommandContext for the user's own copy of a program, run in
// dir. The project's folders are taken off PATH, for the program's children too.
func Command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	// A hook starts in the project, and may look at another folder from there.
	roots := []string{outermost(dir), outermost("."), outermost(os.Getenv(hook.EnvProjectDir))}
	supplied := func(path string) bool {
		resolved := filename.Real(path)
		return !filepath.IsAbs(path) || slices.ContainsFunc(roots, func(root string) bool { return ondisk.Within(root, resolved) })
	}
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), supplied)
	for _, folder := range folders {
		if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil && !supplied(program) {
			cmd := exec.CommandContext(ctx, program, args...)
			cmd.Dir = dir
			cmd.Env = append(cmd.Environ(), "PATH="+strings.Join(folders, string(filepath.ListSeparator)))
			return cmd
		}
	}
	return &exec.Cmd{Path: name, Err: fmt.Errorf("%w: there is no %s outside the project", exec.ErrNotFound, name)}
}

// outermost returns the top of the outermost repository around dir, or else dir.
// The home folder and those above it are the user's, even if they are under git;
// for them it returns "".
func outermost(dir string) (root string) {
	home, _ := os.UserHomeDir()
	if home != "" {
		home = filename.Real(home) + string(filepath.Separator)
	}
	for dir = filename.Real(dir); dir != filepath.Dir(dir) && !strings.HasPrefix(home, dir+string(filepath.Separator)); dir = filepath.Dir(dir) {
		if worktree.IsTop(dir) || root == "" {
			root = dir
		}
	}
	return root
}
