package ceconv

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
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/private"
	"github.com/ceconv/ceconv/model"
)

// secrets are the user's own values in one job. A target never sees them: it
// gets the variables in which they arrive at run time.
type secrets struct {
	names  []install.PrivateValue
	values map[string]string // by variable

	wereWritten bool // the first release put them in the installed files

	lifted map[string]model.Diagnostic // by variable: those that were written in the source
	files  map[string]bool             // the files that those were in
}

// withoutSecrets returns the job with a variable in place of each secret.
// installed is the plugin's record, or nil.
func (j job) withoutSecrets(e env.Env, host *emit.Host, installed *install.Record) job {
	j.secrets = secrets{values: map[string]string{}, lifted: map[string]model.Diagnostic{}, files: map[string]bool{}}
	j.choices.Settings = maps.Clone(j.choices.Settings)
	for _, s := range j.plugin.Settings {
		name := install.PrivateValue{Variable: private.Variable(s.Key), Setting: s.Key}
		switch value, given := j.choices.Settings[s.Key]; {
		case given && isSecretSetting(s, value):
			delete(j.choices.Settings, s.Key)
			j.secrets.names, j.secrets.values[name.Variable] = append(j.secrets.names, name), expand(value, e)
		case !given && installed != nil && slices.Contains(installed.Private, name): // a teammate's run has no --set
			j.secrets.names = append(j.secrets.names, name)
		}
	}
	if lifted := j.lift(); host.Verbatim {
		j.secrets.names = nil
	} else {
		j.secrets.wereWritten = installed != nil && installed.Schema == 1
		plugin := *j.plugin
		plugin.Plugin, j.plugin = lifted, &plugin
	}
	return j
}

// isSecretSetting is false for a value that only names variables.
func isSecretSetting(s model.Setting, value string) bool {
	if !s.Sensitive {
		return slices.ContainsFunc(secret.Find(s.Key, value), func(m secret.Match) bool { return m.Sure || m.Prefix != "" })
	}
	text := strings.TrimSpace(expand(value, env.Env{}))
	return text == strings.TrimSpace(value) || text != "" && text != "Bearer"
}

// expand fills in each ${NAME} and ${NAME:-default}.
func expand(value string, e env.Env) string {
	return hookdata.Expand(value, func(reference string) (string, bool) {
		name, otherwise, _ := strings.Cut(reference, ":-")
		return cmp.Or(e.Get(name), otherwise), true
	})
}

// isOwn reports whether a plugin is part of the user's own Claude Code set-up.
func (p *Plugin) isOwn() bool { return p.loaded.Origin.Scope != "" }

// isLocal reports whether a plugin is a folder on disk. All that a fetched one
// holds is published, and so no secret of the user's.
func (p *Plugin) isLocal() bool { return p.Commit == "" }

// lift returns the plugin with the secrets taken out of its servers and hooks.
func (j *job) lift() *model.Plugin {
	p, s := *j.plugin.Plugin, &j.secrets
	if !j.plugin.isLocal() {
		return &p
	}
	hooks := func(hooks []*model.Hook) []*model.Hook {
		return changed(hooks, func(h *model.Hook) {
			rewriteHook(h, s.lifter(j.plugin, h.Event, "the "+h.Event+" hook", h.At))
		})
	}
	p.Hooks = hooks(p.Hooks)
	p.MCPServers = changed(p.MCPServers, func(server *model.MCPServer) {
		rewriteServer(server, s.lifter(j.plugin, server.Name, fmt.Sprintf("server %q", server.Name), server.At))
	})
	if slices.ContainsFunc(p.Agents, func(a *model.Agent) bool { return len(a.Hooks) > 0 }) {
		p.Agents = changed(p.Agents, func(a *model.Agent) { a.Hooks = hooks(a.Hooks) })
	}
	for _, prompts := range []*[]*model.Prompt{&p.Commands, &p.Skills} {
		if slices.ContainsFunc(*prompts, func(p *model.Prompt) bool { return len(p.Hooks) > 0 }) {
			*prompts = changed(*prompts, func(p *model.Prompt) { p.Hooks = hooks(p.Hooks) })
		}
	}
	return &p
}

// lifter returns what takes the secrets out of the values of one server or hook.
// A plugin is written to be shared, so in one only what validate would flag counts.
func (s *secrets) lifter(p *Plugin, owner, title string, at model.Pos) func(key, value string) string {
	return func(key, value string) string {
		matches := secret.Find(key, value)
		if !p.isOwn() {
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
			if _, known := s.values[variable]; !known {
				s.names, s.values[variable] = append(s.names, install.PrivateValue{Variable: variable}), literal
				s.lifted[variable] = literalSecret(at, owner, title, cmp.Or(m.Name, key))
			}
			s.files[at.File] = true
			return with
		})
		return strings.ReplaceAll(text, ":-"+wasDefault, "")
	}
}

func (s *secrets) mayName(variable, value string) bool {
	held, taken := s.values[variable]
	return held == value || !taken && !slices.ContainsFunc(s.names, func(n install.PrivateValue) bool { return n.Variable == variable })
}

func (s *secrets) newVariable(key, value string) string {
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

func (s *secrets) variables() []string {
	var variables []string
	for _, name := range s.names {
		variables = append(variables, name.Variable)
	}
	return variables
}

// minUnmistakable is the length from which a secret is not also an ordinary word.
const minUnmistakable = 16

// settle reports the secrets that were taken out of what the bundle carries, and
// forgets the others. It also keeps secrets out of all that may be printed.
func (j *job) settle(place Place, b *emit.Bundle) {
	j.secrets.names = slices.DeleteFunc(j.secrets.names, func(name install.PrivateValue) bool {
		d, lifted := j.secrets.lifted[name.Variable]
		if !lifted {
			return false
		}
		used := mentions(b, name.Variable)
		if used {
			b.Diagnostics = append(b.Diagnostics, d)
		}
		return !used
	})
	if j.secrets.wereWritten && len(j.secrets.names) > 0 && place.Project != "" {
		b.Diagnostics = append(b.Diagnostics, model.Diagnostic{
			Rule: "secret-moved", Severity: model.Warning, Pos: place.recordPos(j.plugin.Name), Subject: j.plugin.Name,
			What: "an earlier release may have written the secrets of " + j.plugin.Name + " into this project",
			Why:  "They are now kept outside it, but a commit that was made before still has them.",
			Fix:  "If you committed the output, revoke those secrets and set new ones.",
		})
	}
	for i, e := range b.Effects {
		for _, variable := range slices.Sorted(maps.Keys(j.secrets.lifted)) {
			e.Detail = strings.ReplaceAll(e.Detail, "${"+variable+"}", secret.Hidden)
			if value := j.secrets.values[variable]; len(value) >= minUnmistakable { // a verbatim copy still has it
				e.Detail = strings.ReplaceAll(e.Detail, value, secret.Hidden)
			}
		}
		if b.Effects[i].Detail = secret.Mask(e.Detail); j.plugin.isLocal() {
			b.Effects[i].Detail = secret.MaskValue("", e.Detail)
		}
	}
	b.Diagnostics = masked(b.Diagnostics)
}

// mentions reports whether a bundle's entries or data name a variable.
func mentions(b *emit.Bundle, variable string) bool {
	return slices.ContainsFunc(b.Entries, func(e emit.Entry) bool { return bytes.Contains(e.Value, []byte(variable)) }) ||
		slices.ContainsFunc(b.Files, func(f emit.File) bool {
			return strings.HasPrefix(f.Path, layout.Own+"/") && (strings.Contains(f.Content, "${"+variable+"}") || strings.Contains(f.Content, `"`+variable+`"`))
		})
}

// masked takes the secrets out of diagnostics, which may quote a source.
func masked(diagnostics []model.Diagnostic) []model.Diagnostic {
	for i, d := range diagnostics {
		diagnostics[i].What, diagnostics[i].Subject = secret.Mask(d.What), secret.Mask(d.Subject)
	}
	return diagnostics
}
