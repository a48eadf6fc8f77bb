package emit

import (
	"context"
	"os/exec"
	"slices"
	"time"

	"github.com/ceconv/ceconv/internal/base/procgroup"
	"github.com/ceconv/ceconv/model"
)

// Health is how "ceconv doctor" learns whether a host will use what is installed.
// Files, the runtime, programs, variables and the hook log are checked for every
// host, so the zero value is enough for those.
type Health struct {
	// Program is the client's name on PATH.
	Program string

	// Tested is the release that ceconv is tested with, as PACKAGE@VERSION.
	Tested string

	// PluginRoot, if it is not nil, returns where a plugin's own files are, from the
	// host's root, for a host that does not keep them in ceconv's folder.
	PluginRoot func(plugin string) string

	// Look, if it is not nil, reads the host's own settings and starts no program. It
	// also reports whether the user has told the host to trust the project.
	Look func(Visit) (trusted bool, problems []Problem)

	// Hidden, if it is not nil, returns the plugins whose glue a file of the user's keeps
	// the host from loading. A conversion asks this before it writes anything.
	Hidden func(Site) []Problem

	// Ask, if it is not nil, starts the client and asks what it has loaded. It sends
	// nothing to a model, and leaves no file in a project. An error means that the
	// client gave no answer; one that refuses to start is a [Problem].
	Ask func(context.Context, Visit) (Loaded, error)
}

// A Visit is what is installed for one host, as a session in one folder finds it.
type Visit struct {
	Env       []string // in the form of [os.Environ]
	Home, Dir string   // Dir is where the session starts

	Program  string // the client's path, or "" if it is not installed
	UserRoot string // the host's root in the user's own config, which need not exist

	Sites []Site
}

// A Site is one of the host's roots, with the plugins in it.
type Site struct {
	Root    string // absolute
	Project string // the folder that holds Root, or "" for the user's own config
	Plugins []Resident
}

// A Resident is an installed plugin, as its record has it.
type Resident struct {
	Name  string
	Items []Item
	Files []string // from the root, with slashes
	Hooks bool     // it has hooks, of its own or of ceconv's
}

// A Problem is a finding about some of a site's plugins. Only one with the
// severity [model.Error] means that they will not work.
type Problem struct {
	model.Diagnostic

	Root    string
	Plugins []string

	// Hooks is set if it keeps their hooks from running. Parts is set if it explains
	// why the client lacks other parts of them, which are then not listed.
	Hooks, Parts bool
}

// Problem returns a problem of those of the site's plugins for which affects is
// true, or none if there is no such plugin. A nil affects stands for all.
func (s Site) Problem(p Problem, affects func(Resident) bool) []Problem {
	p.Root = s.Root
	for _, r := range s.Plugins {
		if affects == nil || affects(r) {
			p.Plugins = append(p.Plugins, r.Name)
		}
	}
	if len(p.Plugins) == 0 {
		return nil
	}
	return []Problem{p}
}

// Loaded is a client's own account of what it has.
type Loaded struct {
	Version string

	// Names lists what it loaded, and what the user has switched off in it. A kind
	// that is not a key is one that the client does not tell of.
	Names map[model.Kind][]string

	// Complaints are its messages about files that it refused. One that holds a
	// file's path is given as the reason why that file's item is missing.
	Complaints []string

	// Problems take the place of those that [Health.Look] found.
	Problems []Problem
}

// Command returns the client, ready to start in the visit's folder. It and all
// that it starts are killed when ctx ends.
func (v Visit) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, v.Program, args...)
	cmd.Dir, cmd.Env = v.Dir, append(slices.Clip(v.Env), "PWD="+v.Dir, "NO_COLOR=1")
	cmd.SysProcAttr, cmd.WaitDelay = procgroup.Own(), time.Second
	cmd.Cancel = func() error { return procgroup.Kill(cmd.Process) }
	return cmd
}
