package planner

import (
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/usage"
	"github.com/ceconv/ceconv/model"
)

// Choices are the library's Choices, as a record has them.
type Choices struct {
	Only     []model.Ref       `json:"only,omitempty"`
	Models   map[string]string `json:"models,omitempty"`
	Settings map[string]string `json:"settings,omitempty"`
	Prefix   bool              `json:"prefix,omitempty"`
	Options  emit.Settings     `json:"-"` // recipe stores these under the hosts' own keys
}

// settingsFor returns those of the options that are the host's, and not at
// their default.
func (c Choices) settingsFor(h *emit.Host) emit.Settings {
	settings := emit.Settings{}
	for _, o := range h.Options {
		if value := c.Options[o.Name]; slices.Index(valuesOf(o), value) > 0 {
			settings[o.Name] = value
		}
	}
	return settings
}

// valuesOf returns the values that an option takes, the default first.
func valuesOf(o emit.Option) []string {
	if len(o.Values) == 0 {
		return []string{"false", "true"}
	}
	return o.Values
}

// addedTo returns the choices that keep what was installed with old, and add
// the components in c.Only.
func (c Choices) addedTo(old Choices, h *emit.Host) Choices {
	if len(old.Only) == 0 {
		c.Only = nil // it is installed whole
	} else {
		c.Only = sortRefs(slices.Concat(old.Only, c.Only))
	}
	c.Models, c.Settings = merge(old.Models, c.Models), merge(old.Settings, c.Settings)
	c.Prefix = c.Prefix || old.Prefix
	c.Options = merge(old.Options, c.settingsFor(h))
	return c
}

func merge(old, added map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, old)
	maps.Copy(all, added)
	return all
}

func sortRefs(refs []model.Ref) []model.Ref {
	slices.SortFunc(refs, func(a, b model.Ref) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(refs)
}

// withSettings adds the values that the user has given a plugin in Claude Code.
func (c Choices) withSettings(declared []model.Setting, values map[string]string) Choices {
	settings := merge(c.Settings, nil)
	for _, s := range declared {
		if value, ok := values[s.Key]; ok {
			settings[s.Key] = value
		}
	}
	c.Settings = settings
	return c
}

// CheckOptions fails if the options have a name or a value that no host takes.
func (c *Planner) CheckOptions(options emit.Settings) error {
	known := map[string][]string{}
	for _, h := range c.Hosts {
		for _, o := range h.Options {
			known[o.Name] = append(known[o.Name], valuesOf(o)...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		switch values := known[name]; {
		case values == nil:
			return usage.Errorf("no host has the option %q", name)
		case !slices.Contains(values, options[name]):
			last := len(values) - 1
			return usage.Errorf("--%s takes %s or %s, not %q", name, strings.Join(values[:last], ", "), values[last], options[name])
		}
	}
	return nil
}
