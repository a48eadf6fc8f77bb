package spans

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ceconv/ceconv/model"
)

func (s *scanner) isPrompt(name string) bool {
	_, ok := s.lookup(name, s.commands, s.skills)
	return ok
}

// slashes finds "/name". A name with a colon can be nothing else. A plain one
// must be the plugin's, and must not read as a path or a route.
func (s *scanner) slashes() {
	for _, before := range s.signs[signSlash] {
		i := before + 1
		if !s.opensSlash(i) {
			continue
		}
		name := s.name(i+1, s.isPrompt)
		end := i + 1 + len(name)
		if next := s.at(end); name == "" || next == '/' || next == '=' || next == '-' && s.at(end+1) != '-' ||
			(next == '.' || next == '?' || next == '#') && isWordByte(s.at(end+1)) {
			continue
		}
		target, known := s.lookup(name, s.commands, s.skills)
		if strings.Contains(name, ":") && (known || isQualified(name) || s.hasOwnPrefix(name)) && !isRoute(s.lastWord(i)) || known && s.readsAsCommand(i, end) {
			s.refer(model.SpanSlash, i, end, name, target)
		}
	}
}

// isQualified reports whether a name is shaped like "plugin:command", and not
// like a volume's "/data:ro" or a port's "/db:5432".
func isQualified(name string) bool {
	plugin, rest, _ := strings.Cut(name, ":")
	return len(plugin) > 1 && len(rest) > len("ro") && isLower(plugin[0]) && isLower(rest[0])
}

func (s *scanner) hasOwnPrefix(name string) bool {
	rest, ok := strings.CutPrefix(name, s.plugin.Name+":")
	return ok && rest != "" && isLower(rest[0]) && rest != "ro" && rest != "rw"
}

func (s *scanner) opensSlash(i int) bool {
	switch c := s.at(i - 1); {
	case c == '(':
		return s.at(i-2) != ']' && !isWordByte(s.at(i-2)) // a link's target, or a call's argument
	case c == '"' || c == '\'':
		return s.at(i-2) != '=' && !isWordByte(s.at(i-2))
	case c == '`':
		return s.inCodeSpan(i)
	case c == '*':
		return s.at(i-2) == '*' && s.at(i-3) != '/' || isSpace(s.at(i-2))
	case c >= utf8.RuneSelf:
		r, _ := utf8.DecodeLastRuneInString(s.text[:i])
		return !unicode.IsLetter(r) || r >= firstUnspaced
	default:
		return isSpace(c) || c == '[' || c == '|'
	}
}

func isRoute(word string) bool {
	return oneOf(word, "get", "post", "put", "patch", "delete", "head", "options", "route", "endpoint", "path", "url",
		"folder", "directory", "cd", "ls", "cat", "rm", "mkdir", "cp", "mv", "workdir", "volume", "location")
}

func (s *scanner) readsAsCommand(start, end int) bool {
	last, next := s.lastWord(start), s.nextWord(end)
	switch {
	case oneOf(next, "command", "skill", "slash"):
		return true
	case isRoute(strings.TrimSuffix(last, ":")), strings.HasPrefix(last, "-") && len(last) > 1,
		oneOf(next, "endpoint", "endpoints", "route", "routes", "folder", "directory", "dir", "path", "page", "url"):
		return false
	case oneOf(last, "run", "use", "invoke", "call", "type", "try", "running", "using", "execute"):
		return true
	case oneOf(last, "in", "into", "under", "inside", "at"):
		return false
	case oneOf(s.text[start+1:end], "tmp", "usr", "bin", "etc", "opt", "var", "home", "dev", "lib", "srv", "mnt", "proc", "sys", "root"):
		return false
	}
	before := s.before(start)
	if strings.Trim(before, " \t-*>#|`0123456789.)") == "" && s.at(end) != ':' { // it opens its line
		return true
	}
	if strings.HasPrefix(strings.TrimSpace(before), "#") { // a comment or a heading
		return true
	}
	if s.at(start-1) == '"' || s.at(start-1) == '\'' {
		return !s.inBlock(start)
	}
	return !s.inProgram(start)
}

// skillCall handles Skill(name) and "skill: name", for the word at start.
func (s *scanner) skillCall(start int) {
	end := start + len("skill")
	first, mark := s.at(start), s.at(end)
	if isNameByte(s.at(start-1)) || mark != ':' && mark != '=' && (mark != '(' || first != 'S') {
		return
	}
	from := s.skipAny(end+1, " \t`*\"'")
	name := s.name(from, s.isPrompt)
	target, known := s.lookup(name, s.skills, s.commands)
	if next := s.at(from + len(name)); next != '/' && (known || isQualified(name)) {
		s.refer(model.SpanSkill, from, from+len(name), name, target)
	}
}
