package secrets

import (
	"maps"
	"slices"

	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/model"
)

// A rewriter returns what to put in place of a value. The key is as for [secret.Find].
type rewriter func(key, value string) string

func rewriteHook(h *model.Hook, r rewriter) {
	h.Command, h.Args, h.URL, h.Headers = r("", h.Command), r.args(h.Args), r("", h.URL), r.table(h.Headers)
	h.StatusMessage, h.Prompt = secret.Mask(h.StatusMessage), secret.Mask(h.Prompt)
}

// RewriteServer passes each of a server's values through r.
func RewriteServer(s *model.MCPServer, r rewriter) {
	s.Command, s.Args, s.Env, s.URL, s.Headers = r("", s.Command), r.args(s.Args), r.table(s.Env), r("", s.URL), r.table(s.Headers)
	s.HeadersHelper, s.Fields = r("", s.HeadersHelper), slices.Clone(s.Fields)
	for i, f := range s.Fields {
		if !slices.Contains([]string{"command", "args", "env", "url", "headers", "headersHelper"}, f.Key) {
			s.Fields[i].Value = r.field(f.Key, f.Value)
		}
	}
}

func (r rewriter) args(args []string) []string {
	out := slices.Clone(args)
	for i, arg := range args {
		out[i] = r(secret.KeyOf(args, i), arg)
	}
	return out
}

func (r rewriter) table(values map[string]string) map[string]string {
	out := maps.Clone(values)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		out[key] = r(key, values[key])
	}
	return out
}

// field rewrites a value that the model does not describe, such as "oauth".
func (r rewriter) field(key string, value any) any {
	switch value := value.(type) {
	case string:
		return r(key, value)
	case map[string]any:
		out := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			out[key] = r.field(key, value[key])
		}
		return out
	}
	return value
}
