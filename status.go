package ceconv

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/deploy/doctor"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/planner"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// Installed is one plugin in one place, compared with its install record.
type Installed struct {
	Place

	Name, Version       string
	Source, Ref, Commit string // where it came from

	Items   []emit.Item
	Effects []emit.Effect

	// Instructions and Rules count a set-up's files of instructions, and its deny and ask rules.
	Instructions, Rules int

	// Edited and Missing list files by their path from the root, and config entries
	// as "config.toml#/mcp_servers/docs".
	Edited, Missing []string

	// Interrupted is set if a run that was changing it did not finish.
	Interrupted bool

	// HooksProblem says why its hooks cannot run, if a reason is known. That none is
	// known does not mean that they run.
	HooksProblem string

	// LastHook is when one of its hooks last ran, if the hook log goes back so far.
	LastHook time.Time

	// Diagnostics tell of secrets that the user must set, and of parts that are
	// kept at an earlier version because their source fails to parse.
	Diagnostics []model.Diagnostic
}

// Status returns the named plugins in the places, or all if no name is given. A
// name that no place has is an error. It starts no client: [Converter.Doctor] does.
func (c *Converter) Status(ctx context.Context, places []Place, names ...string) ([]Installed, error) {
	e, err := c.examine(ctx, places, names)
	if err != nil {
		return nil, err
	}
	var all []Installed
	for _, p := range e.Patients {
		place, r := Place(p.Place), p.Record
		setup := place.setupOf(r.Plugin)
		all = append(all, Installed{
			Place: place, Name: r.Plugin, Version: r.Version, Source: r.Source, Ref: planner.RefOf(p.Place, r), Commit: r.Commit,
			Items: r.Items, Effects: p.Effects, Edited: p.Edited, Missing: p.Missing, Interrupted: p.Interrupted,
			Instructions: len(setup.Instructions), Rules: len(setup.Deny) + len(setup.Ask),
			HooksProblem: e.WhyNoHooks(p), LastHook: p.LastHook, Diagnostics: p.Diagnostics,
		})
	}
	return all, nil
}

// setupOf returns what an installed plugin has of a set-up, which for most is nothing.
func (p Place) setupOf(plugin string) (setup hookdata.Setup) {
	if data, err := os.ReadFile(filepath.Join(p.Root, layout.Plugin(plugin), hookdata.SetupFile)); err == nil {
		_ = json.Unmarshal(data, &setup) // a damaged file is listed as edited
	}
	return setup
}

// examine learns all that it can of the plugins without a client.
func (c *Converter) examine(ctx context.Context, places []Place, names []string) (*doctor.Exam, error) {
	e := doctor.New(c.env, c.hosts, c.config.Runtime)
	err := c.planner.Visit(ctx, internal(places), names, func(place install.Place, dest *install.Destination, records []*install.Record) error {
		return e.Add(ctx, place, dest, records)
	})
	e.Look()
	return e, err
}

// Here returns the places that count for a session in the current folder: those
// in the project around it that hold plugins, and then the user's own config.
// The hosts are named as in [Where].
func (c *Converter) Here(hosts ...string) ([]Place, error) {
	user, err := c.Places(Where{Hosts: hosts})
	var places []Place
	for dir := range worktree.Upward(c.env.Dir) {
		for _, own := range user {
			place := c.inProject(own.Host, dir)
			if _, err := os.Stat(filepath.Join(place.Root, layout.Own)); err == nil && place.Project != "" {
				places = append(places, place)
			}
		}
		if filename.Same(dir, c.env.Home) {
			break
		}
	}
	for _, own := range user {
		places = append(places, own)
		if root := c.env.Get(own.Host.Layout.Variable); root != "" && !slices.ContainsFunc(places, func(p Place) bool { return filename.Same(p.Root, c.env.Abs(root)) }) {
			places = append(places, Place{Host: own.Host, Root: c.env.Abs(root)})
		}
	}
	return places, err
}
