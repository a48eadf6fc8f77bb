package configedit

import (
	"slices"
	"strings"
)

// setText puts a string at a key of any depth, in whichever way the file writes
// the table that holds it.
func (d *tomlFile) setText(key []string, value string) error {
	parent, name := key[:len(key)-1], key[len(key)-1]
	for n := range key {
		if found, ok := d.lookup(key[:n+1]); ok && isTable(found) != (n < len(parent)) {
			return ErrNoPlace
		}
	}
	line := func(depth int) string { // below a header of that many keys
		var path string
		for _, part := range parent[depth:] {
			path += encodeKey(part) + "."
		}
		return path + encodeTOML(map[string]any{name: value})
	}
	after, afterDepth, depth := -1, 0, 0
	for i := range d.statements {
		s := &d.statements[i]
		if s.header {
			depth = len(s.key)
		}
		switch holds := len(s.key) <= len(key) && slices.Equal(s.key, key[:len(s.key)]); {
		case s.header || !holds:
			if s.under(parent) && depth <= len(parent) {
				after, afterDepth = i, depth
			}
			continue
		case len(s.key) == len(key):
			s.text = line(depth)
		case len(s.key) == len(parent):
			s.text = setInline(s.text, name, line(len(parent)))
		default:
			return ErrNoPlace // one inline table in another
		}
		d.table(parent)[name] = value
		return nil
	}
	switch added := (statement{key: key, text: line(afterDepth)}); {
	case after >= 0:
		gap := d.gapAfter(after)
		end := strings.IndexAny(*gap+"\n", "\r\n")
		added.gap, *gap = (*gap)[:end]+d.newline, (*gap)[end:]
		d.statements = slices.Insert(d.statements, after+1, added)
	case len(parent) == 0:
		if gap := d.gapAfter(-1); len(d.statements) > 0 || *gap != "" {
			*gap = d.newline + d.newline + *gap
		} else {
			*gap = d.newline
		}
		d.statements = slices.Insert(d.statements, 0, added)
	default:
		header := strings.TrimSuffix(line(0), "."+line(len(parent)))
		d.setTable(key, "["+header+"]\n"+line(len(parent)), nil)
	}
	d.table(parent)[name] = value
	return nil
}

func isTable(value any) bool { _, ok := value.(map[string]any); return ok }

// table returns what the table at key means, and makes it if need be.
func (d *tomlFile) table(key []string) map[string]any {
	table := d.data
	for _, name := range key {
		if table[name] == nil {
			table[name] = map[string]any{}
		}
		table, _ = table[name].(map[string]any)
	}
	return table
}

func (d *tomlFile) deleteText(key []string) {
	parent, name := key[:len(key)-1], key[len(key)-1]
	inline := slices.IndexFunc(d.statements, func(s statement) bool { return !s.header && slices.Equal(s.key, parent) })
	switch {
	case inline >= 0:
		d.statements[inline].text = deleteInline(d.statements[inline].text, name)
	case slices.ContainsFunc(d.statements, func(s statement) bool { return s.under(key) }):
		d.removeStatements(key, 0)
	default:
		return // it has been moved deep into an inline table
	}
	delete(d.table(parent), name)
	d.forget(parent)
}

// forget drops the meaning of the tables at and above key that nothing spells out.
func (d *tomlFile) forget(key []string) {
	for ; len(key) > 0 && len(d.Keys(key)) == 0; key = key[:len(key)-1] {
		if slices.ContainsFunc(d.statements, func(s statement) bool { return s.under(key) }) {
			return
		}
		delete(d.table(key[:len(key)-1]), key[len(key)-1])
	}
}

// Prune removes a header with nothing below it. Set writes none at the top level.
func (d *tomlFile) Prune(key []string) {
	isHeader := func(s statement) bool { return s.header && slices.Equal(s.key, key) }
	if value, _ := d.Get(key); len(key) > 1 && isTable(value.Data) && len(d.Keys(key)) == 0 && !value.Commented && slices.ContainsFunc(d.statements, isHeader) {
		d.removeStatements(key, 0)
		d.forget(key)
	}
}
