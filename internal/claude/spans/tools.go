package spans

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

// tools finds the names of tools. One of several words, such as WebFetch, stands
// for itself; a plain word such as Task needs "tool" or a call after it.
func (s *scanner) tools() {
	for _, end := range s.signs[signMCP] {
		i := max(end-len("mc"), 0)
		name := strings.TrimRight(s.text[i:s.skip(i, func(c byte) bool { return isWordByte(c) || c == '-' })], "-")
		if _, _, ok := toolset.SplitMCP(name); ok && !isWordByte(s.at(i-1)) {
			s.tool(i, name)
		}
	}
	end := 0
	for _, i := range s.signs[signHump] {
		if i >= end {
			end = s.skip(i, isWordByte)
			s.toolBefore(end)
		}
	}
	for _, i := range s.signs[signToolWord] {
		if !isWordByte(s.at(i + len(" tool"))) {
			s.toolBefore(len(strings.TrimRight(s.text[:i], "`*")))
		}
	}
	for _, i := range slices.Concat(s.signs[signTask], s.signs[signAgent]) {
		if end := s.skip(i, isWordByte); s.at(end) == '(' && strings.Contains(s.text[i:min(len(s.text), i+reach)], "subagent_type") {
			s.toolBefore(end)
		}
	}
}

// toolBefore adds the word that ends at end, if it is a tool's name.
func (s *scanner) toolBefore(end int) {
	start := end
	for start > end-reach && isWordByte(s.at(start-1)) {
		start--
	}
	if c := s.at(start - 1); start < end && isUpper(s.text[start]) && c != '.' && c != '/' {
		if _, ok := toolset.Lookup(s.text[start:end]); ok {
			s.tool(start, s.text[start:end])
		}
	}
}

func (s *scanner) tool(i int, name string) {
	// A line of a header or a hooks file, shown as an example, must stay valid for Claude Code.
	if before := s.before(i); strings.Contains(before, "tools:") || strings.Contains(before, "disallowedTools") || strings.Contains(before, `"matcher"`) {
		if lead := strings.TrimLeft(before, " \t`\"-"); oneOf(lead[:max(strings.IndexAny(lead, `:"`), 0)], "tools", "allowed-tools", "disallowed-tools", "disallowedTools", "matcher") {
			return
		}
	}
	s.add(model.SpanTool, i, i+len(name), name)
}
