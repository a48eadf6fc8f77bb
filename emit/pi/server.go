package pi

import (
	"maps"
	"slices"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
)

// A server is an MCP server for the extension to register. It has a command or a URL.
type server struct {
	Name    string           `json:"name"`
	Command []value          `json:"command,omitempty"`
	Env     map[string]value `json:"env,omitempty"`
	URL     value            `json:"url,omitempty"`
	Headers map[string]value `json:"headers,omitempty"`

	Helper  *convert.Helper[value] `json:"helper,omitempty"`
	OAuth   *oauth                 `json:"oauth,omitempty"`
	Timeout float64                `json:"timeout,omitempty"` // seconds
}

type oauth struct {
	ClientID    string `json:"clientId,omitempty"`
	Scope       string `json:"scope,omitempty"`
	CallbackURL string `json:"callbackUrl,omitempty"`
}

// A value is kept in pieces, so that nothing in its text is taken for a variable.
type value []piece

type piece struct {
	Text     string `json:"text,omitempty"`
	Variable string `json:"variable,omitempty"`
	Default  string `json:"default,omitempty"`
}

func (j *job) server(s convert.Server) {
	out := server{Name: s.As, Timeout: float64(max(s.Timeout, 0)) / 1000}
	if s.Type == "stdio" {
		for _, word := range append([]string{s.Command}, s.Args...) {
			out.Command = append(out.Command, j.value(s, word))
		}
		out.Env = j.table(s, s.Environment())
	} else {
		out.URL, out.Headers = j.value(s, s.URL), j.table(s, s.Headers)
		if s.OAuth != nil {
			out.OAuth = &oauth{convert.Valid(s.OAuth.ClientID), convert.Valid(s.OAuth.Scopes), s.Callback()}
		}
		if s.HeadersHelper != "" {
			out.Helper = new(convert.HelperOf(j.Job, s, bridge.QuotePlaceholders, func(text string) value { return j.value(s, text) }))
		}
	}
	if s.Type == "sse" {
		j.Differs(serverSSE, s.At, s.Name, "server %q may not connect, because it uses the older SSE protocol", s.Name)
	}
	j.data.Servers = append(j.data.Servers, out)
}

func (j *job) table(s convert.Server, values map[string]string) map[string]value {
	out := map[string]value{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		out[convert.Valid(key)] = j.value(s, values[key])
	}
	return out
}

func (j *job) value(s convert.Server, text string) value {
	out := value{}
	for _, part := range j.Parts(text, s.At) {
		switch {
		case part.Name == convert.PluginRoot:
			out = append(out, piece{Variable: "CECONV_ROOT"}, piece{Text: "/" + j.UseRoot()})
		case part.Name == convert.PluginData:
			out = append(out, piece{Variable: "CECONV_DATA"}, piece{Text: "/" + layout.Data(j.Plugin.Name)})
		case part.Default != nil:
			out = append(out, piece{Variable: part.Name, Default: *part.Default})
		default:
			out = append(out, piece{Text: part.Text, Variable: part.Name})
		}
		if j.IsPrivate(part.Name) && !slices.Contains(j.data.Private, part.Name) {
			j.data.Private = append(j.data.Private, part.Name)
		}
	}
	return out
}
