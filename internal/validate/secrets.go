package validate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/model"
)

// tokenStarts are how well-known kinds of secret begin.
var tokenStarts = []string{"ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "sk-ant-", "sk-proj-", "sk_live_", "xoxb-", "xoxp-", "AKIA", "AIza"}

var (
	tokenText  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{20,}`) })
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(token|secret|passw(or)?d|(^|api|access|private|[_-])key|authorization|[_-]pat)$`)
	})
	// assignment matches "NAME=value", "Name: Bearer value" and a URL's "user:password@".
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([\w-]+)(?:=|: ?(?:Bearer|Basic) |: )["']?([^\s&"']+)|://[^/:@\s]+:([^/@\s]+)@`)
	})
)

const minToken = 20

func isTokenByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}

// findToken returns the start of the first well-known token in s, or "". It
// looks only at words that are long enough, and so skips most bytes.
func findToken(s string) string {
	for from := 0; from+minToken <= len(s); {
		i := from + minToken - 1
		for i >= from && isTokenByte(s[i]) {
			i--
		}
		if i >= from {
			from = i + 1
			continue
		}
		for _, start := range tokenStarts {
			if strings.HasPrefix(s[from:], start) && isToken(s[from:]) {
				return start
			}
		}
		for from < len(s) && isTokenByte(s[from]) {
			from++
		}
	}
	return ""
}

// isToken reports whether s starts with a token that is not a made-up one.
func isToken(s string) bool {
	token := tokenText().FindString(s)
	return isSecret(token) && !containsAny(strings.ToLower(token), "example", "1234567", "abcdefg")
}

// isSecret reports whether a value is like a credential, and not a reference,
// a path or words to be replaced.
func isSecret(value string) bool {
	if scheme, rest, ok := strings.Cut(value, " "); ok && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
		value = rest
	}
	return len(value) >= 8 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, "$<{ ") &&
		!strings.ContainsAny(value[:1], "/~.") && !containsAny(strings.ToLower(value), "your", "xxxx", "...", "://", "changeme")
}

// secretIn names the secret in a value without showing it, or returns "".
func secretIn(v configValue) string {
	if secretName().MatchString(v.key) && isSecret(v.text) {
		return "the value of " + v.key
	}
	for _, m := range assignment().FindAllStringSubmatch(v.text, -1) {
		if secretName().MatchString(m[1]) && isSecret(m[2]) {
			return "the value of " + m[1]
		}
		if isSecret(m[3]) {
			return "the password in a URL"
		}
	}
	if start := findToken(v.text); start != "" {
		return "a token that starts with " + start
	}
	return ""
}

var secretLiteral = Rule{
	Name: "secret-literal", Severity: model.Warning,
	Doc: "A server, a hook or a sensitive setting's default has a credential written out, or a body has a token of a well-known kind that is not shown as a sample. The line is never shown.",
	Why: "Everyone who gets the plugin gets the secret.",
	Fix: "Revoke it, and refer to a variable such as ${API_TOKEN} or to a sensitive userConfig value.",
	check: func(p *pass) {
		for _, v := range p.configValues() {
			if what := secretIn(v); what != "" {
				p.report(p.place(v), "%s is written into the file", what)
			}
		}
		for _, s := range p.Settings {
			if s.Sensitive && s.Default != nil && isSecret(*s.Default) {
				p.report(p.below(s.At, *s.Default), "the sensitive setting %q has a default", s.Key)
			}
		}
		for _, t := range p.texts() {
			if findToken(t.Content) == "" {
				continue
			}
			for _, start := range tokenStarts {
				for i, at := range p.occurrences(t, start) {
					if isToken(ahead(t, i)) && !p.showsSample(t, i) {
						p.report(at, "a token that starts with %s is written into the file", start)
					}
				}
			}
		}
	},
}
