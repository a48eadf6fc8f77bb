package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/deploy/configedit"
)

// ours reports whether ceconv wrote the slot's value, edited since or not.
func (s *slot) ours() bool {
	return slices.ContainsFunc(s.claims, func(c entryClaim) bool { return !c.Found })
}

func (s *slot) unedited(value configedit.Value) bool {
	hash := hashValue(value.Data)
	return !value.Commented && slices.ContainsFunc(s.claims, func(c entryClaim) bool { return !c.Found && c.Hash == hash })
}

// planUnwantedValue decides on a value that was recorded and is wanted no more.
func (p *Plan) planUnwantedValue(s *slot) {
	value, _, exists := s.config.entry(s.key)
	if !exists || !s.ours() || slices.ContainsFunc(s.claims, func(c entryClaim) bool { return p.keeps(c.plugin) }) {
		return
	}
	if plugin := s.claims[0].plugin; s.unedited(value) || p.overrule(s, plugin, editLeft) {
		p.edit(s.config, plugin)
		s.config.Delete(s.key)
	}
}

// planValue decides on a key at which a bundle wants one value.
func (p *Plan) planValue(s *slot) error {
	w := s.wants[0]
	if p.skipRivals(s); w.skipped {
		return nil
	}
	value, added, exists := s.config.entry(s.key)
	switch {
	case exists && hashValue(value.Data) == w.Hash && (!value.Commented || !p.dest.Force || !s.ours()):
		s.record(func(e *wantedEntry) { e.Found = !s.ours() })
		return nil
	case exists && !s.ours():
		return p.skip(s, "the file has a value of its own there")
	case exists && !s.unedited(value) && !p.overrule(s, w.plugin, editKept):
		s.record(func(e *wantedEntry) { e.Hash = s.claims[0].Hash })
		return nil
	case !exists && s.outranked() != "":
		return p.skip(s, fmt.Sprintf("it would outrank your denial of %q", s.outranked()))
	}
	p.edit(s.config, w.plugin)
	err := s.config.Set(s.key, withFields(w.value, added))
	if errors.Is(err, configedit.ErrNoPlace) {
		return p.skip(s, err.Error())
	}
	return err
}

// entry returns the value at key, and apart from it what the host has added to it.
func (c *config) entry(key []string) (value configedit.Value, added map[string]any, exists bool) {
	value, exists = c.Get(key)
	value.Data, added = cutFields(value.Data, tableOf(c.kind, key).HostKeys)
	return value, added, exists
}

func cutFields(data any, names []string) (rest any, cut map[string]any) {
	fields, _ := data.(map[string]any)
	if !slices.ContainsFunc(names, func(name string) bool { return fields[name] != nil }) {
		return data, nil
	}
	fields, cut = maps.Clone(fields), map[string]any{}
	for _, name := range names {
		if fields[name] != nil {
			cut[name] = fields[name]
			delete(fields, name)
		}
	}
	return fields, cut
}

func withFields(value json.RawMessage, added map[string]any) json.RawMessage {
	var fields map[string]json.RawMessage
	if len(added) == 0 || json.Unmarshal(value, &fields) != nil {
		return value
	}
	for name, field := range added {
		fields[name], _ = json.Marshal(field) // what JSON cannot hold becomes null, and is dropped
	}
	return jsontext.Line(fields)
}

// outranked returns a denial that a new permission might undo, if any:
// the last rule that matches wins.
func (s *slot) outranked() string {
	for depth := 1; tableOf(s.config.kind, s.key).Rules && depth < len(s.key); depth++ {
		for _, other := range s.config.Keys(s.key[:depth]) {
			if other == s.key[depth] || !mayOverlap(other, s.key[depth]) {
				continue
			}
			rule, _ := s.config.Get(append(s.key[:depth:depth], other))
			patterns, _ := rule.Data.(map[string]any)
			if slices.Contains(append(slices.Collect(maps.Values(patterns)), rule.Data), any("deny")) {
				return other
			}
		}
	}
	return ""
}

// mayOverlap judges two wildcard patterns by what they start with.
func mayOverlap(a, b string) bool {
	covers := func(pattern, other string) bool {
		i := strings.IndexAny(pattern, "*?")
		return i >= 0 && strings.HasPrefix(other, strings.TrimSuffix(pattern[:i], " "))
	}
	return covers(a, b) || covers(b, a)
}

// record changes how the slot's wanted entries are recorded.
func (s *slot) record(change func(*wantedEntry)) {
	for _, w := range s.wants {
		change(w)
	}
}

func (p *Plan) skip(s *slot, why string) error {
	s.record(func(w *wantedEntry) { w.skipped = true })
	p.report(entrySkipped(s, s.wants[0].plugin, why))
	return nil
}

// skipRivals leaves a key to the plugin that has it, or else to the first that
// wants it. Others share it only if they want the same value.
func (p *Plan) skipRivals(s *slot) {
	holder, hash := s.wants[0].plugin, s.wants[0].Hash
	for _, c := range s.claims {
		if p.stays(c.plugin) {
			holder, hash = c.plugin, c.Hash
		}
	}
	for _, w := range s.wants {
		if w.skipped = w.Hash != hash; w.skipped {
			p.report(entrySkipped(s, w.plugin, "the plugin "+holder+" has another value there"))
		}
	}
}

// overrule reports whether Force lets an edited entry be changed. If not, it
// tells the user.
func (p *Plan) overrule(s *slot, plugin string, finding func(file, subject string) diagnostic) bool {
	if p.dest.Force {
		p.edit(s.config, plugin)
		s.config.backup = true
		return true
	}
	p.drift = true
	p.report(finding(s.config.path, s.String()))
	return false
}
