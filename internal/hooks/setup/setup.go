// Package setup does in another host what the instructions and settings of a
// .claude folder do in Claude Code. Its handlers are built into the hook runtime,
// and see events that are already in Claude Code's terms.
package setup

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/private"
)

// A Setup is a converted set-up on this machine.
type Setup struct {
	hookdata.Setup
	Dir string // its folder in the host's root

	// Project is the folder that it belongs to, or "" if it is the user's own.
	Project string
}

// Load reads the set-up in a plugin's folder. project is as for [Setup].
func Load(dir, project string) (*Setup, error) {
	s, file := &Setup{Dir: dir, Project: project}, filepath.Join(dir, hookdata.SetupFile)
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &s.Setup)
	}
	switch {
	case s.Version > hookdata.Version:
		return nil, fmt.Errorf("%s is in format %d, and this ceconv reads up to %d; install a newer ceconv", file, s.Version, hookdata.Version)
	case err != nil:
		return nil, fmt.Errorf("%s cannot be read (%w); convert the set-up again", file, err)
	case s.Within != "" && project == "":
		s.Project = s.Within
	}
	return s, nil
}

// Variables returns the set-up's variables, without a secret that this user lacks.
func (s *Setup) Variables() map[string]string {
	vars := map[string]string{}
	maps.Copy(vars, s.Env)
	if len(s.Secrets) > 0 {
		store, _ := private.Load(env.Process(), filepath.Dir(filepath.Dir(s.Dir)), filepath.Base(s.Dir)) // status says what is wrong
		for _, name := range s.Secrets {
			if value, ok := store.Get(hookdata.StoredAs(name)); ok {
				vars[name] = value
			}
		}
	}
	return vars
}

// A Session is where a handler runs.
type Session struct {
	Dialect *hookdata.Dialect
	Started string // the folder in which it started

	// First reports whether this is the first time that it is called with a key, for
	// the agent at work and since its conversation was last cleared or compacted.
	First func(key string) bool
}

// Folder returns where a personal set-up for the project within applies, in a session that
// started in a folder: in that project, or in its place in a linked worktree. Else it returns "".
func Folder(within, started string) string {
	if top := worktree.Top(started); worktree.IsListed(top) {
		main := filename.Real(worktree.Main(top))
		if rel, err := filepath.Rel(main, within); err == nil && filepath.IsLocal(rel) && ondisk.Within(filepath.Join(top, rel), started) {
			return filepath.Join(top, rel)
		}
	}
	if ondisk.Within(within, started) {
		return within
	}
	return ""
}
