package ceconv

import (
	"context"
	"path"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/deploy/commit"
	"github.com/ceconv/ceconv/internal/deploy/copies"
	"github.com/ceconv/ceconv/internal/deploy/install"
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
// A bundle names each secret as a variable, which the host's environment must
// then have: only an install stores secrets.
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
	place := Place{Host: chosen[0], Project: c.env.Dir}
	for i, j := range jobs {
		jobs[i] = j.as(copies.WithoutLitter(j.plugin.Plugin)).withoutSecrets(c.env, place.Host, nil).withEnv(nil)
	}
	converted, err := c.emitAll(ctx, place, jobs, new(emit.Names), func(*emit.Bundle) {})
	return converted, p.Diagnostics, err
}

// emitAll gives out names one plugin at a time, then converts them all at once.
// trim may drop from a bundle what the place has no room for.
func (c *Converter) emitAll(ctx context.Context, place Place, jobs []job, names *emit.Names, trim func(*emit.Bundle)) ([]Converted, error) {
	targets, options := make([]emit.Target, len(jobs)), make([]emit.Options, len(jobs))
	for i, j := range jobs {
		var err error
		if targets[i], err = place.Host.New(j.choices.settingsFor(place.Host)); err != nil {
			return nil, err
		}
		c := j.choices
		options[i] = emit.Options{Names: names, Prefix: c.Prefix, Only: c.Only, Models: c.Models, Settings: c.Settings, Private: j.secrets.Variables()}
		if place.Project == "" {
			options[i].UserRoot = place.Root
		}
		names.Add(targets[i].Items(j.plugin.Plugin, options[i])...)
	}
	above, root := map[string]string{}, place.Host.Layout.Project
	if place.Project != "" && place.Root != "" {
		above, root = gitignore.Above(place.Project)
		root = path.Join(root, place.Host.Layout.Project)
	}
	converted := make([]Converted, len(jobs))
	parallel.Each(len(jobs), func(i int) {
		if ctx.Err() != nil {
			return
		}
		j, at := jobs[i], install.Place(place)
		b := targets[i].Emit(j.plugin.Plugin, options[i])
		trim(b)
		commit.Prepare(at, j.plugin.Name, b, copies.Guard(ctx, c.env, at, j.plugin.current(), j.secrets.Files, b), above, root)
		j.secrets.Settle(at, j.plugin.current(), b)
		b.Diagnostics = j.plugin.loaded.Tree.Located(b.Diagnostics)
		converted[i] = Converted{j.plugin, b}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return converted, nil
}
