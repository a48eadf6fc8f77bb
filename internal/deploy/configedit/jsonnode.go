package configedit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A node is a JSON value in its place. Its methods treat an object and a list
// alike, as a row of items; add and remove undo one another exactly.
type node struct {
	value  *hujson.Value
	indent string // of the line that it starts on
	inline bool   // it is an item of something written on one line
}

func (n node) len() int {
	switch v := n.value.Value.(type) {
	case *hujson.Object:
		return len(v.Members)
	case *hujson.Array:
		return len(v.Elements)
	}
	return 0
}

// first returns what item i starts with: its name, if it has one.
func (n node) first(i int) *hujson.Value {
	if object, ok := n.value.Value.(*hujson.Object); ok {
		return &object.Members[i].Name
	}
	return n.last(i)
}

// last returns the value of item i. The last item has a comma after it if its
// AfterExtra is not nil.
func (n node) last(i int) *hujson.Value {
	if object, ok := n.value.Value.(*hujson.Object); ok {
		return &object.Members[i].Value
	}
	return &n.value.Value.(*hujson.Array).Elements[i]
}

// tail returns the space before the closing bracket, or nil for a scalar.
func (n node) tail() *hujson.Extra {
	switch v := n.value.Value.(type) {
	case *hujson.Object:
		return &v.AfterExtra
	case *hujson.Array:
		return &v.AfterExtra
	}
	return nil
}

// index returns the place of a name, or -1. Of two, JavaScript takes the last.
func (n node) index(name string) int {
	object, ok := n.value.Value.(*hujson.Object)
	if !ok {
		return -1
	}
	for i := len(object.Members) - 1; i >= 0; i-- {
		quoted := object.Members[i].Name.Value.(hujson.Literal)
		if bytes.IndexByte(quoted, '\\') < 0 {
			if string(quoted[1:len(quoted)-1]) == name {
				return i
			}
		} else if quoted.String() == name {
			return i
		}
	}
	return -1
}

func (n node) child(i int, level string) node {
	indent, ok := lineIndent(n.first(i).BeforeExtra)
	if !ok {
		indent = n.indent + level
	}
	return node{value: n.last(i), indent: indent, inline: n.oneLine()}
}

// oneLine reports whether a new item shares a line with the closing bracket.
func (n node) oneLine() bool {
	_, space := splitTail(*n.tail())
	if n.len() == 0 && n.tail().IsStandard() {
		return n.inline
	}
	return !strings.Contains(space, "\n")
}

func (n node) itemIndent(level string) string {
	if n.len() == 0 {
		return n.indent + level
	}
	return n.child(n.len()-1, level).indent
}

// add appends an item, after any comment that ends the row.
func (n node) add(name string, value hujson.Value, newline, indent string) {
	comments, space := splitTail(*n.tail())
	lead := comments + newline + indent
	switch empty := n.len() == 0 && comments == "" && n.tail().IsStandard(); {
	case empty && n.inline:
		lead, space = "", string(*n.tail())
	case empty:
		lead, space = newline+indent, newline+n.indent+string(*n.tail())
	case n.oneLine():
		lead = comments + " "
	}
	if n.len() > 0 && n.last(n.len()-1).AfterExtra != nil {
		value.AfterExtra = hujson.Extra{}
	}
	switch v := n.value.Value.(type) {
	case *hujson.Object:
		value.BeforeExtra = hujson.Extra(" ")
		v.Members = append(v.Members, hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: value})
	case *hujson.Array:
		v.Elements = append(v.Elements, value)
	}
	n.first(n.len() - 1).BeforeExtra = hujson.Extra(lead)
	*n.tail() = hujson.Extra(space)
}

// remove takes out item i with its comma and the line break before it.
func (n node) remove(i int) {
	first, last, isLast := n.first(i), n.last(i), i == n.len()-1
	next := n.tail()
	if !isLast {
		next = &n.first(i + 1).BeforeExtra
	}
	after := comments(last.AfterExtra) + string(*next)
	if first != last {
		after = comments(first.AfterExtra) + comments(last.BeforeExtra) + after
	}
	lead := string(first.BeforeExtra)
	before := strings.TrimRight(lead, " \t")
	switch {
	case !strings.HasSuffix(before, "\n"):
		before = strings.TrimSuffix(lead, " ")
		if i == 0 && lead == "" && !isLast {
			after = strings.TrimPrefix(after, " ")
		}
	case !startsLine(after):
		before = lead // what follows must not join a line comment
	default:
		before, _ = cutFinalNewline(before)
		if n.len() == 1 && !n.inline && before == "" && hujson.Extra(after).IsStandard() {
			after = strings.TrimPrefix(trimFirstNewline(after), n.indent)
		}
	}
	if isLast && i > 0 {
		previous := n.last(i - 1)
		if last.AfterExtra == nil {
			before, previous.AfterExtra = string(previous.AfterExtra)+before, nil
		} else if previous.AfterExtra == nil {
			previous.AfterExtra = hujson.Extra{}
		}
	}
	*next = hujson.Extra(before + after)
	switch v := n.value.Value.(type) {
	case *hujson.Object:
		v.Members = slices.Delete(v.Members, i, i+1)
	case *hujson.Array:
		v.Elements = slices.Delete(v.Elements, i, i+1)
	}
}

// splitTail cuts the space before a closing bracket where an item goes: at the
// end of the last line that holds anything.
func splitTail(tail hujson.Extra) (comments, space string) {
	text := string(tail)
	end := len(strings.TrimRight(text, " \t\r\n"))
	if i := strings.IndexByte(text[end:], '\n'); i >= 0 {
		line, _ := cutFinalNewline(text[:end+i+1])
		end = len(line)
	}
	return text[:end], text[end:]
}

// lineIndent returns the indent of what follows space, if that starts a line.
func lineIndent(space hujson.Extra) (string, bool) {
	i := bytes.LastIndexByte(space, '\n')
	indent := string(space[i+1:])
	if i < 0 || strings.Trim(indent, " \t") != "" {
		return "", false
	}
	return indent, true
}

func startsLine(space string) bool { return trimFirstNewline(space) != space }

// comments returns space if it holds a comment, else nothing.
func comments(space hujson.Extra) string {
	if space.IsStandard() {
		return ""
	}
	return string(space)
}
