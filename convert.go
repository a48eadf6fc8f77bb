package ceconv

import (
	"context"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/usage"
	"github.com/ceconv/ceconv/internal/deploy/planner"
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
		return nil, nil, usage.Errorf("%q stands for several hosts; convert for one at a time", host)
	}
	made, diagnostics, err := c.planner.Convert(ctx, src.current(), chosen[0], c.planner.For(chosen[0], planner.Choices(choices)))
	var converted []Converted
	for _, m := range made {
		converted = append(converted, Converted{newPlugin(m.Plugin), m.Bundle})
	}
	return converted, diagnostics, err
}
