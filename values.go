package ceconv

import (
	"maps"
	"slices"

	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/model"
)

// Masked returns a copy of the plugin that may be shown or logged as JSON: what
// may be a secret in its servers, hooks and settings reads as ***.
func (p *Plugin) Masked() *Plugin {
	plugin, m := *p, *p.Plugin
	hooks := func(hooks []*model.Hook) []*model.Hook {
		return changed(hooks, func(h *model.Hook) { rewriteHook(h, secret.MaskValue) })
	}
	prompt := func(p *model.Prompt) { p.Hooks, p.Description = hooks(p.Hooks), secret.Mask(p.Description) }
	m.Hooks, m.Commands, m.Skills = hooks(m.Hooks), changed(m.Commands, prompt), changed(m.Skills, prompt)
	m.Agents = changed(m.Agents, func(a *model.Agent) { a.Hooks, a.Description = hooks(a.Hooks), secret.Mask(a.Description) })
	m.LanguageServers = changed(m.LanguageServers, func(s *model.LanguageServer) {
		mask := rewriter(secret.MaskValue)
		s.Command, s.Args, s.Env = mask("", s.Command), mask.args(s.Args), mask.table(s.Env)
	})
	m.MCPServers = changed(m.MCPServers, func(s *model.MCPServer) { rewriteServer(s, secret.MaskValue) })
	m.Settings = slices.Clone(m.Settings)
	for i, s := range m.Settings {
		if s.Default != nil && *s.Default != "" && isSecretSetting(s, *s.Default) {
			m.Settings[i].Default = new(secret.Hidden)
		}
	}
	if m.Setup != nil {
		m.Setup = new(*m.Setup)
		for _, rules := range []*[]model.Permission{&m.Setup.Deny, &m.Setup.Ask} {
			*rules = slices.Clone(*rules)
			for i, r := range *rules {
				(*rules)[i].Rule = secret.MaskValue("", r.Rule)
			}
		}
	}
	plugin.Plugin = &m
	return &plugin
}

// changed returns changed copies of a list's items.
func changed[T any](list []*T, change func(*T)) []*T {
	list = slices.Clone(list)
	for i, item := range list {
		list[i] = new(*item)
		change(list[i])
	}
	return list
}

// A rewriter returns what to put in place of a value. The key is as for [secret.Find].
type rewriter func(key, value string) string

func rewriteHook(h *model.Hook, r rewriter) {
	h.Command, h.Args, h.URL, h.Headers = r("", h.Command), r.args(h.Args), r("", h.URL), r.table(h.Headers)
	h.StatusMessage, h.Prompt = secret.Mask(h.StatusMessage), secret.Mask(h.Prompt)
}

func rewriteServer(s *model.MCPServer, r rewriter) {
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
