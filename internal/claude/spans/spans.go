// Package spans finds the places in a plugin's Markdown that mean something to
// Claude Code: placeholders, and references to components, tools and files.
//
// One pass lists short signs such as "$" and "](", which is much faster than
// parsing, and a finder for each kind looks around those. Markdown is parsed only
// when a candidate's meaning depends on whether it stands in a code block.
package spans

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/model"
)

// limit bounds the memory that one plugin's spans take, to about 30 MB.
const limit = 200_000

// Find sets the spans of every text in a plugin. It gives up, and reports false,
// if there are more than 200,000.
func Find(p *model.Plugin) bool {
	names := indexNames(p)
	var scanners []scanner
	scan := func(text *model.Text, s scanner) {
		s.names, s.text, s.out = names, text.Content, text
		scanners = append(scanners, s)
	}
	for _, a := range p.Agents {
		scan(&a.Body, scanner{self: a.Ref(), dir: path.Dir(a.Path)})
	}
	for _, prompt := range slices.Concat(p.Commands, p.Skills) {
		scan(&prompt.Body, scanner{self: prompt.Ref(), dir: path.Dir(prompt.Path), prompt: prompt, inSkill: prompt.Dir != ""})
	}
	for _, f := range p.Files {
		if f.Text != nil {
			scan(f.Text, scanner{dir: path.Dir(f.Path), inSkill: true})
		}
	}
	var spare sync.Pool
	var total atomic.Int64
	parallel.Each(len(scanners), func(i int) {
		if total.Load() > limit {
			return
		}
		s := &scanners[i]
		if s.lists, _ = spare.Get().(*lists); s.lists == nil {
			s.lists = new(lists)
		}
		s.out.Spans = s.scan(max(s.out.At.Line, 1))
		total.Add(int64(len(s.found)))
		spare.Put(s.lists)
	})
	return total.Load() <= limit
}

// A scanner finds the spans of one text.
type scanner struct {
	*names
	out     *model.Text
	text    string
	dir     string        // the text's folder in the plugin
	self    model.Ref     // the component whose body it is
	prompt  *model.Prompt // set where arguments and inline commands work
	inSkill bool

	*lists
	blocks *[]block // nil until they are needed
	code   codeState

	installed []int // where each installed path starts
}

// lists are a scanner's working memory, which the next one reuses.
type lists struct {
	signs [signCount][]int // the offsets of each
	found []model.Span
}

func (s *scanner) scan(firstLine int) []model.Span {
	signs().find(s.text, &s.signs)
	s.found = s.found[:0]
	s.placeholders()
	s.inlineCommands()
	s.installedPaths()
	s.attachments()
	s.calls()
	s.agentTypes()
	s.slashes()
	s.mentions()
	s.delegation()
	s.tools()
	s.links()

	// Of two that overlap, the earlier wins, then the longer, then the first found.
	slices.SortStableFunc(s.found, func(a, b model.Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	spans := slices.Grow([]model.Span(nil), len(s.found))
	line, counted, innerEnd := firstLine, 0, 0
	for _, span := range s.found {
		line += strings.Count(s.text[counted:span.Start], "\n")
		span.Line, counted = line, span.Start
		switch last := len(spans) - 1; {
		case last < 0 || span.Start >= spans[last].End:
			spans = append(spans, span)
		case spans[last].Kind == model.SpanInline && isPlaceholder(span.Kind) && span.Start >= innerEnd:
			spans[last].Inner, innerEnd = append(spans[last].Inner, span), span.End
		}
	}
	s.markClaudes(spans)
	return spans
}

func isPlaceholder(kind model.SpanKind) bool {
	return kind == model.SpanVariable || kind == model.SpanArgument || kind == model.SpanEscape || kind == model.SpanInstalled
}

func (s *scanner) add(kind model.SpanKind, start, end int, name string) *model.Span {
	s.found = append(s.found[:min(len(s.found), limit)], model.Span{Kind: kind, Start: start, End: end, Name: name})
	return &s.found[len(s.found)-1]
}

func (s *scanner) refer(kind model.SpanKind, start, end int, name string, target model.Ref) {
	span := s.add(kind, start, end, name)
	span.Target = target
	span.Aside = target == s.self && target != model.Ref{} || s.isAside(start)
}
