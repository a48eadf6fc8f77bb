package install

import (
	"encoding/json"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/deploy/configedit"
)

// The output of ceconv pack is a destination too. Each host's package has a record
// there, as a plugin has in a host's root.

// PackageHost returns the [Options.Host] of a folder that holds the hosts' packages.
func PackageHost(hosts []emit.Host) emit.Host {
	h := emit.Host{Name: "package", Title: "The package"}
	h.Layout.Configs = []emit.Config{{Name: emit.PackageManifest, Merge: emit.MergeAny, Filler: json.RawMessage(`"ceconv/unused"`)}}
	for _, host := range hosts {
		h.Layout.Owned = append(h.Layout.Owned, host.Layout.Packaged...)
	}
	return h
}

// isList reports whether a slot's entries are elements of a list.
func (s *slot) isList() bool {
	return slices.ContainsFunc(s.wants, func(w *wantedEntry) bool { return w.Append }) ||
		slices.ContainsFunc(s.claims, func(c entryClaim) bool { return c.Append })
}

// Unowned returns the text of a JSON config file without the entries that records
// own. It is nil if nothing is left that ceconv did not make.
func (d *Destination) Unowned(name string) ([]byte, error) {
	c, err := readConfig(d.abs(name), d.configKind(name))
	if err != nil || !c.exists {
		return nil, err
	}
	made := d.made()
	for _, r := range d.Records() {
		for _, e := range r.Entries {
			if e.File != name || e.Found {
				continue
			}
			if !e.Append {
				if value, _ := c.Get(e.Key); hashValue(value.Data) == e.Hash {
					c.Delete(e.Key)
				}
			} else if at := readHookList(c, e.Key).byHash[e.Hash]; len(at) > 0 {
				c.Document.(*configedit.JSON).DeleteElement(e.Key, at[0])
			}
			for key := range e.tables() {
				if len(key) > 0 && made[tableID(name, key)] {
					c.Prune(key)
				}
			}
		}
	}
	if made[name] && len(c.Keys(nil)) == 0 {
		return nil, nil
	}
	text, err := c.Bytes()
	return bom.Trim(text), err
}
