package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv"
)

// hostNames returns the name of every host.
func (a *app) hostNames() []string {
	var names []string
	for _, h := range a.lib.Hosts() {
		names = append(names, h.Name)
	}
	return names
}

// placeFlags say where a command works.
type placeFlags struct {
	to, also []string
	output   string
	roots    map[string]*string // by host

	inProject bool // without -o, the place is the current folder, not the user's config
}

func (f *placeFlags) register(a *app, cmd *cobra.Command, to []string) {
	flags := cmd.Flags()
	a.registerHosts(cmd, &f.to, to)
	usage := "work in this project's `folder`, or this host's root, instead of your own config"
	if f.inProject {
		usage = "write into this project's `folder`, or this host's root (default: the current folder)"
	}
	flags.StringVarP(&f.output, "output", "o", "", usage)
	f.roots = map[string]*string{}
	for _, h := range a.lib.Hosts() {
		if h.Layout.Flag != "" {
			f.roots[h.Name] = flags.String(h.Layout.Flag, "", "use this `folder` as "+h.Title+"'s root, whatever -o says")
		}
	}
	_ = cmd.MarkFlagDirname("output") // fails only for an unknown flag
}

// hostsInAll returns the names that "all" stands for.
func (a *app) hostsInAll() (all []string) {
	for _, h := range a.lib.Hosts() {
		if h.InAll {
			all = append(all, h.Name)
		}
	}
	return all
}

// registerHosts adds --to.
func (a *app) registerHosts(cmd *cobra.Command, to *[]string, usual []string) {
	cmd.Flags().StringSliceVar(to, "to", usual, "one or more `hosts`, with commas: "+strings.Join(a.hostNames(), ", ")+"; all means "+joinAnd(a.hostsInAll()))
	complete(cmd, "to", append(a.hostNames(), "all")...)
}

// named reports whether a flag says where to work.
func (f *placeFlags) named() bool {
	return f.output != "" || slices.ContainsFunc(slices.Collect(maps.Values(f.roots)), func(root *string) bool { return *root != "" })
}

func (f *placeFlags) places(a *app) ([]ceconv.Place, error) {
	where := ceconv.Where{Hosts: slices.Concat(f.to, f.also), Output: f.output, Roots: map[string]string{}}
	if f.inProject {
		where.Output = cmp.Or(f.output, ".")
	}
	for host, root := range f.roots {
		where.Roots[host] = *root
	}
	return a.lib.Places(where)
}

// placesOrHere is for a command that only looks: unless a flag names a place, it takes all that count here.
func (f *placeFlags) placesOrHere(a *app) ([]ceconv.Place, error) {
	if f.named() {
		return f.places(a)
	}
	return a.lib.Here(f.to...)
}
