package validate

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/model"
)

// A configValue is one string of a server or a hook.
type configValue struct {
	key, text string // the key is that of the variable, header or flag, if any
	from      model.Pos
	server    *model.MCPServer
}

func (p *pass) place(v configValue) model.Pos {
	return p.below(v.from, strings.SplitN(strings.ReplaceAll(v.text, `\`, `"`), `"`, 2)[0])
}

func (p *pass) configValues() []configValue {
	var all []configValue
	add := func(server *model.MCPServer, fields model.Fields, command, url string, args []string, tables ...map[string]string) {
		at := func(key string) model.Pos { return keyPos(fields, key, model.Pos{}) }
		all = append(all, configValue{"", command, at("command"), server}, configValue{"", url, at("url"), server})
		for i, arg := range args {
			key := ""
			if i > 0 && strings.HasPrefix(args[i-1], "--") {
				key = args[i-1]
			}
			all = append(all, configValue{key, arg, at("args"), server})
		}
		for i, table := range tables {
			for _, key := range slices.Sorted(maps.Keys(table)) {
				all = append(all, configValue{key, table[key], at([]string{"headers", "env"}[i]), server})
			}
		}
	}
	for _, s := range p.MCPServers {
		add(s, s.Fields, s.Command, s.URL, s.Args, s.Headers, s.Env)
	}
	for _, h := range p.hooks() {
		add(nil, h.Fields, h.Command, h.URL, h.Args, h.Headers)
	}
	return slices.DeleteFunc(all, func(v configValue) bool { return v.text == "" })
}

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
	Doc: "A server, a hook or a sensitive setting's default has a credential written out, or a body has a token of a well-known kind. The line is never shown.",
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
				for i, at := range occurrences(t, start) {
					if isToken(t.Content[i:]) {
						p.report(at, "a token that starts with %s is written into the file", start)
					}
				}
			}
		}
	},
}

var bareVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[A-Z][A-Z0-9_]{2,}`) })

var serverValue = Rule{
	Name: "server-value", Severity: model.Warning,
	Doc: "A server has $VAR without braces, or a server or hook has a setting that userConfig does not declare. An empty url is a note.",
	Why: "Claude Code expands only ${VAR} and declared settings, so the server gets the text itself.",
	Fix: "Write ${VAR}, and declare each ${user_config.KEY} under userConfig.",
	check: func(p *pass) {
		for _, v := range p.configValues() {
			inShell := v.server == nil || slices.ContainsFunc(v.server.Args, func(a string) bool { return a == "-c" || a == "-lc" })
			if name := bareVariable().FindString(v.text); name != "" && !inShell {
				p.report(p.place(v), "%s is not expanded without braces", name)
			}
			_, rest, found := strings.Cut(v.text, "${user_config.")
			key, _, _ := strings.Cut(rest, "}")
			if found && !slices.ContainsFunc(p.Settings, func(s model.Setting) bool { return s.Key == key }) {
				p.report(p.place(v), "the setting %q is not declared in userConfig", key)
			}
		}
		for _, s := range p.MCPServers {
			if s.Type != "stdio" && s.URL == "" {
				f := p.report(keyPos(s.Fields, "url", s.At), "the server %q has an empty url", s.Name)
				f.Severity, f.Why, f.Fix = model.Note, "It cannot connect until someone fills the url in.", "Give the url, or remove the server."
			}
		}
	},
}
