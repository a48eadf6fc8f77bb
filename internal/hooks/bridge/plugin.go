package bridge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/ceconv/ceconv/internal/hooks/setup"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// A Plugin is a converted plugin on this machine.
type Plugin struct {
	hookdata.Data
	Dir string // its folder in the host's root
}

// Load reads the plugin in dir, and learns its names. On an error the plugin has at least a name.
func (r *Runner) Load(dir string) (*Plugin, error) {
	p := &Plugin{Dir: absolute(r.Started, dir), Data: hookdata.Data{Plugin: filepath.Base(dir)}}
	path := filepath.Join(p.Dir, hookdata.DataFile)
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &p.Data)
	}
	switch {
	case p.Version > hookdata.Version:
		return p, tooNew(path, strconv.Itoa(p.Version))
	case err != nil:
		return p, fmt.Errorf("%s cannot be read (%w); convert the plugin again", path, err)
	}
	r.Names.plugins = append(r.Names.plugins, p)
	return p, nil
}

func tooNew(what, version string) error {
	return fmt.Errorf("%s is in format %s, and this ceconv reads up to %d; install a newer ceconv", what, version, hookdata.Version)
}

// root returns the host's root that holds the plugin.
func (p *Plugin) root() string { return filepath.Dir(filepath.Dir(p.Dir)) }

// files returns what ${CLAUDE_PLUGIN_ROOT} stands for.
func (p *Plugin) files() string {
	if p.Version == 1 {
		return filepath.Join(p.Dir, "files")
	} else if dir := p.workingCopy(); dir != "" {
		return dir
	}
	return filepath.Join(p.root(), layout.Files(p.Plugin))
}

// project returns a plugin's CLAUDE_PROJECT_DIR, which in Claude Code is the
// folder where the session started. The hooks of a project's .claude folder are
// written for sessions that start at its top, so they get that folder, or the
// top of the linked worktree that the session is in.
func (r *Runner) project(p *Plugin) string {
	if p.Within != "" {
		return cmp.Or(setup.Folder(p.Within, r.Started), p.Within)
	} else if !p.Project || !p.Loose && p.Version > 1 {
		return r.Started
	}
	top := filepath.Dir(p.root())
	for dir := r.Started; dir != top && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if worktree.Main(dir) != "" {
			return dir
		}
	}
	return top
}
