package configedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFile is a TOML file as a row of statements, beside what they mean. It
// sets tables two levels down, such as [mcp_servers.docs], and strings anywhere.
type tomlFile struct {
	style
	statements []statement
	tail       string // after the last statement
	data       map[string]any
}

// A statement is a table's header or a key with its value.
type statement struct {
	gap    string // the space and comments before it
	text   string
	key    []string // from the top of the file
	header bool
}

func (s statement) under(key []string) bool {
	return len(s.key) >= len(key) && slices.Equal(s.key[:len(key)], key)
}

func parseTOML(text string, s style) (Document, error) {
	d, err := readTOML(text)
	if err != nil {
		syntax := &SyntaxError{Reason: strings.TrimPrefix(err.Error(), "toml: ")}
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			syntax.Line, _ = at.Position()
			// The decoder would name only the first byte of one.
			if lines := strings.Split(text, "\n"); syntax.Line <= len(lines) && strings.Contains(lines[syntax.Line-1], "\u00a0") {
				syntax.Reason = "the line has a no-break space: " + syntax.Reason
			}
		}
		return nil, syntax
	}
	d.style = s
	return d, nil
}

func readTOML(text string) (d *tomlFile, err error) {
	statements, tail, whole := splitTOML(text)
	d = &tomlFile{statements: statements, tail: tail}
	d.data, err = decodeTOML(text, statements, whole)
	return d, err
}

// splitTOML cuts TOML into statements, up to the first that does not parse.
func splitTOML(text string) (statements []statement, tail string, whole bool) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table []string
	done := 0
	for parser.NextExpression() {
		expression := parser.Expression()
		key, start, end := tomlKey(expression)
		s := statement{header: expression.Kind != unstable.KeyValue}
		if s.header {
			start = len(strings.TrimRight(strings.TrimRight(text[:start], " \t"), "["))
			end = len(text) - len(strings.TrimLeft(strings.TrimLeft(text[end:], " \t"), "]"))
			table, s.key = key, key
		} else {
			end = start + int(expression.Raw.Length)
			s.key = slices.Concat(table, key)
		}
		s.gap, s.text, done = text[done:start], text[start:end], end
		statements = append(statements, s)
	}
	return statements, text[done:], parser.Error() == nil
}

func tomlKey(n *unstable.Node) (key []string, start, end int) {
	for parts := n.Key(); parts.Next(); {
		part := parts.Node()
		if key == nil {
			start = int(part.Raw.Offset)
		}
		key, end = append(key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return key, start, end
}

func (d *tomlFile) lookup(key []string) (any, bool) {
	var value any = d.data
	for _, name := range key {
		table, _ := value.(map[string]any)
		if value = table[name]; value == nil {
			return nil, false
		}
	}
	return value, true
}

func (d *tomlFile) Has(key []string) bool {
	_, ok := d.lookup(key)
	return ok
}

func (d *tomlFile) Keys(key []string) []string {
	value, _ := d.lookup(key)
	table, _ := value.(map[string]any)
	return slices.Sorted(maps.Keys(table))
}

func (d *tomlFile) Get(key []string) (Value, bool) {
	data, ok := d.lookup(key)
	if !ok {
		return Value{}, false
	}
	value := Value{Data: data}
	for i, s := range d.statements {
		if !s.under(key) {
			continue
		}
		gap := *d.gapAfter(i)
		if i+1 == len(d.statements) || !d.statements[i+1].under(key) {
			gap, _, _ = strings.Cut(gap, "\n")
		}
		value.Commented = value.Commented || strings.Contains(gap, "#") || hasComment(s.text)
	}
	return value, true
}

// hasComment reports whether a statement of several lines has a comment in it.
func hasComment(text string) bool {
	if !strings.Contains(text, "#") || !strings.Contains(text, "\n") {
		return false
	}
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(text))
	var search func(*unstable.Node) bool
	search = func(n *unstable.Node) bool {
		for children := n.Children(); children.Next(); {
			if search(children.Node()) {
				return true
			}
		}
		return n.Kind == unstable.Comment
	}
	return parser.NextExpression() && search(parser.Expression())
}

func (d *tomlFile) gapAfter(i int) *string {
	if i+1 < len(d.statements) {
		return &d.statements[i+1].gap
	}
	return &d.tail
}

// endLine drops the rest of statement i's line, and returns the gap that is left.
func (d *tomlFile) endLine(i int) *string {
	gap := d.gapAfter(i)
	*gap = (*gap)[strings.IndexAny(*gap+"\n", "\r\n"):]
	return gap
}

func (d *tomlFile) Set(key []string, value json.RawMessage) error {
	if text := ""; bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil {
		return d.setText(key, text)
	}
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	if len(key) != 2 || decoder.Decode(&fields) != nil || fields == nil {
		return fmt.Errorf("%s is not a table two levels down", strings.Join(key, "."))
	}
	parent, ok := d.data[key[0]].(map[string]any)
	if !ok && d.data[key[0]] != nil {
		return ErrNoPlace
	}
	meant := map[string]any{}
	if err := toml.Unmarshal([]byte(encodeTOML(fields)), &meant); err != nil {
		return err
	}
	if s := d.inlineParent(key); s != nil {
		s.text = setInline(s.text, key[1], encodeTOML(map[string]any{key[1]: fields}))
	} else {
		kept := d.sameSubtables(key, meant)
		for _, s := range kept {
			delete(fields, s.key[2])
		}
		d.setTable(key, "["+encodeKey(key[0])+"."+encodeKey(key[1])+"]\n"+encodeTOML(fields), kept)
	}
	if parent == nil {
		parent = map[string]any{}
		d.data[key[0]] = parent
	}
	parent[key[1]] = meant
	return nil
}

// sameSubtables returns the tables below key that have headers of their own and
// do not change. They stay as they are written, for the host that adds to them.
func (d *tomlFile) sameSubtables(key []string, meant map[string]any) (kept []statement) {
	value, _ := d.lookup(key)
	old, _ := value.(map[string]any)
	stays, header := map[string]bool{}, 0
	for name := range old {
		stays[name] = reflect.DeepEqual(old[name], meant[name])
	}
	for _, s := range d.statements {
		if s.header {
			header = len(s.key)
		}
		if s.under(key) && len(s.key) > 2 {
			stays[s.key[2]] = stays[s.key[2]] && header > 2
			s.gap = d.newline
			if s.header {
				s.gap += d.newline
			}
			kept = append(kept, s)
		}
	}
	return slices.DeleteFunc(kept, func(s statement) bool { return !stays[s.key[2]] })
}

// setTable puts a table where the old one was, or else at the end of the file.
func (d *tomlFile) setTable(key []string, text string, subtables []statement) {
	table, _, _ := splitTOML(strings.ReplaceAll(text, "\n", d.newline))
	table = append(table, subtables...)
	at := -1
	if d.Has(key) {
		at = slices.IndexFunc(d.statements, func(s statement) bool { return s.under(key) })
	}
	if at >= 0 && d.statements[at].header {
		d.endLine(at)
		d.removeStatements(key, at+1)
		table[0].gap = d.statements[at].gap
		d.statements = slices.Replace(d.statements, at, at+1, table...)
		return
	}
	if at >= 0 {
		d.removeStatements(key, 0)
	}
	if len(d.statements) == 0 && d.tail == "" {
		d.tail = d.newline
	} else {
		// A file that has no final line break stays so.
		var before string
		before, d.tail = cutFinalNewline(d.tail)
		table[0].gap = before + d.newline + d.newline
	}
	d.statements = append(d.statements, table...)
}

// removeStatements takes out those under key from index from on, each with the
// line break before it, and a header with its blank line too.
func (d *tomlFile) removeStatements(key []string, from int) {
	for i := len(d.statements) - 1; i >= from; i-- {
		s := d.statements[i]
		if !s.under(key) {
			continue
		}
		next := d.endLine(i)
		before, newline := cutFinalNewline(strings.TrimRight(s.gap, " \t"))
		switch {
		case newline == "": // the first line of the file
			*next = trimFirstNewline(trimFirstNewline(*next))
		case s.header:
			before, _ = cutFinalNewline(before)
		}
		*next = before + *next
		d.statements = slices.Delete(d.statements, i, i+1)
	}
}

func (d *tomlFile) Delete(key []string) {
	if value, ok := d.lookup(key); ok && len(key) != 2 && !isTable(value) {
		d.deleteText(key)
		return
	}
	parent, _ := d.data[key[0]].(map[string]any)
	if len(key) != 2 || parent[key[1]] == nil {
		return
	}
	delete(parent, key[1])
	if s := d.inlineParent(key); s != nil {
		s.text = deleteInline(s.text, key[1])
		return
	}
	d.removeStatements(key, 0)
	if len(parent) == 0 && !slices.ContainsFunc(d.statements, func(s statement) bool { return s.under(key[:1]) }) {
		delete(d.data, key[0])
	}
}

func (d *tomlFile) Bytes() ([]byte, error) {
	var text strings.Builder
	for _, s := range d.statements {
		text.WriteString(s.gap)
		text.WriteString(s.text)
	}
	text.WriteString(d.tail)
	// They are compared as text too, because NaN is not equal to itself.
	again, err := readTOML(text.String())
	if err != nil || !reflect.DeepEqual(again.data, d.data) && encodeTOML(again.data) != encodeTOML(d.data) {
		return nil, errGarbled
	}
	return []byte(d.bom + text.String()), nil
}

// encodeTOML returns one line for each field. It is given only what a decoder
// made, so the one failure is a null in a list, which Set's parse then meets.
func encodeTOML(fields map[string]any) string {
	var text strings.Builder
	if err := toml.NewEncoder(&text).SetTablesInline(true).SetMarshalJSONNumbers(true).Encode(fields); err != nil {
		return err.Error()
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func encodeKey(name string) string {
	return strings.TrimSuffix(encodeTOML(map[string]any{name: 0}), " = 0")
}
