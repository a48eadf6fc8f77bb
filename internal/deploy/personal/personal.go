// Package personal separates the part of a set-up that is one user's alone.
//
// No host has a project config file that stays out of git. So the personal part of
// a project's set-up is a plugin in the user's own config, which the runtime applies
// in that project alone. What a team commits is then the same for everyone.
package personal

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/setupenv"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// Parts are a set-up, divided for one place.
type Parts struct {
	Shared, Personal *model.Plugin
	Env              setupenv.Env // what the servers of the shared part get

	Behind      []model.Extra // what neither part carries; the files are absolute paths
	Diagnostics []model.Diagnostic
}

// folder returns the project in which a set-up's personal part applies.
func folder(place install.Place, from source.Origin) string {
	return filename.Real(cmp.Or(place.Project, filepath.Dir(from.Path)))
}

// Name returns the name of the plugin that holds a set-up's personal part.
func Name(place install.Place, from source.Origin) string {
	return hookdata.PersonalName(from.Scope, folder(place, from))
}

// Split returns what of a set-up belongs in a place, and its personal part. The
// user's own set-up is all personal in a project, and a project's must not apply
// everywhere just because it is installed in the user's config.
func Split(place install.Place, setup *source.Plugin) *Parts {
	from := setup.Origin
	crosses := (from.Scope == hookdata.UserSetup) == (place.Project != "")
	whole, shared := setup.Setup, new(*setup.Plugin)
	shared.Setup = new(*whole)
	if shared.Setup.Personal = nil; crosses {
		shared.Setup = &model.Setup{SkillsOff: whole.SkillsOff}
	}
	p := &Parts{Shared: shared, Env: setupenv.Env{Shared: shared.Setup.Env}}
	own := new(*cmp.Or(whole.Personal, &model.Plugin{Setup: &model.Setup{}}))
	if place.Project != "" {
		moveUnshared(shared, own, whole.Unshared)
	}
	p.Personal = &model.Plugin{
		Name: Name(place, from), Dir: setup.Dir, At: setup.At, FS: setup.FS, Loose: true,
		Hooks: own.Hooks, MCPServers: p.startable(shared, own.MCPServers), Setup: new(*own.Setup),
		OutputStyles: own.OutputStyles, Extras: own.Extras,
	}
	s := p.Personal.Setup
	if s.Within = folder(place, from); crosses {
		s.Instructions, s.Env = slices.Concat(whole.Instructions, s.Instructions), slices.Concat(whole.Env, s.Env)
		s.Deny, s.Ask = slices.Concat(whole.Deny, s.Deny), slices.Concat(whole.Ask, s.Ask)
	} else if len(p.Personal.Hooks)+len(p.Personal.MCPServers) > 0 { // they cannot find the project's own
		s.Env = slices.Concat(whole.Env, s.Env)
	}
	s.Env, s.Off = lastOfEach(s.Env), switches(s.Off)
	if crosses {
		for _, e := range whole.Plugins {
			p.Behind = slice.AppendNew(p.Behind, model.Extra{Kind: "plugin", Name: e.Name + "@" + e.Marketplace, At: model.Pos{File: setup.Tree.Locate(e.At.File), Line: e.At.Line}})
		}
		if len(whole.Allow) > 0 {
			p.Behind = slice.AppendNew(p.Behind, model.Extra{Kind: "setting", Name: "permissions.allow", At: model.Pos{File: setup.Tree.Locate(whole.Allow[0].At.File)}})
		}
	}
	if place.Project != "" {
		own := lastOfEach(slices.Concat(whole.Inherited, p.Env.Shared, s.Env))
		p.Env.Own = slices.DeleteFunc(own, func(v model.Variable) bool { return slices.Contains(p.Env.Shared, v) })
		p.Env.Local = slices.ContainsFunc(p.Env.Own, func(v model.Variable) bool { return !slices.Contains(whole.Inherited, v) })
		p.Env.Root = place.Host.Layout.Project
	}
	return p
}

// moveUnshared gives the personal part the hooks and servers of the files that git ignores.
func moveUnshared(shared, own *model.Plugin, files []string) {
	off := own.Setup.Off[shared.Name]
	shared.Hooks = slices.DeleteFunc(slices.Clone(shared.Hooks), func(h *model.Hook) bool {
		moves := slices.Contains(files, h.At.File)
		if moves && !off.Hooks && !slices.Contains(off.URLs, h.URL) {
			own.Hooks = append(slices.Clip(own.Hooks), h)
		}
		return moves
	})
	shared.MCPServers = slices.DeleteFunc(slices.Clone(shared.MCPServers), func(s *model.MCPServer) bool {
		moves := slices.Contains(files, s.At.File)
		replaced := slices.ContainsFunc(own.MCPServers, func(local *model.MCPServer) bool { return local.Name == s.Name })
		if moves && !replaced && !off.Covers(model.Ref{Kind: model.KindServer, Name: s.Name}) {
			own.MCPServers = append(slices.Clip(own.MCPServers), s)
		}
		return moves
	})
}

func lastOfEach(env []model.Variable) []model.Variable {
	var kept []model.Variable
	for _, v := range env {
		kept = append(slices.DeleteFunc(kept, func(old model.Variable) bool { return old.Name == v.Name }), v)
	}
	return kept
}

// startable returns the local servers that the runtime can start, under names that
// the project's own do not hide.
func (p *Parts) startable(setup *model.Plugin, servers []*model.MCPServer) []*model.MCPServer {
	var kept []*model.MCPServer
	for _, s := range servers {
		d := model.Diagnostic{Rule: "local-server", Severity: model.Warning, Pos: s.At, Subject: s.Name}
		if s.Type != "stdio" && s.Type != "http" {
			d.What = fmt.Sprintf("the local server %q is not carried: its type is %q", s.Name, s.Type)
			d.Why = "A server of one project and one user is started through ceconv, which speaks stdio and HTTP."
			d.Fix = "Add it to Claude Code with --transport http or --scope user, or commit it in .mcp.json."
			p.Diagnostics = append(p.Diagnostics, d)
			continue
		}
		if slices.ContainsFunc(setup.MCPServers, func(other *model.MCPServer) bool { return other.Name == s.Name }) {
			d.What = fmt.Sprintf("the local server %q arrives as %q, beside the project's own", s.Name, s.Name+"-local")
			d.Why = "In Claude Code a local server replaces the project's of that name. In other hosts the project's would hide it."
			d.Fix = "If the project's server must not start, list it in disabledMcpjsonServers."
			p.Diagnostics = append(p.Diagnostics, d)
			s = new(*s)
			s.Name += "-local"
		}
		kept = append(kept, s)
	}
	return kept
}

// HasParts reports whether a personal part holds anything.
func HasParts(p *model.Plugin) bool {
	s := p.Setup
	return len(p.Hooks)+len(p.MCPServers)+len(p.OutputStyles)+len(s.Off)+len(s.Instructions)+len(s.Deny)+len(s.Ask)+len(s.Env) > 0
}
