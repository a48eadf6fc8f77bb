package spans

import (
	"strings"

	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

// mentions finds the bare names of the plugin's components, which must follow
// when one is renamed. A name may be a common word, so it needs a sign.
func (s *scanner) mentions() {
	for _, i := range s.signs[signAgentWord] {
		if s.at(i) == 'a' {
			s.aroundNoun(i, "agent", s.mentionAgent)
		}
	}
	for _, i := range s.signs[signSkillWord] {
		s.skillCall(i)
		if s.at(i) == 's' {
			s.aroundNoun(i, "skill", s.mentionSkill)
		}
	}

	// The plugin's prefix is sign enough.
	for _, colon := range s.signs[signColon] {
		i := colon - len(s.plugin.Name)
		if c := s.at(i - 1); strings.HasSuffix(s.text[:colon], s.plugin.Name) && !isNameByte(c) && c != '/' && c != '.' {
			s.mentionAny(i, i+len(s.name(i, func(string) bool { return false })))
		}
	}
	// So is a name of several words that is set off as code or in bold.
	s.setOff(signCode, "`")
	s.setOff(signBold, "**")
}

func (s *scanner) setOff(opening sign, mark string) {
	for _, i := range s.signs[opening] {
		start := i + len(mark)
		switch end := s.skip(start, isNameByte); {
		case isWordByte(s.at(i-1)) || !strings.HasPrefix(s.text[end:], mark):
		case s.nextWord(end) == "command":
			s.mention(model.SpanSkill, start, end, s.commands)
		case strings.ContainsAny(s.text[start:end], "-_:"):
			s.mentionAny(start, end)
		}
	}
}

// aroundNoun calls found with the name in "name noun" or "noun `name`", for the noun at i.
func (s *scanner) aroundNoun(i int, noun string, found func(start, end int) bool) {
	first, last := i, i+len(noun)
	if strings.HasSuffix(s.text[:i], "sub") {
		first -= len("sub")
	}
	if isNameByte(s.at(first-1)) || isWordByte(s.at(last)) || s.at(last) == '-' {
		return
	}
	if s.at(first-1) == ' ' {
		end := len(strings.TrimRight(s.text[:first-1], "`*\"'"))
		start := s.nameBefore(end)
		if c := s.at(start - 1); start < end && c != '/' && c != '.' && c != '@' && found(start, end) {
			return
		}
	}
	if start := last + 2; s.at(last) == ' ' && start < len(s.text) && (s.at(last+1) == '`' || s.at(last+1) == '"') {
		if end := s.skip(start, isNameByte); s.at(end) == s.at(last+1) {
			found(start, end)
		}
	}
}

// isMarked reports whether a name stands out from the words around it.
func (s *scanner) isMarked(start, end int) bool {
	return strings.ContainsAny(s.text[start:end], "-_:") || strings.IndexByte("`*\"", s.at(start-1)) >= 0
}

func (s *scanner) mentionAgent(start, end int) bool {
	name := s.text[start:end]
	if !s.isAgent(name) || !s.isMarked(start, end) && s.lastWord(start) != "the" && name != "Explore" {
		return false
	}
	if s.mention(model.SpanAgent, start, end, s.agents) {
		return true
	}
	// "A general-purpose agent" is plain English, and right in any host.
	if claudes, ok := toolset.Agent(name); ok && claudes == name && (s.at(end) != ' ' || name == "Explore") {
		s.refer(model.SpanAgent, start, end, name, model.Ref{})
		return true
	}
	return false
}

func (s *scanner) mentionSkill(start, end int) bool {
	return s.isPrompt(s.text[start:end]) && (s.isMarked(start, end) || s.lastWord(start) == "the") && s.mention(model.SpanSkill, start, end, s.skills, s.commands)
}

// mentionAny handles a name with nothing to say what kind it is. A skill of
// that name may well be named after a program, so the name alone is an aside.
func (s *scanner) mentionAny(start, end int) {
	name := s.text[start:end]
	_, isAgent := s.lookup(name, s.agents)
	switch isPrompt := s.isPrompt(name); {
	case isAgent && !isPrompt:
		s.mention(model.SpanAgent, start, end, s.agents)
	case isPrompt && !isAgent:
		verb := oneOf(s.lastWord(start), "use", "invoke", "load", "run", "call", "follow", "apply")
		if (verb || strings.Contains(name, ":")) && s.mention(model.SpanSkill, start, end, s.skills, s.commands) && !verb {
			s.found[len(s.found)-1].Aside = true
		}
	}
}

func (s *scanner) mention(kind model.SpanKind, start, end int, tables ...map[string]model.Ref) bool {
	target, ok := s.lookup(s.text[start:end], tables...)
	if ok {
		s.refer(kind, start, end, s.text[start:end], target)
	}
	return ok
}

// isAside reports whether the sentence up to i speaks to or of the user, or
// only points somewhere. When in doubt it is not: a model that is sent to
// something it cannot find does more harm than a needless note.
func (s *scanner) isAside(i int) bool {
	line := strings.ToLower(s.before(i))
	if lead := strings.TrimLeft(line, " \t"); strings.HasPrefix(lead, "#") && !strings.Contains(lead, "step") && !strings.Contains(lead, "run ") {
		return true
	}
	if end := strings.LastIndex(line, ". "); end >= 0 && !strings.HasSuffix(line[:end], "e.g") {
		line = line[end:]
	}
	for _, sign := range []string{
		"tell the user", "tell them", "ask the user", "asks the user", "remind the user", "user to ", "user can ", "user may ",
		"user runs", "user ran", "user types", "user invokes", "users can ", "user:", "suggest", "recommend", "offer ",
		"e.g.", "example", "usage", "see also", "related", "do not ", "don't ", "never ", "unlike ", "instead of ", " by ",
	} {
		// A condition ends at its comma: "if the user can wait, run /x".
		if strings.Contains(line, sign) && (!strings.Contains(line[strings.LastIndex(line, sign):], ", ") || sign == "e.g." || sign == "example") {
			return true
		}
	}
	return false
}
