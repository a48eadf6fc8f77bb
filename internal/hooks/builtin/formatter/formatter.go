// Package formatter is the hook that formats a file after the model edits it.
package formatter

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
)

const timeout = 20 * time.Second

// Hook returns the hook.
func Hook() hook.Builtin {
	return hook.Builtin{
		Name: "format", Events: []string{hook.PostToolUse}, Matcher: "Write|Edit|MultiEdit",
		Doc: "Runs the project's own formatter on the edited file. Off until your ceconv.toml names the project.",
		Run: run,
	}
}

func run(c hook.Call) hook.Result {
	if !slices.Contains([]string{"Write", "Edit", "MultiEdit"}, c.ToolName) || c.Removes {
		return hook.Result{}
	}
	settings, _ := config.Load("")
	args, _ := c.Args()
	file := args.FilePath
	if !filepath.IsAbs(file) {
		file = filepath.Join(c.Cwd, file)
	}
	var result hook.Result
	for _, dir := range settings.Format.Projects {
		if rest, tilde := strings.CutPrefix(dir, "~/"); tilde {
			home, _ := os.UserHomeDir()
			dir = filepath.Join(home, rest)
		}
		if !filepath.IsAbs(dir) {
			result.Message = fmt.Sprintf("format ignores the project %q, which would be another folder in each session. "+
				"In %s, give its absolute path or start it with ~/.", dir, config.UserFile())
		} else if p, name, ok := within(dir, file); ok {
			return format(p, name)
		}
	}
	return result
}

// within returns the project and the file's name in it, if the file is under
// dir. A repository cloned below dir is another project, with its own code.
func within(dir, file string) (p project.Project, name string, ok bool) {
	if _, ok := (project.Project{Root: dir}).Rel(file); !ok {
		return p, "", false
	}
	dir, _ = filepath.EvalSymlinks(dir)
	file, _ = filepath.EvalSymlinks(file)
	if p = project.Find(filepath.Dir(file)); !p.Git {
		p.Root = dir
	} else if p != project.Find(dir) {
		return p, "", false
	}
	name, ok = p.Rel(file)
	return p, name, ok
}

func format(p project.Project, name string) hook.Result {
	job, ok := choose(p, name)
	if !ok {
		return hook.Result{}
	}
	before, err := p.Read(name)
	if err != nil {
		return hook.Result{}
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, job.program, append(job.args, p.Path(name))...)
	cmd.Dir, cmd.WaitDelay = job.dir, time.Second
	output, err := cmd.CombinedOutput()

	var result hook.Result
	if after, _ := p.Read(name); !bytes.Equal(before, after) {
		result.Context = fmt.Sprintf("%s reformatted %s. Read it again before you edit it.", job.tool, name)
	} else if err != nil {
		first, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
		result.Message = fmt.Sprintf("format: %s left %s as it was (%v): %.200q", job.tool, name, cmp.Or(ctx.Err(), err), first)
	}
	return result
}
