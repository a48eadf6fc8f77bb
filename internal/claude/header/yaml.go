package header

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/ceconv/ceconv/model"
)

const (
	maxDepth = 64
	maxKeys  = 1000
	maxYAML  = 256 << 10 // the YAML parser needs hundreds of bytes for each node
)

type headerError string

func (e headerError) Error() string { return string(e) }

const (
	errSyntax  headerError = "is not a YAML mapping"
	errSize    headerError = "is larger than the limit of 256 KiB"
	errKeys    headerError = "has more than the limit of 1,000 keys"
	errDepth   headerError = "is nested deeper than the limit of 64 levels"
	errAliases headerError = "has YAML aliases that expand past the limit (an alias bomb)"
)

// decodeSimple reads a header in which every line is a key and a scalar with
// one possible reading. Most are, and this is many times faster than the YAML
// parser, with which a fuzz test keeps it in step.
func decodeSimple(block string, at model.Pos) (model.Fields, bool) {
	fields := make(model.Fields, 0, 6)
	for line := range strings.Lines(block) {
		line = strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), " ")
		if line != "" {
			key, raw, ok := cutKey(line)
			if !ok || len(key) > 100 || len(fields) == maxKeys || !strings.HasPrefix(raw, " ") {
				return nil, false
			}
			value, ok := simpleScalar(strings.TrimLeft(raw, " "))
			if !ok {
				return nil, false
			}
			fields = append(fields, model.Field{Key: key, Value: value, At: at})
		}
		at.Line++
	}
	return fields, true
}

func simpleScalar(s string) (any, bool) {
	for _, r := range s {
		if r < ' ' || r >= 0x7f && (r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || r >= utf8.RuneError && r <= 0xffff) {
			return nil, false
		}
	}
	if isQuoted(s) {
		inner := s[1 : len(s)-1]
		if strings.IndexByte(inner, s[0]) < 0 && strings.IndexByte(inner, '\\') < 0 {
			return inner, true
		}
		text, err := strconv.Unquote(s)
		return text, err == nil && s[0] == '"' && onlyCommonEscapes(inner)
	}
	if strings.IndexByte("-?:,[]{}#&*!|>'\"%@`", s[0]) >= 0 || s[len(s)-1] == ':' ||
		strings.Contains(s, ": ") || strings.Contains(s, " #") {
		return nil, false
	}
	return plain(s), true
}

// onlyCommonEscapes reports whether Go and YAML agree on each escape in s.
func onlyCommonEscapes(s string) bool {
	for {
		_, after, found := strings.Cut(s, `\`)
		if !found {
			return true
		}
		if after == "" || strings.IndexByte(`nt"\`, after[0]) < 0 {
			return false
		}
		s = after[1:]
	}
}

func isQuoted(s string) bool {
	return len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0]
}

// plain gives an unquoted scalar its type by YAML 1.2, where "yes" and dates are text.
func plain(s string) any {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	}
	if strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0o") {
		if n, err := strconv.ParseUint(s, 0, 53); err == nil {
			return float64(n)
		}
	}
	if strings.Trim(s, "0123456789+-.eE") == "" {
		if n, err := strconv.ParseFloat(s, 64); err == nil && !math.IsInf(n, 0) {
			return n
		}
	}
	return s
}

// decode reads a YAML mapping whose first line is at. Unlike the library's own
// decoding, it allows a key twice and keeps the order and the lines.
func decode(block string, at model.Pos) (model.Fields, error) {
	if len(block) > maxYAML {
		return nil, errSize
	}
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(block), &doc); err != nil {
		if strings.Contains(err.Error(), "exceeded max depth") {
			return nil, errDepth
		}
		return nil, errSyntax
	}
	if len(doc.Content) == 0 {
		return nil, nil
	}
	root := doc.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil, errSyntax
	}
	if len(root.Content) > 2*maxKeys {
		return nil, errKeys
	}
	d := decoder{budget: 4*len(block) + 64<<10}
	fields := make(model.Fields, 0, len(root.Content)/2)
	for i := 0; i+1 < len(root.Content); i += 2 {
		key := root.Content[i]
		fields = append(fields, model.Field{
			Key:   key.Value,
			Value: d.value(root.Content[i+1], 1),
			At:    model.Pos{File: at.File, Line: at.Line + key.Line - 1},
		})
	}
	if d.err != nil {
		return nil, d.err
	}
	return fields, nil
}

// A decoder turns nodes into values, until aliases have used up its budget of bytes.
type decoder struct {
	budget int
	err    error
}

func (d *decoder) value(n *yaml.Node, depth int) any {
	d.budget -= 1 + len(n.Value)
	switch {
	case d.err != nil:
	case d.budget < 0:
		d.err = errAliases
	case depth > maxDepth:
		d.err = errDepth
	case n.Kind == yaml.AliasNode:
		return d.value(n.Alias, depth)
	case n.Kind == yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = d.value(item, depth+1)
		}
		return list
	case n.Kind == yaml.MappingNode:
		m := make(map[string]any, len(n.Content)/2)
		for i := 0; i+1 < len(n.Content); i += 2 {
			d.budget -= len(n.Content[i].Value)
			m[n.Content[i].Value] = d.value(n.Content[i+1], depth+1)
		}
		return m
	case n.Style == 0:
		return plain(n.Value)
	default:
		return n.Value
	}
	return nil
}

// parses reports whether s is a YAML mapping, or too large to tell.
func parses(s string) bool {
	_, err := decode(s, model.Pos{})
	return !errors.Is(err, errSyntax)
}
