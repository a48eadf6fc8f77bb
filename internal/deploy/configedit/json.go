package configedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// JSON is a JSON file that may have comments and trailing commas.
type JSON struct {
	style
	root   hujson.Value // its Value is nil if the file holds no object
	indent string       // one level
}

func parseJSON(text string, s style) (Document, error) {
	d := &JSON{style: s, indent: "  "}
	if hujson.Extra(text + "\n").IsValid() {
		d.root.AfterExtra = hujson.Extra(text)
		return d, nil
	}
	// hujson wants a line break after a last comment.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		syntax := &SyntaxError{Reason: cmp.Or(errors.Unwrap(err), err).Error()}
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &syntax.Line)
		syntax.Line = min(syntax.Line, strings.Count(text, "\n")+1)
		return nil, syntax
	}
	object, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, &SyntaxError{Line: 1, Reason: "it does not hold a JSON object"}
	}
	root.AfterExtra = root.AfterExtra[:len(root.AfterExtra)-1]
	d.root = root
	if len(object.Members) > 0 {
		indent, _ := lineIndent(object.Members[0].Name.BeforeExtra)
		d.indent = cmp.Or(indent, d.indent)
	}
	return d, nil
}

// top returns the outermost object, whose value may be nil.
func (d *JSON) top() node { return node{value: &d.root} }

func (d *JSON) find(key []string) (node, bool) {
	n := d.top()
	for _, name := range key {
		i := n.index(name)
		if i < 0 {
			return node{}, false
		}
		n = n.child(i, d.indent)
	}
	return n, n.value.Value != nil
}

// Has implements [Document].
func (d *JSON) Has(key []string) bool {
	_, ok := d.find(key)
	return ok
}

// Get implements [Document].
func (d *JSON) Get(key []string) (Value, bool) {
	n, ok := d.find(key)
	if !ok {
		return Value{}, false
	}
	return decode(n.value), true
}

// Keys implements [Document].
func (d *JSON) Keys(key []string) (names []string) {
	if n, ok := d.find(key); ok {
		if object, ok := n.value.Value.(*hujson.Object); ok {
			for _, m := range object.Members {
				names = append(names, m.Name.Value.(hujson.Literal).String())
			}
		}
	}
	return names
}

// Set implements [Document].
func (d *JSON) Set(key []string, value json.RawMessage) error {
	if !json.Valid(value) {
		return errGarbled
	}
	parent, err := d.reach(key[:len(key)-1], '{')
	if err != nil {
		return err
	}
	name := key[len(key)-1]
	return d.put(parent, parent.index(name), name, value)
}

// Delete implements [Document].
func (d *JSON) Delete(key []string) {
	if parent, ok := d.find(key[:len(key)-1]); ok {
		if i := parent.index(key[len(key)-1]); i >= 0 {
			parent.remove(i)
		}
	}
}

// Prune implements [Document].
func (d *JSON) Prune(key []string) {
	n, ok := d.find(key)
	if !ok || n.tail() == nil || n.len() > 0 || !n.tail().IsStandard() {
		return
	}
	if len(key) > 0 {
		d.Delete(key)
		return
	}
	rest := string(d.root.BeforeExtra) + trimFirstNewline(string(d.root.AfterExtra))
	d.root = hujson.Value{AfterExtra: hujson.Extra(rest)}
}

// Elements returns the elements of the list at key.
func (d *JSON) Elements(key []string) (elements []Value) {
	if n, ok := d.find(key); ok {
		if array, ok := n.value.Value.(*hujson.Array); ok {
			for i := range array.Elements {
				elements = append(elements, decode(&array.Elements[i]))
			}
		}
	}
	return elements
}

// SetElement replaces element i of the list at key, or appends if i is its
// length. It makes the list if there is none.
func (d *JSON) SetElement(key []string, i int, value json.RawMessage) error {
	if !json.Valid(value) {
		return errGarbled
	}
	list, err := d.reach(key, '[')
	if err != nil {
		return err
	}
	if i >= list.len() {
		i = -1
	}
	return d.put(list, i, "", value)
}

// DeleteElement removes element i of the list at key.
func (d *JSON) DeleteElement(key []string, i int) {
	if list, ok := d.find(key); ok && i < list.len() {
		list.remove(i)
	}
}

// Strict reports whether the file is plain JSON: no comment, trailing comma or
// byte order mark.
func (d *JSON) Strict() bool {
	return d.bom == "" && (d.root.Value == nil || d.root.IsStandard())
}

// Bytes implements [Document].
func (d *JSON) Bytes() ([]byte, error) {
	if d.root.Value == nil {
		return []byte(d.bom + string(d.root.AfterExtra)), nil
	}
	text := string(d.root.Pack())
	again, err := hujson.Parse([]byte(text + "\n"))
	if err != nil || !bytes.Equal(minimal(&again), minimal(&d.root)) {
		return nil, errGarbled
	}
	return []byte(d.bom + text), nil
}

// reach returns the object or list at key, making what is missing.
func (d *JSON) reach(key []string, kind hujson.Kind) (node, error) {
	if d.root.Value == nil {
		d.root = hujson.Value{Value: &hujson.Object{}, AfterExtra: hujson.Extra(d.newline + string(d.root.AfterExtra))}
	}
	n := d.top()
	for depth, name := range key {
		if n.value.Value.Kind() != '{' {
			return n, ErrNoPlace
		}
		if n.index(name) < 0 {
			empty := "{}"
			if depth == len(key)-1 && kind == '[' {
				empty = "[]"
			}
			if err := d.put(n, -1, name, json.RawMessage(empty)); err != nil {
				return n, err
			}
		}
		n = n.child(n.index(name), d.indent)
	}
	if n.value.Value.Kind() != kind {
		return n, ErrNoPlace
	}
	return n, nil
}

// put replaces item i of parent, or adds one if i is negative, laid out like
// its neighbours. Compact and Indent keep strings as they are spelt.
func (d *JSON) put(parent node, i int, name string, value json.RawMessage) error {
	var compact, text bytes.Buffer
	if err := json.Compact(&compact, value); err != nil {
		return err
	}
	indent := parent.itemIndent(d.indent)
	if parent.oneLine() {
		text = compact
	} else if err := json.Indent(&text, compact.Bytes(), indent, d.indent); err != nil {
		return err
	}
	parsed, err := hujson.Parse(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte(d.newline)))
	if err != nil {
		return err
	}
	if i < 0 {
		parent.add(name, parsed, d.newline, indent)
	} else {
		parent.last(i).Value = parsed.Value
	}
	return nil
}

func minimal(v *hujson.Value) []byte {
	clone := v.Clone()
	clone.Minimize()
	return clone.Pack()
}

func decode(v *hujson.Value) Value {
	var value Value
	if text := minimal(v); json.Unmarshal(text, &value.Data) != nil {
		value.Data = string(text) // a number out of range
	}
	for inner := range v.All() {
		if inner != v && (!inner.BeforeExtra.IsStandard() || !inner.AfterExtra.IsStandard()) {
			value.Commented = true
		}
		if tail := (node{value: inner}).tail(); tail != nil && !tail.IsStandard() {
			value.Commented = true
		}
	}
	return value
}
