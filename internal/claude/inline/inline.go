// Package inline does to a prompt what Claude Code does where inline commands may not run.
package inline

import (
	"slices"

	"github.com/ceconv/ceconv/model"
)

// Drop puts a notice in the place of each inline command, and returns their lines. It
// changes nothing that c shares with a copy.
func Drop(c *model.Prompt) (lines []int) {
	c.Body.Spans = slices.Clone(c.Body.Spans)
	for i, s := range c.Body.Spans {
		if s.Kind == model.SpanInline {
			c.Limited, lines = true, append(lines, s.Line)
			c.Body.Spans[i] = model.Span{Kind: model.SpanEscape, Start: s.Start, End: s.End, Line: s.Line, Name: "[inline commands are switched off]"}
		}
	}
	return lines
}
