package spans

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

func (s *scanner) isAgent(name string) bool {
	_, own := s.lookup(name, s.agents)
	claudes, ok := toolset.Agent(name)
	return own || ok && claudes == name
}

func (s *scanner) referToAgent(kind model.SpanKind, start, end int, name string) {
	target, _ := s.lookup(name, s.agents)
	s.refer(kind, start, end, name, target)
}

// calls finds "Task name(work)". A name that is no agent's counts only if it is
// shaped like one or opens a step, and "Task list(s)" never does.
func (s *scanner) calls() {
	for _, i := range slices.Concat(s.signs[signTask], s.signs[signAgent]) {
		from := s.skip(i, isWordByte) + 1
		if s.at(from-1) != ' ' || isWordByte(s.at(i-1)) {
			continue
		}
		name := s.name(from, s.isAgent)
		end := from + len(name)
		bracket := name != "" && s.at(end) == '(' && !strings.HasPrefix(s.text[end:], "(s)")
		quote := strings.HasPrefix(s.text[end:], `: "`)
		if (bracket || quote) && s.isAgent(name) || bracket && s.at(i) == 'T' && isLower(name[0]) && (strings.ContainsAny(name, "-:") || s.isStep(i)) {
			s.referToAgent(model.SpanCall, i, end, name)
		}
	}
}

// agentMention handles the "@agent-name" at i.
func (s *scanner) agentMention(i int) {
	from := i + len("@agent-")
	name := s.name(from, s.isAgent)
	end := from + len(name)
	if name == "" || isWordByte(s.at(i-1)) || s.at(end) == '/' || s.at(end) == '.' && isWordByte(s.at(end+1)) {
		return
	}
	if whole := "agent-" + name; !s.isAgent(name) && s.isAgent(whole) {
		name = whole
	}
	s.referToAgent(model.SpanAgent, i, end, name)
}

// agentTypes finds the key subagent_type, and the name that it is given.
func (s *scanner) agentTypes() {
	const key = "subagent_type"
	for _, word := range s.signs[signAgentWord] {
		i := max(word-len("sub"), 0)
		end := i + len(key)
		if !strings.HasPrefix(s.text[i:], key) || isWordByte(s.at(i-1)) || isWordByte(s.at(end)) {
			continue
		}
		s.add(model.SpanTool, i, end, key)

		from := s.skipAny(s.skipAny(end, "`*\"'"), " \t")
		assigned := s.at(from) == ':' || s.at(from) == '='
		from = s.skipAny(from, ":=* \t")
		for _, link := range []string{"to ", "of ", "set to "} {
			if strings.HasPrefix(s.text[from:], link) {
				from += len(link)
			}
		}
		open := s.skipAny(from, "`\"'\\")
		name := s.name(open, s.isAgent)
		last := open + len(name)
		quoted := open > from && strings.IndexByte("`\"'\\", s.at(last)) >= 0
		if name != "" && (s.isAgent(name) && !strings.ContainsRune("{[<$", rune(s.at(last+1))) || quoted || assigned && strings.ContainsAny(name, "-:") && !isNameByte(s.at(last))) {
			s.referToAgent(model.SpanAgent, open, last, name)
		}
	}
}

// isStep reports whether i opens a line of prose or an item of a list.
func (s *scanner) isStep(i int) bool {
	return strings.Trim(s.before(i), " \t-*0123456789.)") == "" && !s.inBlock(i)
}

// delegation finds the first words that have the model start agents, and need
// name none: "Launch 4 agents in parallel".
func (s *scanner) delegation() {
	if s.self.Kind == model.KindAgent { // it can start none in Claude Code
		return
	}
	for _, i := range s.signs[signAgentWord] {
		start, end := s.nameBefore(i), s.skip(i, isWordByte)
		noun := strings.ToLower(s.text[start:end])
		if !oneOf(strings.TrimSuffix(noun, "s"), "agent", "subagent", "sub-agent") || s.at(end) == '-' || s.at(end) == '/' {
			continue
		}
		several := strings.HasSuffix(noun, "s")
		if (several || s.prompt != nil) && s.handsOver(start, end, several) && !s.followsCodeFence(i) {
			s.add(model.SpanDelegation, start, end, "")
			return
		}
	}
}

func (s *scanner) handsOver(start, end int, several bool) bool {
	const nearby = 6 // words
	// Texts about building agents use the plain verbs too.
	plain, certain := false, s.at(start)|' ' == 's'
	for word := range strings.FieldsSeq(strings.ToLower(s.text[s.wordsBack(start, nearby):start])) {
		switch word = strings.Trim(word, "*_`(),:"); word {
		case "launch", "spawn", "dispatch", "delegate", "launching", "spawning", "dispatching", "fan", "kick":
			return true
		case "use", "run", "start", "have", "send", "ask", "invoke", "call", "execute":
			plain = true
		case "haiku", "sonnet", "opus", "parallel", "concurrent", "background":
			certain = true
		}
	}
	if plain && certain || !several {
		return plain && certain
	}
	rest := strings.ToLower(s.after(end))
	return strings.Contains(rest, "parallel") || strings.Contains(rest, "concurrently") || strings.Contains(rest, "simultaneously")
}
