// Package learn is the hook that copies recorded lessons to the file which a
// host reads at the start of every session.
package learn

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/installed"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
)

const (
	claudeFile = "CLAUDE.md"
	agentsFile = "AGENTS.md"
)

// Hook returns the hook.
func Hook() hook.Builtin {
	return hook.Builtin{
		Name: "learn", Events: []string{hook.SessionEnd},
		Doc: "Adds recorded lessons to one block of CLAUDE.md or AGENTS.md. Off until your ceconv.toml turns it on.",
		Run: func(c hook.Call) hook.Result {
			if settings, _ := config.Load(""); !settings.Learn.Enabled {
				return hook.Result{}
			}
			if err := learn(project.Find(c.ProjectDir()), instructions(c)); err != nil {
				return hook.Result{Message: "learn saved no lessons: " + workflow.Explain(err)}
			}
			return hook.Result{}
		},
	}
}

// instructions returns the files of which the host reads the first that exists.
func instructions(c hook.Call) []string {
	if files := strings.Fields(c.Getenv(hook.EnvInstructions)); len(files) > 0 {
		return files
	}
	if installed.Converted(c) {
		return []string{agentsFile}
	}
	return []string{claudeFile}
}

func learn(p project.Project, files []string) error {
	lessons, err := workflow.Lessons(p)
	if err != nil || len(lessons) == 0 {
		return err
	}
	name, err := memoryFile(p, files[0])
	if err != nil {
		return err
	}
	return p.Locked(func() error {
		old, err := p.Read(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot read %s: %w", name, err)
		}
		text := string(old)
		if i := slices.IndexFunc(files, p.Has); i > 0 {
			// The host stops reading that file once the new one exists.
			text = "Read " + files[i] + " first: it has this project's instructions.\n"
		}
		text, err = withLessons(text, lessons)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if text == string(old) {
			return nil
		}
		return p.Replace(name, []byte(text))
	})
}

// memoryFile follows a link only to the other hosts' file, which is how
// projects keep one text for all of them.
func memoryFile(p project.Project, name string) (string, error) {
	if !p.Has(name) {
		return name, nil
	}
	target, inside := p.Rel(p.Path(name))
	if base := path.Base(target); !inside || base != name && base != claudeFile && base != agentsFile {
		return "", fmt.Errorf("%s is a link to a file that the hook must not touch; make it a file of its own", name)
	}
	return target, nil
}
