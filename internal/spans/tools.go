package spans

import (
	"strings"

	"github.com/ceconv/ceconv/internal/host"
	"github.com/ceconv/ceconv/model"
)

// tools finds the names of tools. One of several words, such as WebFetch, stands
// for itself; a plain word such as Task needs "tool" or a call after it.
func (s *scanner) tools() {
	for i := range s.each("mcp__") {
		name := strings.TrimRight(s.text[i:s.skip(i, func(c byte) bool { return isWordByte(c) || c == '-' })], "-")
		if _, _, ok := host.SplitMCP(name); ok && !isWordByte(s.at(i-1)) {
			s.tool(i, name)
		}
	}
	text := s.text
	for i := 0; i < len(text); i++ {
		if !isUpper(text[i]) {
			continue
		}
		start := i
		for i < len(text) && isWordByte(text[i]) {
			i++
		}
		if c := s.at(start - 1); i-start < len("Read") || isWordByte(c) || c == '.' || c == '/' || !isLower(text[start+1]) {
			continue
		}
		word := text[start:i]
		compound := strings.ContainsFunc(word[2:], func(r rune) bool { return isUpper(byte(r)) })
		if compound || s.isToolWord(i) || (word == "Task" || word == "Agent") && s.isDelegation(i) {
			if _, ok := host.ClaudeTool(word); ok {
				s.tool(start, word)
			}
		}
	}
}

func (s *scanner) isToolWord(i int) bool {
	i = s.skipAny(i, "`*")
	return s.at(i) == ' ' && s.at(i+1) == 't' && strings.HasPrefix(s.text[i:], " tool") && !isWordByte(s.at(i+len(" tool")))
}

func (s *scanner) isDelegation(i int) bool {
	return s.at(i) == '(' && strings.Contains(s.text[i:min(len(s.text), i+reach)], "subagent_type")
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
