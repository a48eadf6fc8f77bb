package emit

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/model"
)

// An Item is one named thing in a host. A component can become two: where the
// model cannot run commands, a command becomes a skill as well.
type Item struct {
	Kind model.Kind `json:"kind"`           // what the host takes it for
	Name string     `json:"name"`           // what the host calls it
	Path string     `json:"path,omitempty"` // its file, from the host's root

	// Plugin and Source say what it was made from. They are empty for an
	// item that is the user's own.
	Plugin string    `json:"plugin,omitempty"`
	Source model.Ref `json:"source,omitzero"`

	// Invoke is what the user types to start it, if anything: "/plan", "$plan".
	Invoke string `json:"invoke,omitempty"`

	// UserOnly is set if the model is not offered its source.
	UserOnly bool `json:"userOnly,omitempty"`
}

// Names is the set of items in one destination. A plugin's own items keep
// their names when it is converted again, and all other names are taken.
//
// The zero value is empty. It may be read concurrently, but not during Add. The
// slices that it returns must not be changed.
type Names struct {
	byName   map[model.Ref][]Item
	byPlugin map[string][]Item
	index    map[origin]int // into byPlugin
	servers  []Item
}

type origin struct {
	plugin string
	source model.Ref
	kind   model.Kind
}

// Add puts items in the set. One that is made from the same source as an
// earlier one, and is of the same kind, takes its place in [Names.Of].
func (n *Names) Add(items ...Item) {
	if n.byName == nil {
		n.byName, n.byPlugin, n.index = map[model.Ref][]Item{}, map[string][]Item{}, map[origin]int{}
	}
	for _, item := range items {
		key := NameKey(item.Kind, item.Name)
		n.byName[key] = append(n.byName[key], item)
		if item.Kind == model.KindServer {
			n.servers = append(n.servers, item)
		}
		from := origin{item.Plugin, item.Source, item.Kind}
		if i, ok := n.index[from]; ok {
			n.byPlugin[item.Plugin][i] = item
		} else if item.Plugin != "" {
			n.index[from] = len(n.byPlugin[item.Plugin])
			n.byPlugin[item.Plugin] = append(n.byPlugin[item.Plugin], item)
		}
	}
}

// Holders returns the items of that kind whose name clashes with name: see [NameKey].
func (n *Names) Holders(kind model.Kind, name string) []Item {
	if n == nil {
		return nil
	}
	return slices.Clip(n.byName[NameKey(kind, name)])
}

// Of returns the items made from the named plugin.
func (n *Names) Of(plugin string) []Item {
	if n == nil {
		return nil
	}
	return slices.Clip(n.byPlugin[plugin])
}

// Servers returns the items that are MCP servers.
func (n *Names) Servers() []Item {
	if n == nil {
		return nil
	}
	return slices.Clip(n.servers)
}

// NameKey returns a value that is equal for two names which clash in a host's folder,
// or in the names of servers' tools, where hosts write a hyphen as an underscore.
func NameKey(kind model.Kind, name string) model.Ref {
	if kind == model.KindServer {
		name = strings.ReplaceAll(name, "-", "_")
	}
	return model.Ref{Kind: kind, Name: filename.Fold(filename.Stem(name))}
}
