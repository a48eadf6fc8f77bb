package ceconv

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// A secret is a credential that is written out, rather than named by ${VARIABLE}.
type secret struct{ key, value string }

// secrets are those that one place gets.
type secrets []secret

// guard notes and reports the user's secrets in a bundle, and keeps
// them out of the effects, which are printed. A published plugin's values are no
// secret of the user's, so only a .claude folder's servers are searched.
func (found *secrets) guard(j job, b *emit.Bundle) {
	for _, s := range j.plugin.Settings {
		if value := j.choices.Settings[s.Key]; s.Sensitive && isLiteral(value) {
			*found = append(*found, secret{s.Key, value}) // the target warns of these
		}
	}
	for _, server := range j.plugin.MCPServers {
		ref := model.Ref{Kind: model.KindServer, Name: server.Name}
		if !j.plugin.Loose || !slices.ContainsFunc(b.Items, func(i emit.Item) bool { return i.Source == ref }) {
			continue
		}
		for _, s := range serverSecrets(server) {
			*found = append(*found, s)
			b.Diagnostics = append(b.Diagnostics, model.Diagnostic{
				Rule: "literal-secret", Severity: model.Warning, Pos: server.At, Subject: server.Name + " (" + s.key + ")",
				What: fmt.Sprintf("server %q has what looks like a secret in %s, and it is copied", server.Name, s.key),
				Why:  "It is now in one more plain file. A new file is readable only by you; one that exists keeps its mode.",
				Fix:  "Write ${VARIABLE} in its place and set that variable. Until then, keep the files out of git.",
			})
		}
	}
	for i := range b.Effects {
		b.Effects[i].Detail = found.mask(b.Effects[i].Detail)
	}
}

// mask returns text without the secrets.
func (found secrets) mask(text string) string {
	for _, s := range found {
		text = strings.ReplaceAll(text, s.value, "***")
	}
	return text
}

func serverSecrets(s *model.MCPServer) []secret {
	var found []secret
	check := func(key, value string) {
		if isLiteral(value) && (namesSecret(key) && !isPath(value) || looksLikeToken(value)) {
			found = append(found, secret{key, value})
			return
		}
		address, query, _ := strings.Cut(value, "?")
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			if password, _ := u.User.Password(); isLiteral(password) {
				authority := address[len(u.Scheme+"://"):strings.LastIndex(address, "@")]
				found = append(found, secret{key, authority})
			}
			for pair := range strings.SplitSeq(query, "&") {
				if name, value, _ := strings.Cut(pair, "="); namesSecret(name) && isLiteral(value) {
					found = append(found, secret{key, value})
				}
			}
		}
	}
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			check(key, values[key])
		}
	}
	check("url", s.URL)
	for i, arg := range s.Args {
		if at := strings.IndexAny(arg, "=:"); at > 0 && namesSecret(arg[:at]) {
			check(arg[:at], strings.TrimSpace(arg[at+1:]))
		} else if i > 0 && isFlag(s.Args[i-1]) && !strings.HasPrefix(arg, "-") {
			check(s.Args[i-1], arg)
		} else {
			check("args", arg)
		}
	}
	return found
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") }

func isLiteral(value string) bool { return value != "" && !strings.Contains(value, "${") }

func isPath(value string) bool {
	return strings.HasPrefix(value, "/") || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./")
}

func namesSecret(key string) bool {
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return r == '_' || r == '-' })
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	return slices.Contains([]string{"auth", "pat", "pass", "pwd", "cookie"}, last) ||
		slices.ContainsFunc([]string{"key", "token", "secret", "password", "passwd", "authorization", "credential", "credentials"},
			func(ending string) bool { return strings.HasSuffix(last, ending) })
}

func looksLikeToken(value string) bool {
	return len(value) >= 20 && slices.ContainsFunc([]string{"sk-", "sk_", "ghp_", "gho_", "github_pat_", "glpat-", "xox", "AKIA", "AIza", "Bearer "},
		func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}
