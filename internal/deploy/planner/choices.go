package planner

import (
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/base/usage"
	"github.com/ceconv/ceconv/internal/shell"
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

// For returns the choices with the models that are for a host, under their bare aliases.
func (c *Planner) For(h *emit.Host, choices Choices) Choices {
	all := choices.Models
	choices.Models = map[string]string{}
	for key, id := range all {
		if host, alias := c.splitModel(key); host == h.Name || host == "" && all[h.Name+":"+key] == "" {
			choices.Models[alias] = id
		}
	}
	return choices
}

// splitModel reads a key of [Choices.Models]. A model's own name may have a colon too.
func (c *Planner) splitModel(key string) (host, alias string) {
	host, alias, ok := strings.Cut(key, ":")
	if ok && slices.ContainsFunc(c.Hosts, func(h emit.Host) bool { return h.Name == host }) {
		return host, alias
	}
	return "", key
}

// reportDropped names the recorded choices that converting a plugin again takes back.
func (p *Plan) reportDropped(h *emit.Host, j job, old Choices) {
	var flags []string
	for _, s := range j.plugin.Settings {
		_, given := j.choices.Settings[s.Key]
		if value, had := old.Settings[s.Key]; had && !given && s.Sensitive {
			flags = append(flags, "--set "+shell.Quote(s.Key)+"=VALUE")
		} else if had && !given {
			flags = append(flags, "--set "+shell.Quote(s.Key)+"="+shell.Quote(secret.MaskValue(s.Key, value)))
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(old.Models)) {
		if j.choices.Models[alias] == "" {
			flags = append(flags, "--model "+shell.Quote(alias)+"="+shell.Quote(old.Models[alias]))
		}
	}
	if old.Prefix && !j.choices.Prefix {
		flags = append(flags, "--prefix")
	}
	for _, name := range slices.Sorted(maps.Keys(old.Options)) {
		if j.choices.settingsFor(h)[name] == "" {
			flags = append(flags, strings.TrimSuffix("--"+name+"="+old.Options[name], "=true"))
		}
	}
	if list := strings.Join(flags, " "); list != "" {
		p.reportOnce(model.Diagnostic{
			Rule: "options-dropped", Severity: model.Note, Subject: j.plugin.Name + " (" + list + ")",
			What: "this run drops options that " + j.plugin.Name + " had: " + list,
			Why:  "Converting again replaces the earlier options with those that you give now.",
			Fix:  "To keep them, add them to the same command.",
		})
	}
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
