// Package setupenv gives a set-up's variables to its servers. The runtime gives them
// to hooks and to the model's shell, but a host starts servers by itself, so theirs
// go into their entries.
package setupenv

import (
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// An Env is the variables that a plugin's servers get.
type Env struct {
	Shared []model.Variable // those of its set-up
	Own    []model.Variable // the user's, which no project's output may hold
	Local  bool             // some of those are for this project
	Root   string           // the host's root, from the project

	// Off says which servers the user has switched off, if only their entries can see to that.
	Off model.Off
}

// Fill puts the variables in a plugin's servers, and adds those that are secrets to
// held. It changes p and p.Setup, but nothing that they share with a copy.
// installed is the plugin's record, or nil.
func (e Env) Fill(p *model.Plugin, held *secrets.Set, installed *install.Record) {
	keep := func(name, value string, known bool) {
		if held.Names = slice.AppendNew(held.Names, install.PrivateValue{Variable: name}); known {
			held.Values[name] = value
		}
	}
	valueOf := func(v model.Variable) string {
		if !isSecretVariable(v) {
			return v.Value
		}
		keep(hookdata.StoredAs(v.Name), v.Value, true)
		return "${" + hookdata.StoredAs(v.Name) + "}"
	}
	find := func(list []model.Variable, name string) (model.Variable, bool) {
		i := slices.IndexFunc(list, func(v model.Variable) bool { return v.Name == name })
		if i < 0 {
			return model.Variable{}, false
		}
		return list[i], true
	}
	fill := func(_, text string) string {
		return hookdata.Expand(text, func(reference string) (string, bool) {
			name, _, hasDefault := strings.Cut(reference, ":-")
			if v, ok := find(e.Shared, name); ok {
				return valueOf(v), true
			}
			// A teammate's run keeps the entry as it is, with or without a value of their own.
			v, ok := find(e.Own, name)
			if !hasDefault && (ok || installed != nil && slices.Contains(installed.Private, install.PrivateValue{Variable: name})) {
				keep(name, v.Value, ok)
			}
			return "", false
		})
	}
	if p.Setup != nil {
		p.Setup.Env = slices.Clone(p.Setup.Env)
		for i, v := range p.Setup.Env {
			p.Setup.Env[i].Value = valueOf(v)
		}
	}
	values, asks := map[string]string{}, e.Local
	for _, v := range e.Own {
		values[v.Name] = v.Value
	}
	for _, s := range p.MCPServers {
		if s.Type == "stdio" && e.Off.Covers(model.Ref{Kind: model.KindServer, Name: s.Name}) {
			values[hookdata.ServerOff(s.Name)], asks = "", true
		}
	}
	p.MCPServers = slice.Changed(p.MCPServers, func(s *model.MCPServer) {
		if secrets.RewriteServer(s, fill); s.Type != "stdio" {
			return
		}
		if inherits := (install.PrivateValue{Variable: hookdata.Inherited}); asks && runtime.GOOS != "windows" || installed != nil && slices.Contains(installed.Private, inherits) {
			keep(inherits.Variable, string(jsontext.Line(values)), true)
			inherit(s, path.Join(e.Root, layout.Plugin(p.Name)))
		}
		if len(e.Shared) == 0 {
			return
		}
		env := map[string]string{}
		for _, v := range e.Shared {
			env[v.Name] = valueOf(v)
		}
		maps.Copy(env, s.Env)
		s.Env = env
	})
}

// inherit makes a project's server get the variables of whoever starts it, and
// names none of them. dir is its plugin's folder, from the project.
func inherit(s *model.MCPServer, dir string) {
	own := strings.Join(append([]string{hookdata.ServerOff(s.Name)}, slices.Sorted(maps.Keys(s.Env))...), ",")
	s.Command, s.Args = "sh", slices.Concat([]string{"-c", hookdata.InheritScript, "sh", dir, own, hookdata.InheritVerb, s.Command}, s.Args)
	env := map[string]string{"XDG_DATA_HOME": "${XDG_DATA_HOME}"}
	maps.Copy(env, s.Env)
	s.Env = env
}

func isSecretVariable(v model.Variable) bool { return len(secret.Find(v.Name, v.Value)) > 0 }
