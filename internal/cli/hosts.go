package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/claude"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/deploy/pipeline"
	"github.com/ceconv/ceconv/internal/deploy/source"
)

// hosts is the list of targets.
func hosts() []*pipeline.Host {
	return []*pipeline.Host{{
		Name: "opencode", Title: "OpenCode", Folders: []string{".opencode", "opencode"}, Variable: "OPENCODE_CONFIG_DIR",
		UserRoot: func() (string, error) { return layout.XDG("XDG_CONFIG_HOME", ".config", "opencode") },
		Target: func(c pipeline.Choices) emit.Target {
			return opencode.Target{Primary: c.Primary, InferTemperature: c.InferTemperature, Permissions: opencode.Permissions(c.Permissions)}
		},
	}, {
		Name: "codex", Title: "Codex", Folders: []string{".codex"}, Variable: "CODEX_HOME", PrefixesSkills: true,
		UserRoot: func() (string, error) { return source.HomeFolder("CODEX_HOME", ".codex") },
		Target:   func(pipeline.Choices) emit.Target { return codex.Target{} },
	}, {
		Name: "claude", Title: "Claude Code", Folders: []string{".claude"}, Variable: "CLAUDE_CONFIG_DIR",
		UserRoot: source.ClaudeHome,
		Target:   func(pipeline.Choices) emit.Target { return claude.Target{} },
	}}
}

func hostNames() []string {
	var names []string
	for _, h := range hosts() {
		names = append(names, h.Name)
	}
	return names
}

// placeFlags say where a command works.
type placeFlags struct {
	to, also          []string
	output, codexHome string

	inProject bool // without -o, the place is the current folder, not the user's config
}

func (f *placeFlags) register(cmd *cobra.Command, to []string) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.to, "to", to, "the `hosts`: opencode, codex, claude, a comma list, or all for the first two")
	usage := "a project's `folder`, or a host's root, instead of your own config"
	if f.inProject {
		usage = "the project's `folder`, or a host's root (default the current folder)"
	}
	flags.StringVarP(&f.output, "output", "o", "", usage)
	flags.StringVar(&f.codexHome, "codex-home", "", "Codex's root `folder`, whatever -o says")
	complete(cmd, "to", append(hostNames(), "all")...)
	_ = cmd.MarkFlagDirname("output") // fails only for an unknown flag
}

// places returns the chosen hosts' roots, in the order of the list of targets.
func (f *placeFlags) places() ([]pipeline.Place, error) {
	var names []string
	known := append(hostNames(), "all")
	for _, name := range slices.Concat(f.to, f.also) {
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case name == "all":
			names = append(names, "opencode", "codex")
		case slices.Contains(known, name):
			names = append(names, name)
		case name != "":
			return nil, usagef("unknown target %q%s", name, cmp.Or(nearest.Hint(name, known), "; choose among "+strings.Join(known, ", ")))
		}
	}
	if len(names) == 0 {
		return nil, usagef("name a target: %s", strings.Join(known, ", "))
	}
	var places []pipeline.Place
	for _, h := range hosts() {
		if slices.Contains(names, h.Name) {
			place, err := f.place(h)
			if err != nil {
				return nil, err
			}
			places = append(places, place)
		}
	}
	return places, nil
}

func (f *placeFlags) place(h *pipeline.Host) (pipeline.Place, error) {
	switch {
	case h.Name == "codex" && f.codexHome != "":
		return h.At(source.ExpandHome(f.codexHome))
	case f.output != "":
		return h.InOutput(source.ExpandHome(f.output), hosts())
	case f.inProject:
		dir, err := os.Getwd()
		return h.InProject(dir), err
	}
	return h.InUserConfig()
}
