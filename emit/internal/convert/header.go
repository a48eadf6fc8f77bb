package convert

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/ceconv/ceconv/model"
)

const maxSkillDescription = 1024 // characters; some clients skip a skill with more

// A Map is a YAML mapping that keeps its order.
type Map struct{ node yaml.Node }

// Text adds a string, unless it is empty. Strings are always quoted, because
// the hosts' YAML readers disagree on what a bare word means.
func (m *Map) Text(key, value string) *Map {
	if value == "" {
		return m
	}
	return m.add(key, &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: Valid(value)})
}

// Word adds a number, a boolean or a keyword of the host's.
func (m *Map) Word(key, value string) *Map {
	return m.add(key, &yaml.Node{Kind: yaml.ScalarNode, Value: value})
}

// Nest adds a mapping, unless it is empty.
func (m *Map) Nest(key string, value *Map) *Map {
	if len(value.node.Content) == 0 {
		return m
	}
	return m.add(key, &value.node)
}

// Comment puts a comment after the last value.
func (m *Map) Comment(text string) { m.node.Content[len(m.node.Content)-1].LineComment = text }

func (m *Map) add(key string, value *yaml.Node) *Map {
	m.node.Kind = yaml.MappingNode
	k := &yaml.Node{Kind: yaml.ScalarNode, Value: Valid(key)}
	if strings.ContainsFunc(key, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }) {
		k.Style = yaml.DoubleQuotedStyle
	}
	m.node.Content = append(m.node.Content, k, value)
	return m
}

// Markdown returns a file with m as its header.
func (m *Map) Markdown(body string) string {
	var out strings.Builder
	out.Grow(len(body) + 512)
	out.WriteString("---\n")
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	Must(encoder.Encode(&m.node))
	Must(encoder.Close())
	out.WriteString("---\n\n")
	out.WriteString(body)
	return out.String()
}

// Valid replaces bytes that are not UTF-8, as Claude Code does on reading.
func Valid(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// Description returns a component's description, or else the first line of
// its text, as Claude Code's menu does. It is never blank, which hosts refuse.
func Description(c *model.Component) string {
	if d := strings.TrimSpace(c.Description); d != "" {
		return Valid(d)
	}
	for line := range strings.Lines(c.Body.Content) {
		if line = strings.TrimSpace(strings.TrimLeft(line, "#-> \t")); line != "" {
			return cut(Valid(line), 200)
		}
	}
	return Valid("The " + c.Name + " " + string(c.Kind))
}

// Owner returns the plugin's name if a menu must show it beside an item, so that
// users find the item by that name as they do in Claude Code. Otherwise it is "".
func (j *Job) Owner(item string) string {
	if j.Plugin.Loose || strings.Contains(item, j.Plugin.Name) {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, j.Plugin.Name)
}

// MenuDescription returns a command's description for a menu that searches those.
func (j *Job) MenuDescription(p *model.Prompt, item string) string {
	if owner := j.Owner(item); owner != "" {
		return "(" + owner + ") " + Description(&p.Component)
	}
	return Description(&p.Component)
}

// SkillHeader returns the header of the SKILL.md for a command or skill.
func (j *Job) SkillHeader(p *model.Prompt, name string) *Map {
	full := j.Description(&p.Component)
	if p.WhenToUse != "" {
		full += " - " + Valid(p.WhenToUse)
	}
	short := cut(full, maxSkillDescription)
	if short != full {
		j.Report(descriptionCut, At(&p.Component, "description"), p.Name,
			"%s %q: its description of %d characters is shortened", p.Kind, p.Name, utf8.RuneCountInString(full))
	}
	return new(Map).Text("name", name).Text("description", short)
}

// cut shortens s to limit characters, at a space if one is near.
func cut(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	s = string([]rune(s)[:limit-1])
	if i := strings.LastIndexAny(s, " \n"); i > len(s)*9/10 {
		s = s[:i]
	}
	return s + "…"
}

// Model returns the host's model for a component, or "" for the session's.
func (j *Job) Model(c *model.Component) string {
	if c.Model == "" || strings.EqualFold(c.Model, "inherit") {
		return ""
	}
	alias, _, _ := strings.Cut(c.Model, "[") // "opus[1m]" is opus with a longer context
	id := cmp.Or(j.Options.Models[c.Model], j.Options.Models[alias])
	if id == "" {
		j.Report(modelUnmapped, At(c, "model"), Label(c)+" ("+c.Model+")", "%s %q will use the session's model, not %s", c.Kind, Label(c), c.Model)
	}
	return Valid(id)
}

// ProviderModel is [Job.Model] for a host that names a model as provider/id.
func (j *Job) ProviderModel(c *model.Component, malformed Loss) string {
	id := j.Model(c)
	if id != "" && !strings.Contains(id, "/") {
		j.Report(malformed, At(c, "model"), Label(c)+" ("+id+")", "%s %q will use the session's model, because %q names no provider", c.Kind, Label(c), id)
		return ""
	}
	return id
}

// ProviderModelOfHook is [Job.ProviderModel] for a prompt or agent hook.
func (j *Job) ProviderModelOfHook(h Hook, malformed Loss) string {
	if h.Model != "" && !strings.Contains(h.Model, "/") {
		j.Report(malformed, h.Source.At, h.Event+" ("+h.Model+")", "a %s hook will use the session's model, because %q names no provider", h.Event, h.Model)
		return ""
	}
	return h.Model
}
