package convert

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

// A plugin mentions its components in more ways than spans can be sure of. That
// matters only where one has a new name, since the old one may now be another's.

// A renaming is a component that the host does not know by its short name.
type renaming struct {
	source   model.Ref
	old, now string

	// distinct is set if the old name can mean nothing but this agent. A single
	// word may be plain English, and a skill may be named after a program.
	distinct bool
}

func (j *Job) listRenamed() (list []renaming) {
	for _, a := range j.Plugin.Agents {
		item, ok := j.Item(a.Ref(), model.KindAgent)
		old := Label(&a.Component)
		if ok && item.Name != old && !j.hasItem(model.KindAgent, old) {
			list = append(list, renaming{a.Ref(), old, item.Name, hasWords(old) && j.findPrompt(old) == nil && old != j.Plugin.Name})
		}
	}
	for _, p := range j.Plugin.Skills {
		if item, ok := j.promptItem(p.Ref(), model.KindSkill); ok && item.Name != p.Name && !j.Options.Prefix {
			list = append(list, renaming{source: p.Ref(), old: p.Name, now: item.Name})
		}
	}
	return list
}

func (j *Job) hasItem(kind model.Kind, name string) bool {
	return slices.ContainsFunc(j.Bundle.Items, func(item emit.Item) bool { return item.Kind == kind && item.Name == name })
}

func hasWords(name string) bool { return strings.ContainsAny(name, "-_") }

// mayMention leaves out the names with a hyphen that a text lacks. With a prefix every
// agent is renamed, and one pass is quicker than a search for each.
func mayMention(text string, renamed []renaming) []renaming {
	const few = 3
	if len(renamed) <= few {
		return renamed
	}
	words := map[string]bool{}
	for from := 0; ; {
		at := strings.IndexByte(text[from:], '-')
		if at < 0 {
			break
		}
		start := len(strings.TrimRightFunc(text[:from+at], IsWord))
		from = len(text) - len(strings.TrimLeftFunc(text[from+at:], IsWord))
		words[text[start:from]] = true
	}
	return slices.DeleteFunc(slices.Clone(renamed), func(n renaming) bool {
		return strings.Contains(n.old, "-") && !words[n.old] && strings.TrimFunc(n.old, IsWord) == ""
	})
}

// spans returns the text's spans, with one more for each bare mention of a renamed
// agent. Where a mention may mean something else, it gets a note instead.
func (r *rendering) spans() []model.Span {
	text, spans := r.Text.Content, r.Text.Spans
	for _, n := range mayMention(text, r.renamed) {
		// Files beside skills are most of a plugin's text, and mostly about programs.
		if n.source.Kind == model.KindSkill && (r.side || r.Prompt != nil && n.source == r.Prompt.Ref()) {
			continue
		}
		fences, counted := 0, 0
		for i := range toolset.Mentions(text, n.old) {
			fences, counted = fences+strings.Count(text[counted:i], "```"), i
			k, _ := slices.BinarySearchFunc(r.Text.Spans, i+1, func(s model.Span, offset int) int { return s.End - offset })
			setOff := i > 0 && strings.IndexByte("`*\"", text[i-1]) >= 0
			switch {
			case k < len(r.Text.Spans) && r.Text.Spans[k].Start < i+len(n.old):
			case n.distinct && fences%2 == 0:
				if len(spans) == len(r.Text.Spans) {
					spans = slices.Clone(spans)
				}
				spans = append(spans, model.Span{Kind: model.SpanAgent, Start: i, End: i + len(n.old), Name: n.old, Target: n.source, Aside: true})
			case r.Agent != nil && n.source == r.Agent.Ref():
			case setOff || hasWords(n.old) || n.source.Kind == model.KindAgent && !r.Dialect.Reserves(model.KindAgent, n.old):
				r.note("Where this text means the " + string(n.source.Kind) + " " + Code(n.old) + ", its name here is " + Code(n.now) + ".")
			}
		}
	}
	if len(spans) > len(r.Text.Spans) {
		slices.SortFunc(spans, func(a, b model.Span) int { return a.Start - b.Start })
	}
	return spans
}

// Description returns a component's description, in which the model reads when
// to start which agent.
func (j *Job) Description(c *model.Component) string {
	text := Description(c)
	for _, n := range j.renamed {
		if n.source.Kind != model.KindAgent {
			continue
		}
		for _, i := range slices.Backward(slices.Collect(toolset.Mentions(text, n.old))) {
			if rest := text[i+len(n.old):]; n.distinct || strings.HasPrefix(strings.TrimLeft(rest, "`*"), " agent") {
				text = text[:i] + n.now + rest
			}
		}
	}
	return text
}
