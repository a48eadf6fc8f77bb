// Package secrets takes the user's own values out of a plugin before it is
// converted, and keeps them out of all that may be shown.
package secrets

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/private"
	"github.com/ceconv/ceconv/model"
)

// A Set is the user's own values for one plugin. A target never sees them: it
// gets the variables in which they arrive at run time.
type Set struct {
	Names  []install.PrivateValue
	Values map[string]string // by variable

	wereWritten bool // the first release put them in the installed files

	Lifted map[string]model.Diagnostic // by variable: those that were written in the source
	Files  map[string]bool             // the files that those were in
}

// Take returns a plugin's secrets, and the plugin with a variable in place of each.
// It deletes those that it finds among the settings. installed is the plugin's record, or nil.
func Take(p *source.Plugin, settings map[string]string, e env.Env, host *emit.Host, installed *install.Record) (*Set, *model.Plugin) {
	set := &Set{Values: map[string]string{}, Lifted: map[string]model.Diagnostic{}, Files: map[string]bool{}}
	for _, s := range p.Settings {
		name := install.PrivateValue{Variable: private.Variable(s.Key), Setting: s.Key}
		switch value, given := settings[s.Key]; {
		case given && isSecretSetting(s, value):
			delete(settings, s.Key)
			set.Names, set.Values[name.Variable] = append(set.Names, name), hookdata.ExpandAll(value, e.Get)
		case !given && installed != nil && slices.Contains(installed.Private, name): // a teammate's run has no --set
			set.Names = append(set.Names, name)
		}
	}
	lifted := set.lift(p)
	if host.Verbatim {
		set.Names = nil
		return set, p.Plugin
	}
	set.wereWritten = installed != nil && installed.Schema == 1
	return set, lifted
}

// isSecretSetting is false for a value that only names variables.
func isSecretSetting(s model.Setting, value string) bool {
	if !s.Sensitive {
		return slices.ContainsFunc(secret.Find(s.Key, value), func(m secret.Match) bool { return m.Sure || m.Prefix != "" })
	}
	text := strings.TrimSpace(hookdata.ExpandAll(value, env.Env{}.Get))
	return text == strings.TrimSpace(value) || text != "" && text != "Bearer"
}

// lift returns the plugin with the secrets taken out of its servers and hooks.
func (s *Set) lift(from *source.Plugin) *model.Plugin {
	p := *from.Plugin
	if !from.IsLocal() {
		return &p
	}
	hooks := func(hooks []*model.Hook) []*model.Hook {
		return slice.Changed(hooks, func(h *model.Hook) {
			rewriteHook(h, s.lifter(from, h.Event, "the "+h.Event+" hook", h.At))
		})
	}
	p.Hooks = hooks(p.Hooks)
	p.MCPServers = slice.Changed(p.MCPServers, func(server *model.MCPServer) {
		RewriteServer(server, s.lifter(from, server.Name, fmt.Sprintf("server %q", server.Name), server.At))
	})
	if slices.ContainsFunc(p.Agents, func(a *model.Agent) bool { return len(a.Hooks) > 0 }) {
		p.Agents = slice.Changed(p.Agents, func(a *model.Agent) { a.Hooks = hooks(a.Hooks) })
	}
	for _, prompts := range []*[]*model.Prompt{&p.Commands, &p.Skills} {
		if slices.ContainsFunc(*prompts, func(p *model.Prompt) bool { return len(p.Hooks) > 0 }) {
			*prompts = slice.Changed(*prompts, func(p *model.Prompt) { p.Hooks = hooks(p.Hooks) })
		}
	}
	return &p
}

// lifter returns what takes the secrets out of the values of one server or hook.
// A plugin is written to be shared, so in one only what validate would flag counts.
func (s *Set) lifter(p *source.Plugin, owner, title string, at model.Pos) func(key, value string) string {
	return func(key, value string) string {
		matches := secret.Find(key, value)
		if !p.IsOwn() {
			matches = slices.DeleteFunc(matches, func(m secret.Match) bool { return m.Prefix == "" && !m.Sure })
		}
		const wasDefault = "\x00"
		text := secret.Replace(value, matches, func(m secret.Match) string {
			literal, before := value[m.Start:m.End], value[:m.Start]
			variable, with := strings.TrimSuffix(before[strings.LastIndex(before, "{")+1:], ":-"), wasDefault
			if !strings.HasSuffix(before, "${"+variable+":-") || !s.mayName(variable, literal) {
				variable = s.newVariable(owner+"_"+cmp.Or(strings.TrimLeft(cmp.Or(m.Name, key), "-"), "secret"), literal)
				with = "${" + variable + "}"
			}
			if _, known := s.Values[variable]; !known {
				s.Names, s.Values[variable] = append(s.Names, install.PrivateValue{Variable: variable}), literal
				s.Lifted[variable] = literalSecret(at, owner, title, cmp.Or(m.Name, key))
			}
			s.Files[at.File] = true
			return with
		})
		return strings.ReplaceAll(text, ":-"+wasDefault, "")
	}
}

func (s *Set) mayName(variable, value string) bool {
	held, taken := s.Values[variable]
	return held == value || !taken && !slices.ContainsFunc(s.Names, func(n install.PrivateValue) bool { return n.Variable == variable })
}

func (s *Set) newVariable(key, value string) string {
	variable := private.Variable(key)
	for n := 2; !s.mayName(variable, value); n++ {
		variable = private.Variable(key + "_" + strconv.Itoa(n))
	}
	return variable
}

func literalSecret(at model.Pos, owner, title, key string) model.Diagnostic {
	d := model.Diagnostic{
		Rule: "literal-secret", Severity: model.Note, Pos: at, Subject: owner,
		What: title + " has what looks like a secret",
		Why:  "What looks like a secret is left out of the converted files, and supplied at run time from a file that only you can read.",
		Fix:  "If you change it in the source, convert again.",
	}
	if key != "" {
		d.Subject, d.What = owner+" ("+key+")", d.What+" in "+key
	}
	return d
}

// Variables returns those in which the secrets arrive.
func (s *Set) Variables() []string {
	var variables []string
	for _, name := range s.Names {
		variables = append(variables, name.Variable)
	}
	return variables
}

// minUnmistakable is the length from which a secret is not also an ordinary word.
const minUnmistakable = 16

// Settle reports the secrets that were taken out of what the bundle carries, and
// forgets the others. It also keeps secrets out of all that may be printed.
func (s *Set) Settle(place install.Place, p *source.Plugin, b *emit.Bundle) {
	s.Names = slices.DeleteFunc(s.Names, func(name install.PrivateValue) bool {
		d, lifted := s.Lifted[name.Variable]
		if !lifted {
			return false
		}
		used := mentions(b, name.Variable)
		if used {
			b.Diagnostics = append(b.Diagnostics, d)
		}
		return !used
	})
	if s.wereWritten && len(s.Names) > 0 && place.Project != "" {
		b.Diagnostics = append(b.Diagnostics, model.Diagnostic{
			Rule: "secret-moved", Severity: model.Warning, Pos: place.RecordPos(p.Name), Subject: p.Name,
			What: "an earlier release may have written the secrets of " + p.Name + " into this project",
			Why:  "They are now kept outside it, but a commit that was made before still has them.",
			Fix:  "If you committed the output, revoke those secrets and set new ones.",
		})
	}
	for i, e := range b.Effects {
		for _, variable := range slices.Sorted(maps.Keys(s.Lifted)) {
			e.Detail = strings.ReplaceAll(e.Detail, "${"+variable+"}", secret.Hidden)
			if value := s.Values[variable]; len(value) >= minUnmistakable { // a verbatim copy still has it
				e.Detail = strings.ReplaceAll(e.Detail, value, secret.Hidden)
			}
		}
		if b.Effects[i].Detail = secret.Mask(e.Detail); p.IsLocal() {
			b.Effects[i].Detail = secret.MaskValue("", e.Detail)
		}
	}
	b.Diagnostics = Masked(b.Diagnostics)
}

// mentions reports whether a bundle's entries or data name a variable.
func mentions(b *emit.Bundle, variable string) bool {
	return slices.ContainsFunc(b.Entries, func(e emit.Entry) bool { return bytes.Contains(e.Value, []byte(variable)) }) ||
		slices.ContainsFunc(b.Files, func(f emit.File) bool {
			return strings.HasPrefix(f.Path, layout.Own+"/") && (strings.Contains(f.Content, "${"+variable+"}") || strings.Contains(f.Content, `"`+variable+`"`))
		})
}
