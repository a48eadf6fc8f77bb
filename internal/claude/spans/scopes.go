package spans

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// Text that is written for several hosts says which of its names are Claude
// Code's. Another host's name in their place would make it false.

const (
	claudeCode = "Claude Code"
	farthest   = 4000 // bytes of a section or a table that its heading speaks for
)

// markClaudes sets [model.Span.OfClaude]. The spans are in order.
func (s *scanner) markClaudes(spans []model.Span) {
	mark := func(from, to int, accepts func(model.Span) bool) {
		i, _ := slices.BinarySearchFunc(spans, from, func(span model.Span, from int) int { return span.Start - from })
		for ; i < len(spans) && spans[i].Start < to; i++ {
			spans[i].OfClaude = spans[i].OfClaude || accepts(spans[i])
		}
	}
	for _, sign := range s.signs[signClaudeCode] {
		i := max(0, sign-len("Claud"))
		if len(spans) == 0 || !strings.HasPrefix(s.text[i:], claudeCode) {
			continue
		}
		end := i + len(claudeCode)
		first, last := s.sentence(i)
		if s.followsCodeFence(i) { // code is not wrapped
			first, last = max(first, i-len(s.before(i))), min(last, end+len(s.after(end)))
		}
		clause := first + strings.LastIndexAny(s.text[first:i], ",;(|") + 1
		opens := onlyLeadsIn(s.text[clause:i])
		if !opens && !isPreposition(s.lastWord(i)) && !strings.HasPrefix(s.text[end:], "'s") {
			continue // as in "ask whether to restart Claude Code"
		}
		mark(first, last, isClaudes)

		// The plugin's own names mostly hold for every host, so they must stand closer.
		switch next := s.skipAny(end, "*_: \t\r"); {
		case !opens:
			mark(max(clause, s.wordsBack(i, 5)), i, isName)
		case s.at(next) == ')':
			mark(max(first, s.wordsBack(i, 3)), i, isName)
		case s.at(next) == '\n' && onlyLeadsIn(s.before(i)):
			mark(end, s.sectionEnd(i, next), isName)
		case s.at(next) == '|' && !s.inHeaderRow(next):
			mark(end, end+len(s.after(end)), isName)
		case s.at(next) != '|':
			mark(end, s.statementEnd(end, last), isName)
		}
		if s.inHeaderRow(end) {
			for from, to := range s.column(i) {
				mark(from, to, isName)
			}
		}
	}
}

func isName(s model.Span) bool {
	switch s.Kind {
	case model.SpanTool, model.SpanAgent, model.SpanCall, model.SpanSlash, model.SpanSkill, model.SpanInstalled:
		return true
	}
	return false
}

// isClaudes reports whether a span names a tool, or an agent that is not the plugin's.
func isClaudes(s model.Span) bool {
	return s.Kind == model.SpanTool || (s.Kind == model.SpanAgent || s.Kind == model.SpanCall) && s.Target == model.Ref{}
}

func isPreposition(word string) bool {
	return oneOf(word, "in", "on", "for", "under", "inside", "within", "with", "using", "like")
}

// onlyLeadsIn reports whether text is no more than marks and words such as "if you are in".
func onlyLeadsIn(text string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		word = strings.Trim(word, "#>*_-+.)0123456789")
		if !isPreposition(word) && !oneOf(word, "", "if", "when", "you", "you're", "are", "running", "and", "but", "or", "e.g") {
			return false
		}
	}
	return true
}

// sentence returns the bounds of the sentence around i, which may be wrapped over lines.
func (s *scanner) sentence(i int) (first, last int) {
	endsAt := func(i int) bool {
		switch s.text[i] {
		case '.', '?', '!':
			return isSpace(s.at(i+1)) && s.at(i-2) != '.'
		case '\n':
			next := s.skipAny(i+1, " \t")
			c := s.at(next)
			return !isLower(c) && c != '(' && (c != '`' || s.at(next+2) == '`') && !strings.HasPrefix(s.text[next:], claudeCode) ||
				strings.TrimSpace(s.before(i)) == ""
		}
		return false
	}
	for first = i; first > max(0, i-2*reach) && !endsAt(first-1); {
		first--
	}
	for last = i; last < min(len(s.text), i+2*reach) && !endsAt(last); {
		last++
	}
	return first, last
}

// wordsBack returns where the last n words before i on its line start.
func (s *scanner) wordsBack(i, n int) int {
	text := s.before(i)
	start := i - len(text)
	for range n {
		text = text[:strings.LastIndexByte(strings.TrimRight(text, " ("), ' ')+1]
	}
	return start + len(text)
}

// statementEnd returns where a sentence turns from Claude Code to other hosts.
func (s *scanner) statementEnd(from, last int) int {
	text := strings.ToLower(s.text[from:max(from, last)])
	for _, turn := range []string{";", "otherwise", "elsewhere", " other "} {
		text, _, _ = strings.Cut(text, turn)
	}
	if i := strings.IndexByte(text, ')'); i >= 0 && !strings.Contains(text[:i], "(") {
		text = text[:i]
	}
	return from + len(text)
}

// sectionEnd returns the end of what a heading or a label at i, on the line that
// ends at end, stands over. A document's title stands over nothing.
func (s *scanner) sectionEnd(i, end int) int {
	text := s.text[end:min(len(s.text), end+farthest)]
	switch line := s.before(i); {
	case strings.HasPrefix(line, "##"):
		text, _, _ = strings.Cut(text, "\n##")
	case strings.HasPrefix(line, "#"):
		return end
	default: // a paragraph, up to the next label like this one
		end = s.skip(end, isSpace)
		text, _, _ = strings.Cut(strings.ReplaceAll(s.text[end:min(len(s.text), end+farthest)], "\n\r", "\n\n"), "\n\n")
		if marks := line[:len(line)-len(strings.TrimLeft(line, " *_-+"))]; marks != "" {
			text, _, _ = strings.Cut(text, "\n"+marks)
		}
	}
	return end + len(text)
}

func (s *scanner) inHeaderRow(i int) bool {
	next := i + len(s.after(i)) + 1
	if !strings.HasPrefix(strings.TrimSpace(s.before(i)), "|") || next >= len(s.text) {
		return false
	}
	return strings.Contains(s.after(next), "--") && strings.Trim(s.after(next), "|-: \r") == ""
}

// column yields the bounds of each cell below the table's heading at i.
func (s *scanner) column(i int) func(yield func(from, to int) bool) {
	return func(yield func(from, to int) bool) {
		n, at := strings.Count(s.before(i), "|"), i+len(s.after(i))+1
		for row := range strings.Lines(s.text[at:min(len(s.text), at+farthest)]) {
			cells := strings.SplitAfter(row, "|")
			if len(cells) <= n {
				return
			}
			from := at + len(strings.Join(cells[:n], ""))
			if at += len(row); !yield(from, from+len(cells[n])) {
				return
			}
		}
	}
}
