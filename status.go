package ceconv

import (
	"context"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/model"
)

// Installed is one plugin in one place, compared with its install record.
type Installed struct {
	Place

	Name, Version       string
	Source, Ref, Commit string // where it came from

	Items   []emit.Item
	Effects []emit.Effect

	// Edited and Missing list files by their path from the root, and config entries
	// as "config.toml#/mcp_servers/docs".
	Edited, Missing []string

	// Interrupted is set if a run that was changing it did not finish.
	Interrupted bool

	// HooksProblem says why its hooks cannot run, if a reason is known.
	HooksProblem string

	// Diagnostics tell of secrets that the user must set, and of parts that are
	// kept at an earlier version because their source fails to parse.
	Diagnostics []model.Diagnostic
}

// Status returns the named plugins in the places, or all if no name is given. A
// name that no place has is an error.
func (c *Converter) Status(ctx context.Context, places []Place, names ...string) ([]Installed, error) {
	p := &Plan{c: c, options: PlanOptions{ReadOnly: true}}
	defer p.Close()
	var all []Installed
	err := p.eachPlace(ctx, places, names, nil, func(place Place, dest *install.Destination, records []*install.Record) error {
		statuses, err := dest.Status()
		for _, s := range statuses {
			if r := s.Record; slices.Contains(records, r) {
				rec, _ := place.recipe(r) // a damaged record has no ref
				effects := slices.Clone(r.Effects)
				for i, e := range effects {
					effects[i].Detail = secret.MaskValue("", e.Detail) // the first release recorded secrets
				}
				all = append(all, Installed{
					Place: place, Name: r.Plugin, Version: r.Version, Source: r.Source, Ref: rec.From.Ref, Commit: r.Commit,
					Items: r.Items, Effects: effects, Diagnostics: s.Diagnostics,
					Edited: s.Edited, Missing: s.Missing, Interrupted: s.Interrupted, HooksProblem: s.HooksProblem,
				})
			}
		}
		return err
	})
	return all, err
}
