package ceconv

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/base/usage"
	"github.com/ceconv/ceconv/internal/deploy/install"
)

// A Place is one host's root: a folder such as .opencode.
type Place struct {
	Host *emit.Host
	Root string // absolute

	// Project is the folder that holds Root, or "" if the host is to load Root
	// from any folder. Paths in the output are then absolute.
	Project string
}

func internal(places []Place) []install.Place {
	all := make([]install.Place, len(places))
	for i, p := range places {
		all[i] = install.Place(p)
	}
	return all
}

// Where says which places to work in.
type Where struct {
	// Hosts are names of hosts. "all" stands for those with [emit.Host.InAll].
	Hosts []string

	// Output is a project's folder, or a host's root. If it is empty, the places
	// are in the user's own config.
	Output string

	// Roots gives a host, by name, a root of its own, whatever Output says.
	Roots map[string]string
}

// Places returns the places, in the order of [Converter.Hosts].
func (c *Converter) Places(where Where) ([]Place, error) {
	chosen, err := c.hostsNamed(where.Hosts)
	if err != nil {
		return nil, err
	}
	places := make([]Place, len(chosen))
	for i, h := range chosen {
		switch {
		case where.Roots[h.Name] != "":
			places[i] = Place{Host: h, Root: c.env.Abs(where.Roots[h.Name])}
		case where.Output != "":
			places[i], err = c.inOutput(h, where.Output)
		default:
			places[i], err = c.inUserConfig(h)
		}
		if err != nil {
			return nil, err
		}
	}
	return places, nil
}

func (c *Converter) hostsNamed(names []string) ([]*emit.Host, error) {
	var known []string
	for _, h := range c.hosts {
		known = append(known, h.Name)
	}
	known = append(known, "all")
	wanted := map[string]bool{}
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		if name != "" && !slices.Contains(known, name) {
			return nil, usage.Errorf("unknown target %q%s", name, cmp.Or(nearest.Hint(name, known), "; choose among "+strings.Join(known, ", ")))
		}
		wanted[name] = true
	}
	var chosen []*emit.Host
	for i, h := range c.hosts {
		if wanted[h.Name] || wanted["all"] && h.InAll {
			chosen = append(chosen, &c.hosts[i])
		}
	}
	if len(chosen) == 0 {
		return nil, usage.Errorf("name a target: %s", strings.Join(known, ", "))
	}
	return chosen, nil
}

func (c *Converter) inUserConfig(h *emit.Host) (Place, error) {
	place, err := install.UserPlace(c.env, h)
	return Place(place), err
}

func (c *Converter) inProject(h *emit.Host, dir string) Place {
	return Place(install.ProjectPlace(c.env, h, dir))
}

// inOutput returns the host's root for an output folder. That is a project,
// unless it is the root of one of the hosts: the others then go beside it.
func (c *Converter) inOutput(h *emit.Host, output string) (Place, error) {
	dir := c.env.Abs(output)
	// By the name as typed, so that "." in a project that is called like a root is that project.
	typed := filepath.Base(output)
	for i := range c.hosts {
		other := &c.hosts[i]
		if install.IsUserRoot(c.env, other, dir) {
			return c.inUserConfig(h)
		}
		if filepath.Base(dir) == other.Layout.Project {
			return c.inProject(h, filepath.Dir(dir)), nil
		}
	}
	if typed == h.Layout.User.Below {
		return Place{Host: h, Root: dir}, nil
	}
	return c.inProject(h, dir), nil
}
