package secret

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
)

const (
	// valueEnds are the bytes that end a value which is not in quotes.
	valueEnds = " \t\r\n\"'`;&|<>()[]{},\\"

	// maxValue bounds each look ahead, so that a scan takes linear time.
	maxValue = 4096
)

// scan finds credentials in commands, addresses and prose, word by word.
func scan(text string) []Match {
	var found []Match
	pathStart, pathEnd := 0, 0 // of the last URL
	for i := 0; i < len(text); {
		if !isWordByte(text[i]) {
			i++
			continue
		}
		end := wordEnd(text, i)
		m, ok := token(text, i, end)
		switch {
		case ok:
		case strings.HasPrefix(text[end:], "://"):
			host := end + len("://")
			pathEnd = until(text, host, " \t\r\n\"'`<>|\\?#")
			pathStart = until(text[:pathEnd], host, "/")
			m, ok = userinfo(text, host, pathStart)
		case pathStart < i && i < pathEnd:
			m = Match{Start: i, End: end + len(text[end:]) - len(strings.TrimLeft(text[end:], "="))}
			ok = isRandom(text[i:end])
		case strings.HasPrefix(text[i:], "-p") && takesPassword(text[max(0, i-maxValue):i]):
			m, ok = shortPassword(text, i)
		default:
			m, ok = after(text, i, end)
		}
		if i = end; ok {
			found, i = append(found, m), m.End
		}
	}
	return found
}

// takesPassword reports whether the command that has begun in a text takes its password as -p.
func takesPassword(before string) bool {
	words := strings.Fields(before[strings.LastIndexAny(before, "\n;|&('\"`")+1:])
	return slices.ContainsFunc(words, func(word string) bool { return slice.Among(word, "mysql mysqldump mysqladmin mariadb") }) ||
		len(words) > 0 && words[len(words)-1] == "sshpass"
}

// shortPassword finds the value of the -p at i. Only sshpass lets a space come before it.
func shortPassword(text string, i int) (Match, bool) {
	start := i + len("-p")
	if strings.HasSuffix(text[:i], "sshpass ") {
		start = len(text) - len(strings.TrimLeft(text[start:], " "))
	}
	start = len(text) - len(strings.TrimLeft(text[start:], `"'`))
	m := named("-p", text, start, until(text, start, valueEnds))
	return m, isLiteral(text[m.Start:m.End]) && !strings.Contains(text[m.Start:m.End], "$")
}

// until returns the index of the first of the bytes from i on, or else the end.
func until(text string, i int, bytes string) int {
	text = text[:min(len(text), i+maxValue)]
	if n := strings.IndexAny(text[i:], bytes); n >= 0 {
		return i + n
	}
	return len(text)
}

// userinfo finds the credential before the "@" of a URL's host.
func userinfo(text string, start, end int) (Match, bool) {
	at := strings.LastIndexByte(text[start:end], '@')
	if at < 0 {
		return Match{}, false
	}
	if user := text[start : start+at]; !strings.Contains(user, ":") {
		return Match{Start: start, End: start + at, Prefix: tokenPrefix(user), Sure: isToken(user)}, isLiteral(user) && isRandom(user)
	}
	return password("", text, start, start+at)
}

// password finds the second half of "user:password", or both if the user is a token.
func password(name, text string, start, end int) (Match, bool) {
	user, value, _ := strings.Cut(text[start:end], ":")
	isID := name != "" && strings.Trim(user, digits) == "" // as in docker's --user 1000:1000
	m := named(name, text, end-len(value), end)
	if isLiteral(user) && isRandom(user) { // "TOKEN:x-oauth-basic"
		m.Start, m.Sure = start, true
	}
	return m, isLiteral(value) && !isID && !strings.Contains(user, "$")
}

// after finds the value that follows a word: NAME=value, "name": "value",
// Name: Bearer value, --name value or ${NAME:-value}.
func after(text string, start, end int) (Match, bool) {
	name := text[start:end]
	if i, isScheme := skipScheme(text, start); isScheme {
		m := named(name, text, i, until(text, i, valueEnds))
		return m, m.Sure && isRandom(text[m.Start:m.End])
	}
	i, assigned := skipSeparator(text, end)
	isFlag := name[0] == '-' && i > end && i < len(text) && text[end] == ' ' && text[i] != '-'
	if !isFlag && (i == end || !strings.ContainsAny(text[end:i], "=:")) || !IsName(name) && !isUserFlag(name) {
		return Match{}, false
	}
	ends := valueEnds
	if i < len(text) && text[i] == '\'' {
		i, ends = i+1, "'\n"
	} else if quote := len(text[i:]) - len(strings.TrimPrefix(strings.TrimPrefix(text[i:], `\`), `"`)); quote > 0 {
		i, ends = i+quote, "\"\\`\n"
	}
	i, hasScheme := skipScheme(text, i)
	stop := until(text, i, ends)
	value := text[i:stop]
	if isUserFlag(name) {
		return password(name, text, i, stop)
	}
	isCode := stop < len(text) && strings.IndexByte("([{", text[stop]) >= 0 || ends[0] != '\'' && strings.Contains(value, "$")
	m := named(name, text, i, stop)
	// After a colon, or a name with other meanings, an ordinary word is prose.
	inList := assigned && start > 0 && text[start-1] == ';' && strings.EqualFold(name, "pwd") // of a connection string
	plain := hasScheme || inList || !isVague(name) && (assigned || isFlag || strings.Contains(name, "-") || ends != valueEnds)
	return m, isLiteral(value) && !isCode && !strings.Contains(value, "://") && (m.Sure || m.Prefix != "" || plain)
}

// skipSeparator passes what stands between a name and its value, and reports
// whether that was a plain assignment.
func skipSeparator(text string, i int) (next int, assigned bool) {
	switch rest := text[i:]; {
	case strings.HasPrefix(rest, ":-"):
		return i + 2, true
	case strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "=="):
		return i + 1, true
	}
	rest := strings.TrimLeft(text[i:], `\"'`)
	if rest = strings.TrimLeft(rest, " "); rest != "" && (rest[0] == ':' || rest[0] == '=') {
		return len(text) - len(strings.TrimLeft(rest[1:], " ")), false
	}
	return len(text) - len(strings.TrimLeft(text[i:], " ")), false
}

// skipScheme passes the "Bearer " before a credential.
func skipScheme(text string, i int) (int, bool) {
	for _, scheme := range [...]string{"bearer ", "basic ", "token "} {
		if end := i + len(scheme); end < len(text) && text[end-1] == ' ' && strings.EqualFold(text[i:end], scheme) && text[end] != '=' {
			return end, true
		}
	}
	return i, false
}
