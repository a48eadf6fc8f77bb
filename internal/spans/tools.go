package spans

import (
	"encoding/binary"
	"math/bits"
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
	for start := nextUpper(s.text, 0); start < len(s.text); start = nextUpper(s.text, start+1) {
		if c := s.at(start - 1); !isLower(s.at(start+1)) || isWordByte(c) || c == '.' || c == '/' {
			continue
		}
		end := start + 2
		for isLower(s.at(end)) {
			end++
		}
		word := s.text[start:end]
		if isUpper(s.at(end)) {
			word = s.text[start:s.skip(end, isWordByte)]
		} else if !s.isToolWord(end) && (!s.isDelegation(end) || word != "Task" && word != "Agent") {
			continue
		}
		if _, ok := host.ClaudeTool(word); ok {
			s.tool(start, word)
		}
	}
}

// nextUpper returns the offset of the first capital from i on, or len(text).
// It tests eight bytes at a time, since this is the one search of every byte.
func nextUpper(text string, i int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		x := binary.LittleEndian.Uint64([]byte(text[i : i+8]))
		low := x &^ highBits
		if found := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ x & highBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && !isUpper(text[i]) {
		i++
	}
	return i
}

func (s *scanner) isToolWord(i int) bool {
	for s.at(i) == '`' || s.at(i) == '*' {
		i++
	}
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
