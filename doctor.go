package ceconv

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// DoctorLimit is how long a client usually has to answer.
const DoctorLimit = 45 * time.Second

// DoctorOptions say how clients are asked.
type DoctorOptions struct {
	// Limit is how long a client may take to answer. Zero means [DoctorLimit].
	Limit time.Duration

	// Asking, if not nil, is told of each host before its client starts.
	Asking func(*emit.Host)
}

// A Checkup says whether what is installed will work.
type Checkup struct {
	Plugins []CheckedPlugin

	// Clients holds the version of each client that answered, by the host's name.
	Clients map[string]string

	Symptoms []Symptom
}

// A CheckedPlugin is one plugin in one place.
type CheckedPlugin struct {
	Place
	Name, Version string

	Problems int  // how many of the errors concern it
	Asked    bool // the client said what it loads from this place
}

// A Symptom is a problem, or with a severity below [model.Error] a remark.
type Symptom struct {
	model.Diagnostic

	// Hosts and Plugins name those that it concerns.
	Hosts   []*emit.Host
	Plugins []string
}

// Healthy reports whether nothing was found that keeps a plugin from working.
func (c *Checkup) Healthy() bool {
	return !slices.ContainsFunc(c.Symptoms, func(f Symptom) bool { return isError(f.Diagnostic) })
}

// Doctor checks the plugins in the places, which usually come from [Converter.Here],
// and changes nothing. It starts each host's client to ask what that loads. A client
// runs a project's code, so it starts in a project only if the user has installed
// into it or has told that host to trust it.
func (c *Converter) Doctor(ctx context.Context, places []Place, options DoctorOptions) (*Checkup, error) {
	e, err := c.examine(ctx, places, nil)
	if err != nil {
		return nil, err
	}
	clients, err := e.Ask(ctx, cmp.Or(options.Limit, DoctorLimit), options.Asking)
	if err != nil {
		return nil, err
	}
	checkup := &Checkup{Clients: clients}
	for _, p := range e.Patients {
		checkup.Plugins = append(checkup.Plugins, CheckedPlugin{Place(p.Place), p.Name, p.Record.Version, e.Errors(p), p.Asked})
	}
	for _, s := range e.Symptoms() {
		checkup.Symptoms = append(checkup.Symptoms, Symptom(s))
	}
	return checkup, nil
}
