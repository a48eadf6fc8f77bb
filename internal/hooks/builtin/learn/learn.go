// Package learn is the hook that copies recorded lessons to the file which a
// host reads at the start of every session.
package learn

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow"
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
			if err := learn(project.Find(c.ProjectDir()), c.Host()); err != nil {
				return hook.Result{Message: "learn saved no lessons: " + workflow.Explain(err)}
			}
			return hook.Result{}
		},
	}
}

func learn(p project.Project, host string) error {
	lessons, err := workflow.Lessons(p)
	if err != nil || len(lessons) == 0 {
		return err
	}
	name, err := memoryFile(p, host)
	if err != nil {
		return err
	}
	return p.Locked(func() error {
		old, err := p.Read(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot read %s: %w", name, err)
		}
		text := string(old)
		if err != nil && host == "opencode" && p.Has(claudeFile) {
			// OpenCode reads CLAUDE.md only while there is no AGENTS.md.
			text = "Read " + claudeFile + " first: it has this project's instructions.\n"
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
func memoryFile(p project.Project, host string) (string, error) {
	name := agentsFile
	if host == "claude" {
		name = claudeFile
	}
	if !p.Has(name) {
		return name, nil
	}
	target, inside := p.Rel(p.Path(name))
	if base := path.Base(target); !inside || base != claudeFile && base != agentsFile {
		return "", fmt.Errorf("%s is a link to a file that the hook must not touch; make it a file of its own", name)
	}
	return target, nil
}
