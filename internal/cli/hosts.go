package cli

import (
	"cmp"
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
	flags.StringSliceVar(&f.to, "to", to, "")
	usage := "a project's `folder`, or a host's root, instead of your own config"
	if f.inProject {
		usage = "the project's `folder`, or a host's root (default the current folder)"
	}
	flags.StringVarP(&f.output, "output", "o", "", usage)
	f.roots = map[string]*string{}
	var all []string
	for _, h := range a.lib.Hosts() {
		if h.Layout.Flag != "" {
			f.roots[h.Name] = flags.String(h.Layout.Flag, "", h.Title+"'s root `folder`, whatever -o says")
		}
		if h.InAll {
			all = append(all, h.Name)
		}
	}
	flags.Lookup("to").Usage = "the `hosts`: " + strings.Join(a.hostNames(), ", ") + ", a comma list, or all for " + strings.Join(all, " and ")
	complete(cmd, "to", append(a.hostNames(), "all")...)
	_ = cmd.MarkFlagDirname("output") // fails only for an unknown flag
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
