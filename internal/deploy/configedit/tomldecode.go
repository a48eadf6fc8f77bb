package configedit

import (
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A table is a TOML table that later statements may add to.
type table struct {
	data   map[string]any
	tables map[string]*table // for a list of tables, the last
	made   madeBy
}

type madeBy int

const (
	byLongerHeader madeBy = iota
	byHeader
	byListHeader
	byDottedKey
)

// decodeTOML returns what valid statements mean. The library's decoder compares
// each key with every other, which takes seconds on the tables that a host adds
// over the years. So it gets one value at a time, and the whole text only where a
// key is in doubt: it then words the error.
func decodeTOML(text string, statements []statement, whole bool) (map[string]any, error) {
	top := &table{data: map[string]any{}}
	current, depth := top, 0
	for i := 0; i < len(statements) && whole; i++ {
		if s := statements[i]; s.header {
			current, depth = top.open(s.key, strings.HasPrefix(s.text, "[[")), len(s.key)
			whole = current != nil
		} else {
			whole = current.set(s.key[depth:], s.text)
		}
	}
	if whole {
		return top.data, nil
	}
	data := map[string]any{}
	return data, toml.Unmarshal([]byte(text), &data)
}

// child returns the named table, new if need be, or nil if a value has the name.
func (t *table) child(name string, made madeBy) *table {
	if child := t.tables[name]; child != nil || t.data[name] != nil {
		return child
	}
	if t.tables == nil {
		t.tables = map[string]*table{}
	}
	child := &table{data: map[string]any{}, made: made}
	t.tables[name], t.data[name] = child, child.data
	return child
}

// open returns the table that a header starts, or nil if it may not.
func (t *table) open(key []string, inList bool) *table {
	name := key[len(key)-1]
	for _, name := range key[:len(key)-1] {
		if t = t.child(name, byLongerHeader); t == nil {
			return nil
		}
	}
	list, _ := t.data[name].([]any)
	isNew, child := t.data[name] == nil, t.child(name, byLongerHeader)
	switch {
	case inList && (isNew || child != nil && child.made == byListHeader):
		*child = table{data: map[string]any{}, made: byListHeader}
		t.data[name] = append(list, child.data)
	case !inList && child != nil && child.made == byLongerHeader:
		child.made = byHeader
	default:
		return nil
	}
	return child
}

// set adds the value of a statement, and reports whether it may.
func (t *table) set(key []string, text string) bool {
	var value map[string]any
	if toml.Unmarshal([]byte(text), &value) != nil {
		return false
	}
	for _, name := range key[:len(key)-1] {
		if t = t.child(name, byDottedKey); t == nil || t.made != byDottedKey {
			return false
		}
		value, _ = value[name].(map[string]any)
	}
	name := key[len(key)-1]
	taken := t.data[name] != nil
	t.data[name] = value[name]
	return !taken
}
