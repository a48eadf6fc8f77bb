package spans

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// placeholders finds what Claude Code replaces after a dollar sign. Code blocks
// give no protection from that.
func (s *scanner) placeholders() {
	for _, i := range s.signs[signDollar] {
		if s.at(i+1) == '{' {
			s.variable(i)
		} else if s.prompt != nil {
			s.argument(i)
		}
	}
}

func (s *scanner) variable(i int) {
	name, _, closed := strings.Cut(s.after(i+2), "}")
	switch {
	case !closed:
		return
	case oneOf(name, "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR"):
	case oneOf(name, "CLAUDE_SESSION_ID", "CLAUDE_EFFORT") && s.prompt != nil:
	case name == "CLAUDE_SKILL_DIR" && s.inSkill:
	case strings.HasPrefix(name, "user_config.") && len(name) > len("user_config.") && !strings.ContainsAny(name, " $`"):
	default:
		return
	}
	s.add(model.SpanVariable, i, i+len("${}")+len(name), name)
}

func (s *scanner) argument(i int) {
	end := s.skip(i+1, isWordByte)
	backslashes := len(s.before(i)) - len(strings.TrimRight(s.before(i), `\`))
	word, name, index := s.text[i+1:end], "", -1
	switch declared := slices.Index(s.prompt.Arguments, word); {
	case declared >= 0 && word != "" && !isDigit(word[0]):
		name, index = word, declared
	case strings.HasPrefix(word, "ARGUMENTS"):
		end = i + len("$ARGUMENTS")
		if last := s.skip(end+1, isDigit); s.at(end) == '[' && last > end+1 && last < end+4 && s.at(last) == ']' {
			index, _ = strconv.Atoi(s.text[end+1 : last])
			end = last + 1
		}
	case len(word) == 1 && isDigit(word[0]) && !s.isPrice(end) && !s.isCell(i) && !s.inAwkPrint(i):
		index = int(word[0] - '0')
	case backslashes != 1 || !isDigit(s.at(i+1)): // even a price loses its backslash
		return
	}
	if backslashes == 1 {
		s.add(model.SpanEscape, i-1, end, s.text[i:end])
	}
	if backslashes%2 == 1 {
		return
	}
	span := s.add(model.SpanArgument, i, end, name)
	span.Index = index
	// In a code block, "$1" is most often the shell's own.
	span.Aside = end == i+len("$1") && name == "" && s.inBlock(i)
}

// isPrice reports whether a digit that ends at i goes on, as in $1.50 or $1,000.
func (s *scanner) isPrice(i int) bool {
	return (s.at(i) == '.' || s.at(i) == ',') && isDigit(s.at(i+1))
}

// isCell reports whether the dollar sign at i follows a word of up to three capitals,
// as in a spreadsheet's $B$3 or in US$5. Claude Code leaves those alone.
func (s *scanner) isCell(i int) bool {
	start := i
	for i-start < len("XFD") && isUpper(s.at(start-1)) {
		start--
	}
	return start < i && !isWordByte(s.at(start-1))
}

// inAwkPrint reports whether i is in awk '{print ...}', the one program that
// Claude Code leaves alone.
func (s *scanner) inAwkPrint(i int) bool {
	before := s.before(i)
	quote := strings.LastIndexByte(before, '\'')
	return quote >= 0 && strings.Contains(before[:quote], "awk") &&
		strings.Contains(before[quote:], "print") && strings.Contains(s.after(i), "'")
}

// inlineCommands finds !`command`, and fences that open with an exclamation mark.
func (s *scanner) inlineCommands() {
	if s.prompt == nil {
		return
	}
	for _, form := range []struct {
		sign        sign
		open, close string
	}{{signInline, "!`", "`"}, {signInlineFence, "```!", "```"}} {
		done := 0
		for _, i := range s.signs[form.sign] {
			i -= len(form.open) - len("`!") // the sign is how it ends
			if i < done || !isSpace(s.at(i-1)) || !strings.HasPrefix(s.text[i:], form.open) {
				continue
			}
			from := i + len(form.open)
			inside, _, closed := strings.Cut(s.text[from:], form.close)
			if !closed {
				break
			}
			if command := strings.TrimSpace(inside); command != "" {
				done = from + len(inside) + len(form.close)
				s.add(model.SpanInline, i, done, command)
			}
		}
	}
}

// attachments finds @path. Claude Code attaches whatever file exists, so only
// what looks like a file's path counts here, and not a package or a person.
func (s *scanner) attachments() {
	for _, i := range s.signs[signAt] {
		if rest := s.text[i+1:]; strings.HasPrefix(rest, "agent-") {
			s.agentMention(i)
			continue
		} else if s.prompt == nil || !isSpace(s.at(i-1)) {
			continue
		}
		end := s.skip(i+1, func(c byte) bool { return isWordByte(c) || strings.IndexByte("./-~", c) >= 0 })
		name := strings.TrimRight(s.text[i+1:end], ".")
		dot := strings.LastIndexByte(name, '.')
		_, isInstalled := slices.BinarySearch(s.installed, i+1)
		switch {
		case name == "" && s.at(i+1) == '$' && (isWordByte(s.at(i+2)) || strings.HasPrefix(s.text[i+2:], "{CLAUDE_")),
			isInstalled:
			s.add(model.SpanAttachment, i, i+1, "") // the path is a placeholder of its own
		case dot > strings.LastIndexByte(name, '/') && len(name)-dot <= len(".json")+1 && s.at(end) != '(' && !s.inBlock(i):
			s.add(model.SpanAttachment, i, i+1+len(name), name)
		}
	}
}
