// Package ceconv makes Claude Code plugins work in other hosts, such as OpenCode
// and Codex. The ceconv command is built on it.
//
// Make a [Converter] with [New], and [Converter.Open] a source. You can then
// [Converter.Validate] it, [Converter.Convert] it in memory, or
// [Converter.PlanInstall] it and [Plan.Apply] the plan. [Converter.PlanUpdate],
// [Converter.PlanUninstall], [Converter.Status] and [Converter.Doctor] work on what
// is installed.
//
// The package prints nothing, and takes its variables, its folders and the hook
// runtime from its [Config], never from the process. An error is a
// [model.Diagnostic], or several that are joined; [Diagnostics] lists them.
package ceconv

import (
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/usage"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/planner"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/hosts"
	"github.com/ceconv/ceconv/model"
)

// A Config is the surroundings of a [Converter].
type Config struct {
	// Env holds the variables, in the form of [os.Environ]. They say where the
	// hosts keep their config, and are passed to git.
	Env []string

	// Home is the user's home folder, and Dir the folder from which relative
	// paths start. Both are absolute.
	Home, Dir string

	// Runtime is the path of a ceconv program. Converted hooks run through a copy
	// of it, which a plan makes. If it is empty, no copy is made, and a plan with
	// hooks warns unless the user has one already.
	Runtime string

	// RuntimeVersion is that program's version. A newer copy is never replaced.
	RuntimeVersion string

	// Hosts are hosts of your own, beside those that ceconv comes with.
	Hosts []emit.Host

	// Interactive lets git ask for a password on the terminal.
	Interactive bool

	// Fetching, if not nil, is told of each repository before it is fetched.
	Fetching func(repository string)

	// Progress, if not nil, gets git's lines of progress during an Interactive fetch.
	Progress func(line string)

	// Locked, if not nil, is called before waiting for another run to finish
	// with a place.
	Locked func(Place)
}

// A Converter opens sources and makes plans. It is not safe for concurrent use.
type Converter struct {
	config Config
	env    env.Env
	hosts  []emit.Host
	opener *source.Opener

	planner *planner.Planner
}

// New returns a converter. Close it after the last use of a source or a plan.
func New(config Config) *Converter {
	e := env.Env{Vars: config.Env, Home: config.Home, Dir: config.Dir}
	c := &Converter{
		config: config, env: e, hosts: slices.Concat(hosts.All(), config.Hosts),
		opener: &source.Opener{Env: e, Interactive: config.Interactive, Fetching: config.Fetching, Progress: config.Progress},
	}
	for _, h := range c.hosts {
		c.opener.Skip = append(c.opener.Skip, h.Layout.Project)
	}
	c.planner = &planner.Planner{Env: e, Hosts: c.hosts, Opener: c.opener, Runtime: install.Program{Path: config.Runtime, Version: config.RuntimeVersion}}
	if config.Locked != nil {
		c.planner.Locked = func(p install.Place) { config.Locked(Place(p)) }
	}
	return c
}

// Close deletes the repositories that were fetched.
func (c *Converter) Close() { c.opener.Close() }

// Hosts returns every host that the converter knows. The first is the default.
func (c *Converter) Hosts() []emit.Host { return slices.Clone(c.hosts) }

// Diagnostics returns one diagnostic for each error that err joins.
func Diagnostics(err error) []model.Diagnostic { return secrets.DiagnosticsOf(err) }

// A UsageError says that a call was asked for something that makes no sense,
// such as a host that does not exist. The command exits with status 2 for it.
type UsageError = usage.Error

func isError(d model.Diagnostic) bool { return d.Severity == model.Error }
