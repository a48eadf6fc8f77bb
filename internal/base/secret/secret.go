// Package secret finds credentials that are written out, so that they can be
// kept from what is printed, committed or left for others to read. It is the
// only detector, and needs no set-up.
package secret

import (
	"iter"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// Hidden is shown in place of a secret.
const Hidden = "***"

// A Match is a part of a text that may be a credential.
type Match struct {
	Start, End int

	// Name is the key, flag or variable that it is the value of, if any.
	Name string

	// Prefix is how it starts, if it is a token of a well-known kind.
	Prefix string

	// Sure is set if it also looks like a credential, and not like a word or a
	// placeholder. Any other match is one only for where it stands.
	Sure bool
}

// String describes the match without showing it.
func (m Match) String() string {
	switch {
	case m.Name != "":
		return "the value of " + m.Name
	case m.Prefix != "":
		return "a token that starts with " + m.Prefix
	case m.Sure:
		return "the password in a URL"
	}
	return "what looks like a key"
}

// Find returns the matches in a value, in order. The key is what the value is
// given for: a variable, a header, the flag before it, or "".
func Find(key, value string) []Match {
	start, isValue := skipScheme(value, 0)
	switch rest := value[start:]; {
	case strings.Contains(rest, "://"):
	case IsName(key) && isLiteral(rest) && (isValue || !isVague(key) || looksReal(rest) || key[0] != '-'):
		return []Match{named(key, value, start, len(value))}
	case IsName(key) && strings.HasPrefix(rest, "${") && strings.Index(rest, "}") == len(rest)-1:
		if _, fallback, _ := strings.Cut(rest[:len(rest)-1], ":-"); isLiteral(fallback) {
			return []Match{named(key, value, len(value)-1-len(fallback), len(value)-1)}
		}
	case isUserFlag(key):
		if m, ok := password(key, value, 0, len(value)); ok {
			return []Match{m}
		}
	case wordEnd(value, 0) == len(strings.TrimRight(value, "=")) && isRandom(value):
		return []Match{{End: len(value), Prefix: tokenPrefix(value), Sure: isToken(value)}}
	}
	return scan(value)
}

// KeyOf returns the key to give [Find] for one of a program's arguments.
func KeyOf(args []string, i int) string {
	if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !strings.HasPrefix(args[i], "-") {
		return args[i-1]
	}
	return ""
}

// Mask returns any text, such as a message, without what is clearly a credential.
func Mask(text string) string {
	return MaskTokens(hide(text, slices.DeleteFunc(scan(text), func(m Match) bool { return !m.Sure && m.Prefix == "" })))
}

// MaskValue returns a command, an address or another value of a config file
// without all that may be a credential. The key is as for [Find].
func MaskValue(key, value string) string { return MaskTokens(hide(value, Find(key, value))) }

// MaskTokens returns text without the tokens of well-known kinds. It is quick,
// and leaves JSON valid.
func MaskTokens(text string) string { return hide(text, Tokens(text)) }

func hide(text string, matches []Match) string {
	return Replace(text, matches, func(Match) string { return Hidden })
}

// Replace returns text with something else in place of each of its matches.
func Replace(text string, matches []Match, with func(Match) string) string {
	if len(matches) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, m := range matches {
		out.WriteString(text[done:m.Start])
		out.WriteString(with(m))
		done = m.End
	}
	return out.String() + text[done:]
}

// InFile reports whether a script or a document holds a credential. Those are
// full of examples, so it asks for more than [Match.Sure].
func InFile(text string) bool {
	if _, key, ok := strings.Cut(text, "PRIVATE KEY-----"); ok && hasRun(key[:min(len(key), 80)]) {
		return true
	}
	for line := range suspectLines(text) { // no match crosses a line
		if slices.ContainsFunc(scan(line), func(m Match) bool { return m.provenIn(line) }) {
			return true
		}
	}
	return false
}

// TokenInFile is [InFile] for tokens of well-known kinds alone.
func TokenInFile(text string) bool {
	for line := range suspectLines(text) {
		if slices.ContainsFunc(Tokens(line), func(m Match) bool { return m.Sure }) {
			return true
		}
	}
	return false
}

func (m Match) provenIn(text string) bool {
	return m.Sure && (m.Prefix != "" || isRandom(text[m.Start:m.End]))
}

// suspectLines yields the lines that have a long word with a digit in it, as each credential
// that [InFile] accepts is. A search for each digit in turn is far quicker than a scan of the text.
func suspectLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[int]bool{}
		for _, digit := range digits {
			for at := 0; ; {
				n := strings.IndexRune(text[at:], digit)
				if n < 0 {
					break
				}
				start, end := between(text, at+n, ' ')
				if at = at + n + 1; end-start < minRun {
					continue
				}
				if start, at = between(text, at-1, '\n'); !seen[start] && !yield(text[start:at]) {
					return
				}
				seen[start] = true
			}
		}
	}
}

// between returns the stretch around i that has neither a line break nor the given byte.
func between(text string, i int, stop byte) (start, end int) {
	for start = i; start > 0 && text[start-1] != stop && text[start-1] != '\n'; {
		start--
	}
	for end = i; end < len(text) && text[end] != stop && text[end] != '\n'; {
		end++
	}
	return start, end
}

// IsName reports whether a key, a flag or a variable is named like a credential.
func IsName(name string) bool {
	name = strings.ToLower(name)
	cut := strings.LastIndexAny(name, "_-")
	last := name[cut+1:]
	// As in DB_PASSWORD_PROD, SECRET_KEY_BASE and API_TOKEN_2.
	if cut > 1 && (slice.Among(last, "prod production staging dev test local old new admin base value") || strings.Trim(last, digits) == "") {
		return IsName(name[:cut]) && !isVague(name[:cut])
	}
	return !strings.Contains(name, "public") && !strings.HasPrefix(name, "--no-") &&
		(slices.Contains([]string{"auth", "jwt", "pat", "pass", "pwd", "cookie", "key", "sig"}, last) ||
			slices.ContainsFunc([]string{
				"apikey", "accesskey", "privatekey", "secretkey", "authkey", "licensekey", "token", "secret",
				"password", "passwd", "passphrase", "authorization", "credential", "credentials",
			}, func(ending string) bool { return strings.HasSuffix(last, ending) }))
}

// isVague reports whether a name often has other meanings, as in "sort --key 2".
func isVague(name string) bool { return len(strings.TrimLeft(name, "-")) <= len("auth") }

func isUserFlag(flag string) bool { return flag == "-u" || flag == "--user" }

func named(name, text string, start, end int) Match {
	value := text[start:end]
	return Match{Start: start, End: end, Name: name, Prefix: tokenPrefix(value), Sure: looksReal(value)}
}

// isLiteral reports whether a value is itself, and not a reference, a path or a switch.
func isLiteral(value string) bool {
	switch {
	case value == "" || value == Hidden || strings.Contains(value, "${") || strings.Contains(value, "$("):
		return false
	case value[0] == '$' && wordEnd(value, 1) == len(value):
		return false
	case value[0] == '/' && !isRandom(value), strings.HasPrefix(value, "~/"), strings.HasPrefix(value, "./"), strings.HasPrefix(value, "../"):
		return false
	}
	return !slices.Contains([]string{"0", "1", "true", "false", "yes", "no", "on", "off", "none", "null", "oauth", "bearer", "basic"}, strings.ToLower(value))
}

// looksReal reports whether a value is like a credential, and not like words to be replaced.
func looksReal(value string) bool {
	return len(value) >= 8 && strings.ContainsAny(value, digits) && !strings.ContainsAny(value, "$<{ ") &&
		!strings.ContainsAny(value[:1], "/~.") && !containsAny(value, "your", "xxxx", "...", "://", "changeme")
}

func containsAny(text string, parts ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
