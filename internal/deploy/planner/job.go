package planner

import (
	"maps"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/personal"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/deploy/setupenv"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// A job is one plugin to convert.
type job struct {
	plugin  *source.Plugin
	choices Choices

	// Once it has a place, these are its secrets and the plugin with them still in it.
	secrets *secrets.Set
	written *model.Plugin

	env     setupenv.Env
	anchors bool // it is a set-up that needs a record, for what comes with it

	serversOff []string // of a personal part: see [emit.Options.ServersOff]
}

// with returns the job with a copy of its plugin and its set-up, changed.
func (j job) with(change func(*model.Plugin)) job {
	inner := *j.plugin.Plugin
	if inner.Setup != nil {
		inner.Setup = new(*inner.Setup)
	}
	change(&inner)
	return j.as(&inner)
}

// as returns the job with another model of its plugin.
func (j job) as(m *model.Plugin) job {
	j.plugin = new(*j.plugin)
	j.plugin.Plugin = m
	return j
}

// withoutSecrets returns the job with a variable in place of each secret.
// installed is the plugin's record, or nil.
func (j job) withoutSecrets(e env.Env, host *emit.Host, installed *install.Record) job {
	var lifted *model.Plugin
	j.choices.Settings, j.written = maps.Clone(j.choices.Settings), j.plugin.Plugin
	j.secrets, lifted = secrets.Take(j.plugin, j.choices.Settings, e, host, installed)
	return j.as(lifted)
}

// withEnv returns the job with its set-up's variables in its servers, and those that
// are secrets in the private store. installed is the plugin's record, or nil.
func (j job) withEnv(installed *install.Record) job {
	if from := j.plugin.Origin; from.Scope == "" && from.EnabledBy == "" && j.plugin.Setup == nil {
		return j
	}
	return j.with(func(p *model.Plugin) { j.env.Fill(p, j.secrets, installed) })
}

// throughRuntime has the runtime start the servers of a personal part.
func (j job) throughRuntime(e env.Env, place install.Place) job {
	if j.plugin.Setup == nil || j.plugin.Setup.Within == "" {
		return j
	}
	return j.with(func(p *model.Plugin) { personal.ThroughRuntime(p, e, place.Root, j.secrets.Variables()) })
}
