package parser

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/inline"

	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/model"
)

// switchKeys returns the settings whose only job is to switch parts off.
func switchKeys() []string {
	return []string{"claudeMdExcludes", "disabledMcpjsonServers", "allowedMcpServers", "deniedMcpServers", "disableAllHooks",
		"allowManagedHooksOnly", "allowedHttpHookUrls", "skillOverrides", "disableWorkflows", "disableSkillShellExecution"}
}

// A cause is the setting that switches something off. The zero cause means that it is on.
type cause struct{ key, file string }

func because(key string, n node) cause { return cause{key, n.at.File} }

func (c cause) isOff() bool { return c != cause{} }

// noteOff says what a setting does to a part, and reports whether there is such a setting.
func (r *reader) noteOff(c cause, at model.Pos, subject, effect string) bool {
	if c.isOff() {
		d := switchedOff.at(at, "%s, because of %q in %s", effect, c.key, path.Join(path.Base(path.Dir(c.file)), path.Base(c.file)))
		d.Subject = subject
		r.add(d)
	}
	return c.isOff()
}

func (r *reader) leavesOut(c cause, at model.Pos, kind, name string) bool {
	return r.noteOff(c, at, name, fmt.Sprintf("the %s %q is left out", kind, name))
}

// switchOff takes out of the plugin what Claude Code's settings switch off.
func (r *reader) switchOff() {
	p, s := r.plugin, r.settings
	if !p.Loose && r.leavesOut(s.pluginOff(p.Name, r.manifest), p.At, "plugin", p.Name) {
		*p = model.Plugin{
			Name: p.Name, Version: p.Version, Dir: p.Dir, At: p.At, FS: p.FS, Off: true,
			Agents: p.Agents[:0], Commands: p.Commands[:0], Skills: p.Skills[:0], Hooks: p.Hooks[:0], MCPServers: p.MCPServers[:0],
		}
		return
	}
	dropped := map[string]bool{}
	p.Agents = slices.DeleteFunc(p.Agents, func(a *model.Agent) bool {
		dropped[a.Path] = r.leavesOut(s.denied(r.claudeName(a.Name), "Agent", "Task"), a.At, "agent", a.Name)
		a.Hooks = r.hooksLeft(a.Hooks)
		return dropped[a.Path]
	})
	for _, list := range []*[]*model.Prompt{&p.Commands, &p.Skills} {
		*list = slices.DeleteFunc(*list, func(c *model.Prompt) bool {
			if dropped[c.Path] = r.switchPrompt(c); dropped[c.Path] && c.Kind == model.KindSkill && p.Setup != nil {
				p.Setup.SkillsOff = append(append(p.Setup.SkillsOff, c.Name), c.Aliases...)
			}
			return dropped[c.Path]
		})
	}
	declared := len(p.Hooks) + len(p.MCPServers)
	p.Hooks = r.hooksLeft(p.Hooks)
	p.MCPServers = slices.DeleteFunc(p.MCPServers, func(server *model.MCPServer) bool {
		return r.leavesOut(r.serverOff(server, r.plugin.Loose && r.scope == ProjectScope), server.At, "server", server.Name)
	})
	p.Limited = len(p.Hooks)+len(p.MCPServers) < declared
	p.Workflows = slices.DeleteFunc(p.Workflows, func(w model.Workflow) bool {
		dropped[w.Path] = r.leavesOut(s.flag("disableWorkflows"), w.At, "workflow", w.Name)
		return dropped[w.Path]
	})
	p.Files = slices.DeleteFunc(p.Files, func(f model.File) bool { return dropped[f.Path] })
}

// claudeName returns the name by which settings know a component.
func (r *reader) claudeName(name string) string {
	if r.plugin.Loose {
		return name
	}
	return r.plugin.Name + ":" + name
}

// flag returns the switch key as a cause, if it is true.
func (s *settings) flag(key string) cause {
	if n := s.last(key); n.value == true {
		return because(key, n)
	}
	return cause{}
}

func (s *settings) pluginOff(name string, manifest node) cause {
	switch n, standard := s.last("enabledPlugins", name+"@skills-dir"), manifest.get("defaultEnabled"); {
	case n.value == false:
		return because("enabledPlugins", n)
	case n.value == nil && standard.value == false:
		return because(standard.key, standard)
	}
	return cause{}
}

// denied finds a permission rule that denies one of the tools the use of name.
func (s *settings) denied(name string, tools ...string) cause {
	for _, n := range s.all("permissions", "deny") {
		rule, err := perm.Parse(n.text())
		if err != nil || !slices.Contains(tools, rule.Tool) {
			continue
		}
		pattern := strings.TrimSuffix(strings.TrimPrefix(rule.Pattern, "/"), " *")
		if stem, ok := strings.CutSuffix(pattern, ":*"); pattern == "" || ok && stem == name || matchesStars(pattern, name) {
			return because(n.text(), n)
		}
	}
	return cause{}
}

// switchPrompt limits a command or skill, and reports whether it is off altogether.
func (r *reader) switchPrompt(c *model.Prompt) bool {
	hidden := r.settings.denied(r.claudeName(c.Name), "Skill")
	if n := r.settings.last("skillOverrides", c.Name); r.plugin.Loose { // they do not apply to a plugin's
		switch override := because("skillOverrides", n); n.text() {
		case "off":
			return r.leavesOut(override, c.At, string(c.Kind), c.Name)
		case "user-invocable-only":
			hidden = override
		case "name-only":
			r.noteOff(override, c.At, c.Name, fmt.Sprintf("the %s %q is listed without its description", c.Kind, c.Name))
			c.Description, c.WhenToUse, c.Limited = c.Name, "", true
		}
	}
	if c.ModelOnly && r.leavesOut(hidden, c.At, string(c.Kind), c.Name) {
		return true
	}
	if !c.UserOnly && r.noteOff(hidden, c.At, c.Name, fmt.Sprintf("only the user can run the %s %q", c.Kind, c.Name)) {
		c.UserOnly, c.Limited = true, true
	}
	written := len(c.Hooks)
	c.Hooks = r.hooksLeft(c.Hooks)
	c.Limited = c.Limited || len(c.Hooks) < written
	return false
}

func (r *reader) hooksLeft(hooks []*model.Hook) []*model.Hook {
	off := r.settings.hooksOff()
	return slices.DeleteFunc(hooks, func(h *model.Hook) bool {
		return r.noteOff(cmp.Or(off, r.settings.urlOff(h)), h.At, h.Event, "a "+h.Event+" hook is left out")
	})
}

func (s *settings) hooksOff() (off cause) {
	for _, l := range s.layers {
		switch n, only := l.get("disableAllHooks"), l.get("allowManagedHooksOnly"); {
		case l.kind == managedLayer && only.value == true:
			off = because(only.key, only)
		case n.value == true:
			off = because(n.key, n)
		case n.value == false && l.kind != projectLayer: // a clone cannot switch on what its user has switched off
			off = cause{}
		}
	}
	return off
}

// urlOff applies the list of the addresses that an HTTP hook may call.
func (s *settings) urlOff(h *model.Hook) cause {
	const key = "allowedHttpHookUrls"
	if list := s.last(key); h.Type == "http" && list.isList() &&
		!slices.ContainsFunc(s.all(key), func(n node) bool { return matchesStars(n.text(), h.URL) }) {
		return because(key, list)
	}
	return cause{}
}

// serverOff finds what switches off a server, which may be one of a project's .mcp.json.
func (r *reader) serverOff(server *model.MCPServer, shared bool) cause {
	if r.plugin.Loose {
		return r.settings.serverOff(server.Name, server, shared)
	}
	return r.settings.pluginServerOff(r.plugin.Name, server)
}

func (s *settings) pluginServerOff(plugin string, server *model.MCPServer) cause {
	return s.serverOff("plugin:"+plugin+":"+server.Name, server, false)
}

func (s *settings) inlineOff() cause { return s.flag("disableSkillShellExecution") }

// Of makes the settings a [model.Switches].
func (s *settings) Of(p *model.Plugin) model.Off {
	off := model.Off{Hooks: s.hooksOff().isOff(), Inline: s.inlineOff().isOff()}
	for _, h := range p.AllHooks() {
		if s.urlOff(h).isOff() {
			off.URLs = append(off.URLs, h.URL)
		}
	}
	for _, server := range p.MCPServers {
		if s.pluginServerOff(p.Name, server).isOff() {
			off.Parts = append(off.Parts, model.Ref{Kind: model.KindServer, Name: server.Name})
		}
	}
	return off
}

func (s *settings) serverOff(name string, server *model.MCPServer, shared bool) cause {
	type list struct {
		key   string
		items []node
	}
	lists := []list{{"disabledMcpServers", s.project.get("disabledMcpServers").items()}}
	if key := "disabledMcpjsonServers"; shared {
		lists = append(lists, list{key, append(s.all(key), s.project.get(key).items()...)})
	}
	for _, l := range lists {
		if i := slices.IndexFunc(l.items, func(n node) bool { return toolWord(n.text()) == toolWord(name) }); i >= 0 {
			return because(l.key, l.items[i])
		}
	}
	covers := func(n node) bool { return coversServer(n, name, server) }
	denied := s.all("deniedMcpServers")
	if i := slices.IndexFunc(denied, covers); i >= 0 {
		return because("deniedMcpServers", denied[i])
	}
	if allowed := s.last("allowedMcpServers"); allowed.isList() && !slices.ContainsFunc(s.all(allowed.key), covers) {
		return because(allowed.key, allowed)
	}
	return cause{}
}

// toolWord returns a server's name as Claude Code compares it.
func toolWord(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" .:/@", r) {
			return '_'
		}
		return r
	}, name)
}

// coversServer reports whether an item of deniedMcpServers or allowedMcpServers stands for the server.
func coversServer(item node, name string, server *model.MCPServer) bool {
	if pattern := item.get("serverUrl").text(); pattern != "" && server.URL != "" {
		u, err := url.Parse(server.URL)
		return matchesStars(pattern, server.URL) || err == nil && matchesStars(pattern, u.Scheme+"://"+u.Host)
	}
	words := append([]string{server.Command}, server.Args...)
	return item.get("serverName").text() == name ||
		slices.EqualFunc(item.get("serverCommand").items(), words, func(n node, word string) bool { return header.Text(n.value) == word })
}

// matchesStars reports whether s matches a pattern in which * stands for any text.
func matchesStars(pattern, s string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == s
	}
	ok, _ := regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", s) // too long a pattern matches nothing
	return ok
}

// switchOffInline takes out the inline commands where they may not run.
func (r *reader) switchOffInline() {
	off := r.settings.inlineOff()
	if !off.isOff() {
		return
	}
	for _, c := range slices.Concat(r.plugin.Commands, r.plugin.Skills) {
		for _, line := range inline.Drop(c) {
			r.noteOff(off, model.Pos{File: c.At.File, Line: line}, c.Name, "an inline command is left out")
		}
	}
}
