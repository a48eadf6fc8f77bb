package ceconv

import (
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// Choices are the options that shape a plugin's output. They are recorded, and
// an update makes them again. The zero value converts a whole plugin.
type Choices struct {
	// Only limits the output to these components, beside those already installed.
	Only []model.Ref `json:"only,omitempty"`

	// Models maps a Claude model, such as "haiku", to one of the host's.
	Models map[string]string `json:"models,omitempty"`

	// Settings holds values for the keys of a plugin's userConfig. A secret among
	// them is not recorded: it is stored for the user alone, outside the place.
	Settings map[string]string `json:"settings,omitempty"`

	// Prefix puts the plugin's name before every name, with or without a conflict.
	Prefix bool `json:"prefix,omitempty"`

	// Options holds values for the hosts' own [emit.Option]s, by name.
	Options emit.Settings `json:"-"`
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

func valuesOf(o emit.Option) []string {
	if len(o.Values) == 0 {
		return []string{"false", "true"}
	}
	return o.Values
}

// CheckOptions fails if [Choices.Options] has a name or a value that no host takes.
func (c *Converter) CheckOptions(options emit.Settings) error {
	known := map[string][]string{}
	for _, h := range c.hosts {
		for _, o := range h.Options {
			known[o.Name] = append(known[o.Name], valuesOf(o)...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		switch values := known[name]; {
		case values == nil:
			return usagef("no host has the option %q", name)
		case !slices.Contains(values, options[name]):
			last := len(values) - 1
			return usagef("--%s takes %s or %s, not %q", name, strings.Join(values[:last], ", "), values[last], options[name])
		}
	}
	return nil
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
