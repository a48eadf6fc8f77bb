package install

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/private"
)

// A PrivateValue is one that the output names and each user stores for themselves.
type PrivateValue struct {
	Variable string `json:"variable"`

	// Setting is its userConfig key. One without was taken out of the source.
	Setting string `json:"setting,omitempty"`
}

// planPrivate decides on the stores. They are no part of what a team commits, so
// a change to one is no drift.
func (p *Plan) planPrivate() error {
	given := map[string]map[string]string{}
	for _, in := range p.request.Install {
		given[in.Plugin] = in.Values
	}
	for _, plugin := range p.Plugins {
		var wanted []PrivateValue
		if r := p.next[plugin.Name]; r != nil {
			wanted = r.Private
		}
		if len(wanted) == 0 && !plugin.Removed && (plugin.Previous == nil || len(plugin.Previous.Private) == 0) {
			continue
		}
		store, err := private.Load(p.dest.Env, p.dest.Root, plugin.Name)
		if err != nil && len(wanted) > 0 {
			return badStore(err)
		}
		old, known := store.Values, map[string]string{}
		maps.Copy(known, old)
		maps.Copy(known, given[plugin.Name])
		store.Values = map[string]string{}
		for _, v := range wanted {
			if value, ok := known[v.Variable]; ok {
				store.Values[v.Variable] = value
			} else if _, ok := store.Get(v.Variable); !ok {
				p.report(valueMissing(p.dest, plugin.Name, v))
			}
		}
		if !maps.Equal(old, store.Values) || err != nil && store.Path != "" {
			if p.stores = append(p.stores, store); len(store.Values) > 0 {
				p.report(valuesStored(store, plugin.Name))
			}
		}
	}
	return nil
}

// writeStores comes before the output that needs them.
func (p *Plan) writeStores() error {
	for _, s := range p.stores {
		if len(s.Values) == 0 {
			continue
		}
		err := p.dest.attempt(func() error { return os.MkdirAll(filepath.Dir(s.Path), 0o700) })
		if err == nil {
			err = p.dest.replaceFile(s.Path, bytes.NewReader(jsontext.File(s)), 0o600, (*os.File).Sync)
		}
		if err != nil {
			return writeFailed(s.Path, err)
		}
	}
	return nil
}

// removeStores comes before the records go, so that a killed run is repeated.
func (p *Plan) removeStores() error {
	for _, s := range p.stores {
		if len(s.Values) > 0 {
			continue
		}
		if err := p.dest.attempt(func() error { return unlessMissing(os.Remove(s.Path)) }); err != nil {
			return writeFailed(s.Path, err)
		}
	}
	return nil
}

// unset returns what to do about each of a record's values that the user lacks.
func (d *Destination) unset(r *Record) []diagnostic {
	if len(r.Private) == 0 {
		return nil
	}
	store, err := private.Load(d.Env, d.Root, r.Plugin)
	if err != nil {
		return []diagnostic{badStore(err)}
	}
	var missing []diagnostic
	for _, v := range r.Private {
		if _, ok := store.Get(v.Variable); !ok {
			missing = append(missing, valueMissing(d, r.Plugin, v))
		}
	}
	return missing
}
