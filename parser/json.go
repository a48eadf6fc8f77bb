package parser

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/excess"
	"github.com/ceconv/ceconv/model"
)

// A node is a JSON value that knows where each of its parts is. The zero node
// stands for a value that is absent.
type node struct {
	key   string // in the object that holds it
	value any
	at    model.Pos
	parts []node // an object's members or a list's items
}

// get returns an object's member. Of two with one key, the last wins.
func (n node) get(key string) node {
	for _, part := range slices.Backward(n.members()) {
		if part.key == key {
			return part
		}
	}
	return node{}
}

func (n node) isObject() bool { _, ok := n.value.(map[string]any); return ok }
func (n node) isList() bool   { _, ok := n.value.([]any); return ok }
func (n node) text() string   { s, _ := n.value.(string); return s }

func (n node) members() []node {
	if n.isObject() {
		return n.parts
	}
	return nil
}

// items returns a list's items, or else the value as a list of one.
func (n node) items() []node {
	switch {
	case n.isList():
		return n.parts
	case n.value == nil:
		return nil
	}
	return []node{n}
}

func (n node) fields() model.Fields {
	fields := make(model.Fields, len(n.members()))
	for i, m := range n.members() {
		fields[i] = model.Field{Key: m.key, Value: m.value, At: m.at}
	}
	return fields
}

// nodeOf wraps a value of which only the start is known.
func nodeOf(key string, value any, at model.Pos) node {
	n := node{key: key, value: value, at: at}
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			n.parts = append(n.parts, nodeOf("", item, at))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			n.parts = append(n.parts, nodeOf(key, v[key], at))
		}
	}
	return n
}

// readJSON reads f, which diagnostics call name. What it reads past goes to out.
func (s *source) readJSON(name string, f *model.File, out *findings) (node, error) {
	text, err := s.read(name, f)
	if err != nil {
		return node{}, err
	}
	text = bom.Trim(text)
	at := model.Pos{File: name, Line: 1}
	if strings.Contains(text, "\x00") {
		return node{}, notText.fatal().at(at, "the file is not UTF-8 text; it may be UTF-16")
	}
	if strings.TrimSpace(text) == "" {
		d := badJSON.at(at, "the file is empty")
		d.Fix = "Write a JSON object in it, or remove it."
		return node{}, d
	}
	if over := excess.JSON(text); over != "" {
		return node{}, overLimit.at(at, "the JSON %s", over)
	}
	value, err := hujson.Parse([]byte(text))
	if err != nil {
		var column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &at.Line, &column) // else line 1
		cause := err.Error()[strings.Index(err.Error(), "column")+1:]
		_, cause, _ = strings.Cut(cause, ": ")
		return node{}, badJSON.at(at, "the file is not valid JSON: %.200s", cause)
	}
	if !value.IsStandard() {
		out.add(looseJSON.at(model.Pos{File: name, Line: firstLooseLine(text, value)}, "the JSON has a comment or a trailing comma"))
	}
	b := builder{text: text, at: at}
	return b.node(&value), nil
}

// firstLooseLine returns the line of the first comment or trailing comma.
func firstLooseLine(text string, value hujson.Value) int {
	standard := value.Clone()
	standard.Standardize() // blanks them, and keeps every offset
	packed := standard.Pack()
	i := 0
	for i < min(len(text), len(packed)) && text[i] == packed[i] {
		i++
	}
	return 1 + strings.Count(text[:i], "\n")
}

// A builder turns parsed JSON into nodes, counting lines as it goes.
type builder struct {
	text   string
	offset int
	at     model.Pos
}

func (b *builder) seek(offset int) model.Pos {
	b.at.Line += strings.Count(b.text[b.offset:offset], "\n")
	b.offset = offset
	return b.at
}

func (b *builder) node(v *hujson.Value) node {
	n := node{at: b.seek(v.StartOffset)}
	switch t := v.Value.(type) {
	case *hujson.Object:
		object := make(map[string]any, len(t.Members))
		n.value, n.parts = object, make([]node, len(t.Members))
		for i := range t.Members {
			key := b.node(&t.Members[i].Name)
			part := b.node(&t.Members[i].Value)
			part.key, part.at = key.text(), key.at
			n.parts[i], object[part.key] = part, part.value
		}
	case *hujson.Array:
		list := make([]any, len(t.Elements))
		n.value, n.parts = list, make([]node, len(t.Elements))
		for i := range t.Elements {
			n.parts[i] = b.node(&t.Elements[i])
			list[i] = n.parts[i].value
		}
	case hujson.Literal:
		switch t.Kind() {
		case '"':
			n.value = t.String()
		case '0':
			n.value = t.Float()
		case 't', 'f':
			n.value = t.Bool()
		}
	}
	return n
}
