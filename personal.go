package ceconv

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/private"
	"github.com/ceconv/ceconv/model"
)

// No host has a project config file that stays out of git. So the personal part of
// a project's set-up is a plugin in the user's own config, which the runtime applies
// in that project alone. What a team commits is then the same for everyone.

// A personalJob waits until the projects are planned, so that places are always
// locked in one order. If it has no parts, its plugin is to be removed.
type personalJob struct {
	host *emit.Host
	job
}

// personalFolder returns the project in which a set-up's personal part applies.
func personalFolder(place Place, from source.Origin) string {
	return filename.Real(cmp.Or(place.Project, filepath.Dir(from.Path)))
}

func personalName(place Place, from source.Origin) string {
	return hookdata.PersonalName(from.Scope, personalFolder(place, from))
}

// split returns what of a set-up belongs in a place, and its personal part. The
// user's own set-up is all personal in a project, and a project's must not apply
// everywhere just because it is installed in the user's config.
func (p *Plan) split(place Place, j job) (shared, personal job) {
	from := j.plugin.loaded.Origin
	crosses := (from.Scope == hookdata.UserSetup) == (place.Project != "")
	whole := j.plugin.Setup
	shared = j.with(func(plugin *model.Plugin) {
		if plugin.Setup.Personal = nil; crosses {
			plugin.Setup = &model.Setup{}
		}
	})
	personal = j.with(func(plugin *model.Plugin) {
		own := cmp.Or(whole.Personal, &model.Plugin{Setup: &model.Setup{}})
		*plugin = model.Plugin{
			Name: personalName(place, from), Dir: plugin.Dir, At: plugin.At, FS: plugin.FS, Loose: true,
			Hooks: own.Hooks, MCPServers: p.startable(j.plugin, own.MCPServers), Setup: new(*own.Setup),
		}
		s := plugin.Setup
		if s.Within = personalFolder(place, from); crosses {
			s.Instructions, s.Env = slices.Concat(whole.Instructions, s.Instructions), slices.Concat(whole.Env, s.Env)
			s.Deny, s.Ask = slices.Concat(whole.Deny, s.Deny), slices.Concat(whole.Ask, s.Ask)
		} else if len(plugin.Hooks)+len(plugin.MCPServers) > 0 { // they cannot find the project's own
			s.Env = slices.Concat(whole.Env, s.Env)
		}
		s.Env = lastOfEach(s.Env)
	})
	if crosses {
		for _, e := range whole.Plugins {
			p.Behind = appendNew(p.Behind, model.Extra{Kind: "plugin", Name: e.Name + "@" + e.Marketplace, At: model.Pos{File: j.plugin.Locate(e.At.File), Line: e.At.Line}})
		}
		if len(whole.Allow) > 0 {
			p.Behind = appendNew(p.Behind, model.Extra{Kind: "setting", Name: "permissions.allow", At: model.Pos{File: j.plugin.Locate(whole.Allow[0].At.File)}})
		}
	}
	loaded := *j.plugin.loaded
	loaded.Origin.Name, loaded.Origin.Within, loaded.Origin.Remote = personal.plugin.Name, personal.plugin.Setup.Within, source.Remote{}
	personal.plugin.loaded, shared.env.shared = &loaded, shared.plugin.Setup.Env
	if place.Project != "" {
		own := lastOfEach(slices.Concat(whole.Inherited, shared.env.shared, personal.plugin.Setup.Env))
		shared.env.own = slices.DeleteFunc(own, func(v model.Variable) bool { return slices.Contains(shared.env.shared, v) })
		shared.env.local = slices.ContainsFunc(shared.env.own, func(v model.Variable) bool { return !slices.Contains(whole.Inherited, v) })
		shared.env.root = place.Host.Layout.Project
	}
	return shared, personal
}

func lastOfEach(env []model.Variable) []model.Variable {
	var kept []model.Variable
	for _, v := range env {
		kept = append(slices.DeleteFunc(kept, func(old model.Variable) bool { return old.Name == v.Name }), v)
	}
	return kept
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// startable returns the local servers that the runtime can start, under names that
// the project's own do not hide.
func (p *Plan) startable(setup *Plugin, servers []*model.MCPServer) []*model.MCPServer {
	var kept []*model.MCPServer
	for _, s := range servers {
		d := model.Diagnostic{Rule: "local-server", Severity: model.Warning, Pos: s.At, Subject: s.Name}
		if s.Type != "stdio" && s.Type != "http" {
			d.What = fmt.Sprintf("the local server %q is not carried: its type is %q", s.Name, s.Type)
			d.Why = "A server of one project and one user is started through ceconv, which speaks stdio and HTTP."
			d.Fix = "Add it to Claude Code with --transport http, or with --scope user."
			p.reportOnce(d)
			continue
		}
		if slices.ContainsFunc(setup.MCPServers, func(other *model.MCPServer) bool { return other.Name == s.Name }) {
			d.What = fmt.Sprintf("the local server %q arrives as %q, beside the project's own", s.Name, s.Name+"-local")
			d.Why = "In Claude Code a local server replaces the project's of that name. In other hosts the project's would hide it."
			d.Fix = "Nothing, unless the project's server must not start: then list it in disabledMcpjsonServers."
			p.reportOnce(d)
			s = new(*s)
			s.Name += "-local"
		}
		kept = append(kept, s)
	}
	return kept
}

func (j job) hasParts() bool {
	s := j.plugin.Setup
	return len(j.plugin.Hooks)+len(j.plugin.MCPServers)+len(s.Instructions)+len(s.Deny)+len(s.Ask)+len(s.Env) > 0
}

// planPersonal adds the changes in the user's own config.
func (p *Plan) planPersonal(ctx context.Context) error {
	for _, j := range p.personal {
		place, err := p.c.inUserConfig(j.host)
		if _, missing := os.Stat(filepath.Join(place.Root, layout.Record(j.plugin.Name))); !j.hasParts() && (err != nil || missing != nil) {
			continue
		} else if err != nil {
			return err
		}
		dest, err := p.openPlace(ctx, place, nil)
		if err != nil {
			return err
		}
		record := dest.Record(j.plugin.Name)
		if record != nil && j.plugin.loaded != nil && slices.ContainsFunc(j.plugin.loaded.Tree.Diagnostics, func(d model.Diagnostic) bool { return d.Rule == "settings-unreadable" }) {
			continue // its servers may be in that file
		}
		if p.holdImports(record, &j.job); j.hasParts() {
			err = p.convert(ctx, place, dest, []job{j.job})
		} else if record != nil {
			err = p.remove(place, dest, []*install.Record{record})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// throughRuntime has the runtime start each server of a personal part, since it
// alone can tell in which project the host is.
func (j job) throughRuntime(c *Converter, place Place) job {
	if j.plugin.Setup == nil || j.plugin.Setup.Within == "" {
		return j
	}
	data, _ := layout.In(c.env).Data() // the place is in the home folder, so there is one
	program := filepath.Join(data, layout.Bin, "ceconv")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	return j.with(func(p *model.Plugin) {
		p.Setup.Servers = p.MCPServers
		p.MCPServers = changed(p.MCPServers, func(s *model.MCPServer) {
			env := map[string]string{}
			if home := c.env.Get("XDG_DATA_HOME"); home != "" {
				env["XDG_DATA_HOME"] = home // a host may pass on few variables, and the secrets are there
			}
			for _, name := range referencesIn(s) {
				if !slices.Contains(j.secrets.variables(), name) {
					env[name] = "${" + name + ":-}"
				}
			}
			*s = model.MCPServer{
				Name: s.Name, Type: "stdio", At: s.At, Command: program, Env: env, Timeout: s.Timeout,
				Args:   []string{"hook", private.LaunchWord, private.LaunchVersion, filepath.Join(place.Root, layout.Plugin(p.Name)), "-", hookdata.PersonalVerb, s.Name},
				Fields: slices.DeleteFunc(slices.Clone(s.Fields), func(f model.Field) bool { return f.Key == "url" || f.Key == "headers" }),
			}
		})
	})
}

// referencesIn returns the variables that a server's values name.
func referencesIn(s *model.MCPServer) []string {
	var names []string
	for _, value := range slices.Concat([]string{s.Command, s.URL}, s.Args, slices.Sorted(maps.Values(s.Env)), slices.Sorted(maps.Values(s.Headers))) {
		hookdata.Expand(value, func(reference string) (string, bool) {
			name, _, _ := strings.Cut(reference, ":-")
			names = appendNew(names, name)
			return "", true
		})
	}
	return names
}
