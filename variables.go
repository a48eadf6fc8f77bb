package ceconv

import (
	"context"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// The runtime gives a set-up's variables to hooks and to the model's shell. A host
// starts servers by itself, so theirs go into their entries.

// A jobEnv is the variables that a job's servers get.
type jobEnv struct {
	shared []model.Variable // those of its set-up
	own    []model.Variable // the user's, which no project's output may hold
	local  bool             // some of those are for this project
	root   string           // the host's root, from the project
}

// shareEnv gives each enabled plugin the variables of its set-up, which an update
// of that plugin alone has to read again.
func (p *Plan) shareEnv(ctx context.Context, place Place, dest *install.Destination, jobs []job) {
	known := map[string]jobEnv{}
	for _, j := range jobs {
		if j.plugin.Setup != nil {
			known[j.plugin.Name] = j.env
		}
	}
	for i, j := range jobs {
		scope := j.plugin.loaded.Origin.EnabledBy
		if scope == "" || len(j.plugin.MCPServers) == 0 {
			continue
		}
		if _, ok := known[scope]; !ok {
			known[scope] = p.installedEnv(ctx, place, dest.Record(scope))
		}
		jobs[i].env = known[scope]
	}
}

func (p *Plan) installedEnv(ctx context.Context, place Place, record *install.Record) jobEnv {
	if record == nil {
		return jobEnv{}
	}
	rec, _ := place.recipe(record) // then it cannot be opened
	loaded, err := p.c.opener.Reopen(ctx, rec.From, rec.From.Name)
	if err != nil || len(loaded.Plugins) == 0 || loaded.Plugins[0].Setup == nil {
		return jobEnv{}
	}
	shared, _ := (&Plan{c: p.c}).split(place, job{plugin: newPlugin(loaded.Plugins[0])})
	shared.env.shared = slices.DeleteFunc(slices.Clone(shared.env.shared), func(v model.Variable) bool {
		return place.Project == "" && !slices.Contains(record.Effects, emit.VariableEffect(v, true))
	})
	return shared.env
}

// withEnv returns the job with its set-up's variables in its servers, and those that
// are secrets in the private store. installed is the plugin's record, or nil.
func (j job) withEnv(installed *install.Record) job {
	if j.plugin.Setup == nil && j.plugin.loaded.Origin.EnabledBy == "" {
		return j
	}
	keep := func(name, value string, known bool) {
		if j.secrets.names = appendNew(j.secrets.names, install.PrivateValue{Variable: name}); known {
			j.secrets.values[name] = value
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
			if v, ok := find(j.env.shared, name); ok {
				return valueOf(v), true
			}
			// A teammate's run keeps the entry as it is, with or without a value of their own.
			v, ok := find(j.env.own, name)
			if !hasDefault && (ok || installed != nil && slices.Contains(installed.Private, install.PrivateValue{Variable: name})) {
				keep(name, v.Value, ok)
			}
			return "", false
		})
	}
	filled := j.with(func(p *model.Plugin) {
		if p.Setup != nil {
			p.Setup.Env = slices.Clone(p.Setup.Env)
			for i, v := range p.Setup.Env {
				p.Setup.Env[i].Value = valueOf(v)
			}
		}
		p.MCPServers = changed(p.MCPServers, func(s *model.MCPServer) {
			if rewriteServer(s, fill); s.Type != "stdio" {
				return
			}
			if inherits := (install.PrivateValue{Variable: hookdata.Inherited}); j.env.local && runtime.GOOS != "windows" || installed != nil && slices.Contains(installed.Private, inherits) {
				values := map[string]string{}
				for _, v := range j.env.own {
					values[v.Name] = v.Value
				}
				keep(inherits.Variable, string(jsontext.Line(values)), true)
				inherit(s, path.Join(j.env.root, layout.Plugin(p.Name)))
			}
			if len(j.env.shared) == 0 {
				return
			}
			env := map[string]string{}
			for _, v := range j.env.shared {
				env[v.Name] = valueOf(v)
			}
			maps.Copy(env, s.Env)
			s.Env = env
		})
	})
	filled.secrets = j.secrets
	return filled
}

// inherit makes a project's server get the variables of whoever starts it, and
// names none of them. dir is its plugin's folder, from the project.
func inherit(s *model.MCPServer, dir string) {
	own := strings.Join(append([]string{"-"}, slices.Sorted(maps.Keys(s.Env))...), ",")
	s.Command, s.Args = "sh", slices.Concat([]string{"-c", hookdata.InheritScript, "sh", dir, own, hookdata.InheritVerb, s.Command}, s.Args)
	env := map[string]string{"XDG_DATA_HOME": "${XDG_DATA_HOME}"}
	maps.Copy(env, s.Env)
	s.Env = env
}

func isSecretVariable(v model.Variable) bool { return len(secret.Find(v.Name, v.Value)) > 0 }
