package codex

import (
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/model"
)

// serverEntry has a command or a URL, never both: one malformed entry stops
// Codex from starting.
type serverEntry struct {
	Command *string           `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	EnvVars []string          `json:"env_vars,omitempty"`

	URL        *string           `json:"url,omitempty"`
	Bearer     string            `json:"bearer_token_env_var,omitempty"`
	Headers    map[string]string `json:"http_headers,omitempty"`
	EnvHeaders map[string]string `json:"env_http_headers,omitempty"`
	Helper     string            `json:"http_headers_helper,omitempty"`
	Scopes     []string          `json:"scopes,omitempty"`
	OAuth      *oauthEntry       `json:"oauth,omitempty"`

	Timeout int   `json:"tool_timeout_sec,omitempty"`
	Enabled *bool `json:"enabled,omitempty"`
}

var (
	sseLost = convert.Loss{Rule: "server-transport", Severity: model.Warning,
		Why: "Codex speaks only streamable HTTP, so the server connects only if it offers that at the same address.",
		Fix: "Use the server's streamable HTTP address, which often ends in /mcp."}
	defaultOnly = convert.Loss{Rule: "server-variable", Severity: model.Warning,
		Why: "Codex does not fill in variables there, so the plugin's default is always used.",
		Fix: "For another value, add the server to your own config.toml."}
	urlLost = convert.Loss{Rule: "server-variable", Severity: model.Warning,
		Why: "Codex does not fill in variables in an address.",
		Fix: "Add the server to your own config.toml, with its real address."}
	headerLost = convert.Loss{Rule: "server-variable", Severity: model.Warning,
		Why: "Codex takes only a whole header, or a bearer token, from a variable.",
		Fix: "Add the server to your own config.toml, with the header written out."}
)

func (j *job) server(s convert.Server) {
	entry, ok := j.withSecrets(s)
	switch {
	case ok:
	case s.Type == "stdio":
		entry = j.local(s)
	default:
		entry = j.remote(s)
	}
	j.connect(s, &entry)
	if s.Blank {
		entry.Enabled = new(false)
	}
	j.Bundle.Entries = append(j.Bundle.Entries, emit.Entry{File: configFile, Key: []string{"mcp_servers", s.As}, Value: jsontext.Line(entry)})
}

func (j *job) remote(s convert.Server) serverEntry {
	entry := serverEntry{Headers: map[string]string{}, EnvHeaders: map[string]string{}}
	if s.Type == "sse" {
		j.Report(sseLost, s.At, s.Name, "server %q may not connect, because it uses the older SSE protocol", s.Name)
	}
	url, missing := j.withDefaults(s, j.Parts(s.URL, s.At), "its address")
	if entry.URL = &url; missing != "" {
		entry.Enabled = new(false)
		j.Report(urlLost, s.At, s.Name+" ("+missing+")", "server %q is switched off, because its address needs the variable %s", s.Name, missing)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Headers)) {
		parts := j.Parts(s.Headers[key], s.At)
		switch {
		case len(parts) == 1 && parts[0].Name != "":
			entry.EnvHeaders[key] = parts[0].Name
			if d := parts[0].Default; d != nil && *d != "" {
				entry.Headers[key] = *d // the variable, if set, replaces it
			}
		case isBearer(key, parts):
			entry.Bearer = parts[1].Name
		default:
			if value, missing := j.withDefaults(s, parts, "the header "+key); missing == "" {
				entry.Headers[key] = value
			} else {
				j.Report(headerLost, s.At, s.Name+" ("+missing+")", "server %q cannot fill in the variable %s, so it does not send the header %s", s.Name, missing, key)
			}
		}
	}
	return entry
}

func isBearer(key string, parts []convert.Part) bool {
	return strings.EqualFold(key, "Authorization") && len(parts) == 2 && strings.EqualFold(parts[0].Text, "Bearer ") &&
		(parts[1].Default == nil || *parts[1].Default == "")
}

// withDefaults joins a value in which Codex expands nothing. It returns the
// name of a variable that has no default, if there is one.
func (j *job) withDefaults(s convert.Server, parts []convert.Part, where string) (value, missing string) {
	for _, part := range parts {
		switch {
		case part.Name == "":
			value += part.Text
		case part.Default == nil:
			value, missing = value+"${"+part.Name+"}", part.Name
		default:
			value += *part.Default
			j.Report(defaultOnly, s.At, s.Name+" ("+part.Name+")", "server %q ignores the variable %s in %s", s.Name, part.Name, where)
		}
	}
	return value, missing
}
