package source

import (
	"net/url"
	"strings"
)

// IsURL reports whether git would take text for a repository on a server:
// "scheme://..." or "user@host:path".
func IsURL(text string) bool {
	if strings.Contains(text, "://") {
		return true
	}
	host, _, ok := strings.Cut(text, ":")
	return ok && strings.Contains(host, "@") && !strings.ContainsAny(host, `/\`)
}

// isShorthand reports whether text has the form "owner/repo".
func isShorthand(text string) bool {
	owner, repo, ok := strings.Cut(text, "/")
	return ok && IsName(owner) && IsName(repo) && !strings.Contains(owner, ".")
}

// IsName reports whether text could name a plugin, an owner or a repository,
// and is neither a path nor an option.
func IsName(text string) bool {
	return text != "" && !strings.ContainsAny(text, `/\:@#~ `) && text[0] != '.' && text[0] != '-'
}

// repositoryURL returns what to hand git for a URL, "owner/repo" or a path.
func (o *Opener) repositoryURL(text string) string {
	switch {
	case IsURL(text):
		return text
	case isShorthand(text):
		return "https://github.com/" + strings.TrimSuffix(text, ".git") + ".git"
	}
	return o.Env.Abs(text) // git runs in another folder
}

// Redact returns a URL without the credentials in it. The user name of an SSH
// address stays, as it is no secret and the fetch needs it.
func Redact(address string) string {
	clean, _ := splitSecrets(address)
	return clean
}

// splitSecrets works on the text, because a URL that does not parse is printed too.
func splitSecrets(address string) (clean string, secrets []string) {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok || scheme == "file" {
		return address, nil
	}
	if at := userinfoEnd(rest); at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		secrets, rest = append(secrets, password), rest[at+1:]
		if strings.Contains(scheme, "ssh") {
			rest = user + "@" + rest
		} else if password == "" || len(user) > len(password) { // "TOKEN:x-oauth-basic"
			secrets = append(secrets, user)
		}
	}
	rest, query, _ := strings.Cut(rest, "?")
	return scheme + "://" + rest, append(secrets, query)
}

// userinfoEnd returns the index of the "@" before the host, or -1.
func userinfoEnd(rest string) int {
	authority, _, _ := strings.Cut(rest, "/")
	if _, err := url.Parse("https://" + authority); err != nil {
		return strings.LastIndex(rest, "@") // a password with a bare slash in it
	}
	return strings.LastIndex(authority, "@")
}

// scrub returns git's words about an address without its credentials.
func scrub(message, address string) string {
	clean, secrets := splitSecrets(address)
	message = strings.ReplaceAll(message, address, clean)
	for _, secret := range secrets {
		decoded, _ := url.PathUnescape(secret)
		for _, form := range []string{secret, decoded} {
			if form != "" {
				message = strings.ReplaceAll(message, form, "***")
			}
		}
	}
	return message
}
