package ceconv

import (
	"context"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/model"
)

// Converted is one plugin's output for one host.
type Converted struct {
	*Plugin
	Bundle *emit.Bundle
}

// Convert converts a source's plugins for the named host, as for an empty
// project, and writes nothing. To merge a bundle's entries into the host's
// config files, use [Converter.PlanInstall].
//
// The diagnostics are about the choices. Those about a plugin are in its bundle.
func (c *Converter) Convert(ctx context.Context, src *Source, host string, choices Choices) ([]Converted, []model.Diagnostic, error) {
	chosen, err := c.hostsNamed([]string{host})
	if err != nil {
		return nil, nil, err
	} else if len(chosen) > 1 {
		return nil, nil, usagef("%q stands for several hosts; convert for one at a time", host)
	}
	p := &Plan{c: c}
	jobs, err := p.choose(src.Plugins, choices)
	if err != nil {
		return nil, nil, err
	}
	converted, _, err := emitAll(ctx, Place{Host: chosen[0], Project: c.env.Dir}, jobs, new(emit.Names))
	return converted, p.Diagnostics, err
}

// emitAll gives out names one plugin at a time, then converts them all at once.
// It also returns the user's secrets that the bundles hold.
func emitAll(ctx context.Context, place Place, jobs []job, names *emit.Names) ([]Converted, secrets, error) {
	targets, options := make([]emit.Target, len(jobs)), make([]emit.Options, len(jobs))
	for i, j := range jobs {
		var err error
		if targets[i], err = place.Host.New(j.choices.settingsFor(place.Host)); err != nil {
			return nil, nil, err
		}
		c := j.choices
		options[i] = emit.Options{Names: names, Prefix: c.Prefix, Only: c.Only, Models: c.Models, Settings: c.Settings}
		if place.Project == "" {
			options[i].UserRoot = place.Root
		}
		names.Add(targets[i].Items(j.plugin.Plugin, options[i])...)
	}
	converted := make([]Converted, len(jobs))
	parallel.Each(len(jobs), func(i int) {
		if ctx.Err() == nil {
			converted[i] = Converted{jobs[i].plugin, targets[i].Emit(jobs[i].plugin.Plugin, options[i])}
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	var found secrets
	for i, j := range jobs {
		b := converted[i].Bundle
		found.guard(j, b)
		b.Diagnostics = j.plugin.loaded.Tree.Located(b.Diagnostics)
	}
	return converted, found, nil
}
