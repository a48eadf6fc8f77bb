package install

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/deploy/configedit"
)

// A slot is one key of a config file: who wants a value there, and who has a
// record of one. In a hook list there may be many of each.
type slot struct {
	config *config
	key    []string
	wants  []*wantedEntry
	claims []entryClaim
}

type wantedEntry struct {
	OwnedEntry // as it will be recorded
	value      json.RawMessage
	plugin     string
	skipped    bool // it is not recorded
}

type entryClaim struct {
	OwnedEntry
	plugin string
}

func (p *Plan) planEntries() error {
	slots, wants, err := p.gatherSlots()
	if err != nil {
		return err
	}
	// Removals come first: a permission's table of patterns may give way to a word.
	for _, s := range slots {
		if len(s.wants) == 0 && !s.isList() {
			p.planUnwantedValue(s)
			p.pruneTables(s, 2)
		}
	}
	found := p.foundTables(slots)
	for _, s := range slots {
		if s.isList() {
			err = p.planHooks(s)
		} else if len(s.wants) > 0 {
			err = p.planValue(s)
		}
		if err != nil {
			return badMerge(s.config.path, err)
		}
	}
	for _, s := range slots {
		p.pruneTables(s, 0)
	}
	for _, w := range wants {
		if r := p.next[w.plugin]; !w.skipped {
			r.Entries = append(r.Entries, w.OwnedEntry)
			r.Found = append(r.Found, found[w.String()]...)
		}
	}
	warned := map[*config]bool{}
	for _, s := range slots {
		if len(s.wants) > 0 && !warned[s.config] {
			warned[s.config] = true
			if why := s.config.ignored(); why != "" {
				p.report(ignoredConfig(p.dest.Host.Title, s.config, why))
			}
		}
	}
	for _, c := range p.edits {
		if err := p.finishConfig(c); err != nil {
			return err
		}
	}
	return nil
}

// gatherSlots returns the keys that the request's plugins want or had, in the
// order of their bundles, and all that is wanted.
func (p *Plan) gatherSlots() (slots []*slot, wants []*wantedEntry, err error) {
	byID := map[string]*slot{}
	var files []string
	slotOf := func(e OwnedEntry) *slot {
		s := byID[e.String()]
		if s == nil {
			s = &slot{key: e.Key}
			byID[e.String()], slots, files = s, append(slots, s), append(files, e.File)
		}
		return s
	}
	for _, in := range p.request.Install {
		for _, e := range in.Bundle.Entries {
			w, err := newWantedEntry(in.Plugin, e, p.dest.configKind(e.File).Merge)
			if err != nil || !p.dest.mayOwnEntry(w.OwnedEntry) {
				return nil, nil, notOwnable(in.Plugin, tableID(e.File, e.Key))
			}
			s := slotOf(w.OwnedEntry)
			s.wants, wants = append(s.wants, w), append(wants, w)
		}
	}
	for _, plugin := range p.Plugins {
		if plugin.Previous != nil {
			for _, e := range plugin.Previous.Entries {
				slotOf(e)
			}
		}
	}
	for _, r := range p.dest.Records() {
		for _, e := range r.Entries {
			if s := byID[e.String()]; s != nil {
				s.claims = append(s.claims, entryClaim{e, r.Plugin})
			}
		}
	}
	configs := map[string]*config{}
	for i, name := range files {
		if configs[name] == nil {
			if configs[name], err = p.dest.config(name); err != nil {
				return nil, nil, err
			}
		}
		slots[i].config = configs[name]
	}
	return slots, wants, nil
}

func newWantedEntry(plugin string, e emit.Entry, merge emit.Merge) (*wantedEntry, error) {
	var data any
	if err := json.Unmarshal(e.Value, &data); err != nil {
		return nil, err
	}
	if line, ok := data.(string); ok && merge == emit.MergeLines { // a set, with lines for keys
		e.Key, e.Append, data = []string{line}, false, true
	}
	owned := OwnedEntry{File: e.File, Key: e.Key, Append: e.Append, Hash: hashValue(data)}
	if commands := hookCommands(data); e.Append && len(commands) > 0 {
		owned.Command = commands[0]
	}
	return &wantedEntry{OwnedEntry: owned, value: e.Value, plugin: plugin}, nil
}

// hashValue hashes what a value means, whatever its format, layout and key order.
func hashValue(data any) string {
	text, err := json.Marshal(data)
	if err != nil {
		return "" // such as TOML's nan, which no bundle holds
	}
	return digest(text)
}

// foundTables returns, for each slot, those of its file and tables that are
// there already and are not of ceconv's making.
func (p *Plan) foundTables(slots []*slot) map[string][]string {
	found := map[string][]string{}
	for _, s := range slots {
		if len(s.wants) == 0 || !s.config.exists {
			continue
		}
		e := s.wants[0].OwnedEntry
		var ids []string
		if !p.made[e.File] {
			ids = append(ids, e.File)
		}
		_, isJSON := s.config.Document.(*configedit.JSON)
		prunes := isJSON || len(e.Key) > 2
		for key := range e.tables() {
			if id := tableID(e.File, key); prunes && s.config.Has(key) && !p.made[id] {
				ids = append(ids, id)
			}
		}
		found[e.String()] = ids
	}
	return found
}

// pruneTables removes the empty tables of ceconv's making that held a slot,
// down from the given depth.
func (p *Plan) pruneTables(s *slot, depth int) {
	if len(s.claims) == 0 {
		return
	}
	for key := range s.claims[0].tables() {
		if len(key) >= depth && p.made[tableID(s.config.kind.Name, key)] && s.config.Has(key) {
			if s.config.Prune(key); !s.config.Has(key) {
				p.edit(s.config, s.claims[0].plugin)
			}
		}
	}
}

// sortedKeys returns a map's keys in order.
func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
