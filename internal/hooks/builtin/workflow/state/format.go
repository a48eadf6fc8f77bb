package state

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/model"
)

const (
	fence = "---"

	ruleDamaged = "state-damaged"
)

// parse reads a state file. Its errors name file.
func parse(file string, content []byte) (*State, error) {
	s := &State{header: &yaml.Node{}}
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, damaged(file, 0, "it is not UTF-8 text; it may have been saved as UTF-16")
	}
	text, hasBOM := strings.CutPrefix(string(content), bom.Mark)
	s.bom, s.crlf = hasBOM, strings.Contains(text, "\r\n")
	header, body, ok := split(strings.ReplaceAll(text, "\r\n", "\n"))
	if !ok {
		return nil, damaged(file, 1, "it does not start with frontmatter between two --- lines")
	}
	s.body = body
	// The blank line stands for the fence, so that YAML's lines are the file's.
	if err := yaml.Unmarshal([]byte("\n"+header), s.header); err != nil {
		return nil, damagedYAML(file, err)
	}
	if len(s.header.Content) == 0 || s.header.Content[0].Kind != yaml.MappingNode {
		return nil, damaged(file, 2, "its frontmatter is not a list of keys and values")
	}
	// A newer format may fail to decode, and its version is the better message.
	var version struct{ Schema int }
	if s.header.Decode(&version) == nil && version.Schema > Schema {
		return nil, newer(model.Pos{File: file, Line: s.line("schema")}, version.Schema)
	}
	if err := s.header.Decode(s); err != nil {
		return nil, damagedYAML(file, err)
	}
	s.RemainingGates = append(Names{}, s.RemainingGates...) // a list in JSON, even if empty
	return s, s.check(file)
}

func split(text string) (header, body string, ok bool) {
	first, rest, _ := strings.Cut(text, "\n")
	if strings.TrimRight(first, " \t") != fence {
		return "", "", false
	}
	end := 0
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == fence {
			return rest[:end], rest[end+len(line):], true
		}
		end += len(line)
	}
	return "", "", false
}

func (s *State) check(file string) error {
	notOneOf := func(key string, value any, allowed string) error {
		return damaged(file, s.line(key), fmt.Sprintf("%s is %q, not one of %s", key, value, allowed))
	}
	switch {
	case s.PlanFile == "":
		return damaged(file, s.line("plan_file"), "it has no plan_file")
	case !slices.Contains(Phases(), s.Phase):
		return notOneOf("phase", s.Phase, join(Phases()))
	case s.Mode != "" && !slices.Contains(Modes(), s.Mode):
		return notOneOf("mode", s.Mode, join(Modes()))
	case s.Scope != "" && !slices.Contains(Scopes(), s.Scope):
		return notOneOf("scope", s.Scope, join(Scopes()))
	}
	return nil
}

func (s *State) line(key string) int {
	mapping := s.header.Content[0]
	if i := indexOf(mapping, key); i >= 0 {
		return mapping.Content[i].Line
	}
	return 1
}

func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// format returns the file for s.
func (s *State) format() ([]byte, error) {
	var before, after yaml.Node
	if err := after.Encode(s); err != nil {
		return nil, err
	}
	if s.header == nil {
		s.header = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{&after}}
	} else {
		var was State
		if err := cmp.Or(s.header.Decode(&was), before.Encode(&was)); err != nil {
			return nil, err
		}
		merge(s.header.Content[0], &before, &after)
	}
	var header bytes.Buffer
	encoder := yaml.NewEncoder(&header)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(s.header), encoder.Close()); err != nil {
		return nil, err
	}
	text := fence + "\n" + header.String() + fence + "\n" + s.body
	if s.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if s.bom {
		text = bom.Mark + text
	}
	return []byte(text), nil
}

// merge makes in the written mapping the changes that lead from before to
// after. Keys that neither has are the user's, and stay, as do comments.
func merge(written, before, after *yaml.Node) {
	for i := 0; i < len(before.Content); i += 2 {
		key := before.Content[i].Value
		if at := indexOf(written, key); at >= 0 && indexOf(after, key) < 0 {
			written.Content = slices.Delete(written.Content, at, at+2)
		}
	}
	for i := 0; i < len(after.Content); i += 2 {
		key, value := after.Content[i], after.Content[i+1]
		at := indexOf(written, key.Value)
		if at < 0 {
			written.Content = append(written.Content, key, value)
			continue
		}
		old, was := written.Content[at+1], &yaml.Node{}
		if j := indexOf(before, key.Value); j >= 0 {
			was = before.Content[j+1]
		}
		switch {
		case same(was, value):
		case old.Kind == yaml.MappingNode && value.Kind == yaml.MappingNode:
			merge(old, was, value)
		default:
			keepItems(old, was, value)
			value.Anchor = old.Anchor
			if value.Kind == yaml.ScalarNode || len(value.Content) == 0 {
				value.LineComment = old.LineComment
			} else if old.Kind == yaml.SequenceNode && len(old.Content) > 0 {
				value.Style, value.LineComment = old.Style, old.LineComment
			}
			written.Content[at+1] = value
		}
	}
}

// keepItems puts each unchanged item of a list into after as it was written.
func keepItems(written, before, after *yaml.Node) {
	if written.Kind != yaml.SequenceNode || len(written.Content) != len(before.Content) {
		return
	}
	next := 0
	for i, item := range after.Content {
		if j := slices.IndexFunc(before.Content[next:], func(was *yaml.Node) bool { return same(was, item) }); j >= 0 {
			after.Content[i] = written.Content[next+j]
			next += j + 1
		}
	}
}

func same(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, same)
}

func damaged(file string, line int, cause string) model.Diagnostic {
	return model.Diagnostic{
		Rule: ruleDamaged, Severity: model.Error, Pos: model.Pos{File: file, Line: line},
		What: "the state file is damaged: " + cause,
		Why:  "ceconv cannot tell which gates remain, and it overwrites no file that it cannot read.",
		Fix:  "Mend the file by hand, or move it away and run `ceconv state start PLAN` again.",
	}
}

func damagedYAML(file string, err error) error {
	cause := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:\n")
	cause, _, _ = strings.Cut(strings.TrimSpace(cause), "\n")
	line := 2
	if _, err := fmt.Sscanf(cause, "line %d:", &line); err == nil {
		_, cause, _ = strings.Cut(cause, ": ")
	}
	if strings.HasPrefix(cause, "mapping values") {
		cause = `a value that holds ": " needs quotes around it`
	} else if strings.HasPrefix(cause, "cannot unmarshal") {
		cause = "this key takes another kind of value (" + cause + ")"
	}
	return damaged(file, line, cause)
}

func newer(at model.Pos, schema int) error {
	return model.Diagnostic{
		Rule: "state-version", Severity: model.Error, Pos: at,
		What: fmt.Sprintf("the file has schema %d, and this ceconv reads up to %d", schema, Schema),
		Why:  "A newer ceconv wrote it, and this one could lose what it does not understand.",
		Fix:  "Upgrade ceconv.",
	}
}
