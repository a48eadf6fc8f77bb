package secrets

import (
	"errors"
	"slices"

	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/model"
)

// MaskPlugin returns a copy of the plugin that may be shown or logged as JSON: what
// may be a secret in its servers, hooks and settings reads as ***.
func MaskPlugin(p *model.Plugin) *model.Plugin {
	m := *p
	hooks := func(hooks []*model.Hook) []*model.Hook {
		return slice.Changed(hooks, func(h *model.Hook) { rewriteHook(h, secret.MaskValue) })
	}
	prompt := func(p *model.Prompt) { p.Hooks, p.Description = hooks(p.Hooks), secret.Mask(p.Description) }
	m.Hooks, m.Commands, m.Skills = hooks(m.Hooks), slice.Changed(m.Commands, prompt), slice.Changed(m.Skills, prompt)
	m.Agents = slice.Changed(m.Agents, func(a *model.Agent) { a.Hooks, a.Description = hooks(a.Hooks), secret.Mask(a.Description) })
	m.LanguageServers = slice.Changed(m.LanguageServers, func(s *model.LanguageServer) {
		mask := rewriter(secret.MaskValue)
		s.Command, s.Args, s.Env = mask("", s.Command), mask.args(s.Args), mask.table(s.Env)
	})
	m.MCPServers = slice.Changed(m.MCPServers, func(s *model.MCPServer) { RewriteServer(s, secret.MaskValue) })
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
	return &m
}

// Masked takes the secrets out of diagnostics, which may quote a source.
func Masked(diagnostics []model.Diagnostic) []model.Diagnostic {
	for i, d := range diagnostics {
		diagnostics[i].What, diagnostics[i].Subject = secret.Mask(d.What), secret.Mask(d.Subject)
	}
	return diagnostics
}

// DiagnosticsOf returns one diagnostic for each error that err joins, with no secret in it.
func DiagnosticsOf(err error) []model.Diagnostic {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []model.Diagnostic
		for _, err := range joined.Unwrap() {
			all = append(all, DiagnosticsOf(err)...)
		}
		return all
	}
	d, ok := errors.AsType[model.Diagnostic](err)
	if !ok {
		d = model.Diagnostic{
			Rule: "failed",
			What: err.Error(),
			Why:  "ceconv cannot go on without this step.",
			Fix:  "Remove the cause and run the command again.",
		}
	}
	d.Severity = model.Error
	return Masked([]model.Diagnostic{d})
}
