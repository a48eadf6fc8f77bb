package secret

import "strings"

const (
	digits   = "0123456789"
	minToken = 20
	minRun   = 16
	jwtStart = "eyJ"
)

// tokenStarts are how well-known kinds of secret begin.
var tokenStarts = [...]string{
	"ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "sk-ant-", "sk-proj-", "sk_live_", "xoxb-", "xoxp-", "AKIA", "AIza",
}

// shortStarts also begin ordinary names, so a token needs a long run after one.
var shortStarts = [...]string{"sk-", "sk_", "rk_live_", "xoxa-", "xapp-", "npm_", "hf_", "lin_api_", "ntn_", "sntrys_"}

// Tokens returns the tokens of well-known kinds in a text. It looks only at
// words that are long enough, and so skips most bytes.
func Tokens(text string) []Match {
	var found []Match
	for from := 0; from+minToken <= len(text); {
		i := from + minToken - 1
		for i >= from && isWordByte(text[i]) {
			i--
		}
		if i >= from {
			from = i + 1
			continue
		}
		end := wordEnd(text, from)
		if m, ok := token(text, from, end); ok {
			found, end = append(found, m), m.End
		}
		from = end
	}
	return found
}

func token(text string, start, end int) (Match, bool) {
	// A JSON Web Token is never sure, since samples and public keys have that form too.
	if strings.HasPrefix(text[start:], jwtStart) && strings.HasPrefix(text[end:], "."+jwtStart) {
		if end = wordEnd(text, end+1); strings.HasPrefix(text[end:], ".") {
			return Match{Start: start, End: wordEnd(text, end+1), Prefix: jwtStart}, true
		}
		return Match{}, false
	}
	prefix := tokenPrefix(text[start:end])
	return Match{Start: start, End: end, Prefix: prefix, Sure: prefix != "" && isToken(text[start:end])}, prefix != ""
}

// tokenPrefix returns the well-known start of a word, unless it is a placeholder.
func tokenPrefix(word string) string {
	if len(word) < minToken {
		return ""
	}
	prefix := ""
	for _, start := range shortStarts {
		if strings.HasPrefix(word, start) && hasRun(word) {
			prefix = start
		}
	}
	for _, start := range tokenStarts {
		if strings.HasPrefix(word, start) {
			prefix = start
		}
	}
	if prefix == "" || containsAny(word, "your", "xxxx", "example") {
		return ""
	}
	return prefix
}

// isToken reports whether a word is a well-known token that is not made up.
func isToken(word string) bool {
	return tokenPrefix(word) != "" && looksReal(word) && !containsAny(word, "1234567", "abcdefg")
}

// isRandom reports whether a value looks made by a machine. The hash of a git
// commit does too, but people pin those.
func isRandom(value string) bool {
	isHex := strings.Trim(value, digits+"abcdef-") == ""
	if isHex && len(value) == 36 && strings.Count(value, "-") == 4 {
		return true // a UUID
	}
	return hasRun(value) && (!isHex || len(value) != 40)
}

// hasRun reports whether text has a long row of letters and digits, with both in it.
func hasRun(text string) bool {
	length, numerals := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '_' || c == '-' || !isWordByte(c):
			length, numerals = 0, 0
		case c <= '9':
			length, numerals = length+1, numerals+1
		default:
			length++
		}
		if length >= minRun && numerals > 0 && numerals < length {
			return true
		}
	}
	return false
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}

func wordEnd(text string, i int) int {
	for i < len(text) && isWordByte(text[i]) {
		i++
	}
	return i
}
