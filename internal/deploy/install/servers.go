package install

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/model"
)

// ServerChanges returns an effect for each installed server whose entry a bundle
// changes, such as in its environment. It names keys and no values. What a new
// effect of the bundle's already shows, the command or the address, is left out.
func (d *Destination) ServerChanges(previous *Record, b *emit.Bundle) []emit.Effect {
	var effects []emit.Effect
	for _, e := range b.Entries {
		i := slices.IndexFunc(previous.Entries, func(o OwnedEntry) bool { return o.File == e.File && slices.Equal(o.Key, e.Key) })
		isServer := func(item emit.Item) bool {
			return item.Kind == model.KindServer && len(e.Key) == 2 && item.Name == e.Key[1]
		}
		var now map[string]any
		if i < 0 || !slices.ContainsFunc(b.Items, isServer) || json.Unmarshal(e.Value, &now) != nil || hashValue(now) == previous.Entries[i].Hash {
			continue
		}
		keys := jsontext.Changed(d.installedServer(previous.Plugin, e), now)
		if slices.ContainsFunc(newEffects(previous, b.Effects), func(n emit.Effect) bool { return n.Kind == "server" && n.Name == e.Key[1] }) {
			keys = slices.DeleteFunc(keys, func(key string) bool { return key == "command" || key == "args" || key == "url" })
		}
		if len(keys) > 0 {
			effects = append(effects, emit.Effect{Kind: "server", Name: e.Key[1], Detail: "changes " + strings.Join(keys, ", ")})
		}
	}
	return effects
}

// installedServer returns the value that a config file has for an entry, with
// the plugin's files where they are now kept, and its variables as they are now spelt.
// It is nil if there is none.
func (d *Destination) installedServer(plugin string, e emit.Entry) (server map[string]any) {
	c, err := d.config(e.File)
	if err != nil {
		return nil // the plan reports it
	}
	if value, ok := c.Get(e.Key); ok {
		text := strings.ReplaceAll(string(jsontext.Line(value.Data)), layout.Plugin(plugin)+"/files", layout.Files(plugin))
		text = regexp.MustCompile(`\{env:\w+\}`).ReplaceAllStringFunc(text, func(old string) string {
			if now := "${" + old[len("{env:"):len(old)-1] + ":-}"; strings.Contains(string(e.Value), now) && !strings.Contains(string(e.Value), old) {
				return now
			}
			return old
		})
		_ = json.Unmarshal([]byte(text), &server) // any other value has none of the keys
	}
	return server
}
