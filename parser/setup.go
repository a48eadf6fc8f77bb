package parser

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/model"
)

var badRule = fault{"permission-invalid", model.Warning,
	"Claude Code skips a rule that it cannot read, so this one stops nothing there either.",
	"Write Tool or Tool(pattern), as in Bash(git push:*)."}

// readSetup reads what a .claude folder has beyond the parts of a plugin.
func (r *reader) readSetup() {
	p, s := r.plugin, r.settings
	p.Setup = &model.Setup{Switches: s}
	if r.scope == ProjectScope {
		p.Setup.Personal = &model.Plugin{Name: p.Name, Dir: p.Dir, At: p.At, FS: p.FS, Loose: true, Setup: &model.Setup{}}
		r.readPersonal(p.Setup.Personal)
		r.readOwnSwitches(p.Setup.Personal.Setup)
		p.Setup.Unshared = slices.DeleteFunc([]string{join(r.home, "settings.json"), join(path.Dir(r.home), serversFile)}, func(name string) bool { return !r.ignored(name) })
	}
	r.readInstructions()
	for _, l := range s.layers {
		switch {
		case l.kind == localLayer:
			r.readLayer(l, r.setupFor(true))
		case l.kind == projectLayer:
			r.readLayer(l, r.setupFor(r.ignored(l.at.File)))
		case r.scope == UserScope:
			r.readLayer(l, p.Setup)
		case l.kind == userLayer:
			for _, n := range l.get("env").members() {
				if !r.isClaudesOwn(n.key) {
					p.Setup.Inherited = append(p.Setup.Inherited, model.Variable{Name: n.key, Value: header.Text(n.value)})
				}
			}
		}
	}
	r.findMemory()
}

func (r *reader) setupFor(personal bool) *model.Setup {
	if personal {
		return r.plugin.Setup.Personal.Setup
	}
	return r.plugin.Setup
}

func (r *reader) ignored(name string) bool { return r.opts.Ignored != nil && r.opts.Ignored(name) }

func (r *reader) leaveBehind(kind, name string, at model.Pos) {
	r.plugin.Setup.Behind = append(r.plugin.Setup.Behind, model.Extra{Kind: kind, Name: name, At: at})
}

// readPersonal reads the hooks of settings.local.json and the servers of local scope.
func (r *reader) readPersonal(personal *model.Plugin) {
	if events := r.settings.personal.get("hooks"); events.value != nil {
		personal.Hooks = r.hooksLeft(r.hooks(events))
	}
	for _, n := range r.settings.project.get("mcpServers").members() {
		n = nodeOf(n.key, n.value, model.Pos{File: "/" + n.at.File})
		if s := r.server(n); s != nil && !r.leavesOut(r.serverOff(s, false), s.At, "server", s.Name) {
			personal.MCPServers = append(personal.MCPServers, s)
		}
	}
}

// readOwnSwitches reads what the user has switched off, in this project, of what they have in all.
// Their hooks stay on, since a clone could bring that setting to switch off their guards.
func (r *reader) readOwnSwitches(personal *model.Setup) {
	s := r.settings
	for _, n := range s.project.get("disabledMcpServers").items() {
		if s.userServers.get(n.text()).value != nil {
			personal.Deny = append(personal.Deny, model.Permission{Rule: "mcp__" + toolWord(n.text()), At: model.Pos{File: "/" + n.at.File}})
		}
	}
	if off := s.hooksOff(); off.isOff() && len(s.layers) > 0 && s.layers[0].kind == userLayer && s.layers[0].get("hooks").value != nil &&
		(off.file == s.own.at.File || off.file == s.personal.at.File) {
		r.leaveBehind("switch", off.key+" for the hooks of your own set-up", model.Pos{File: off.file})
	}
}

func (r *reader) readLayer(l layer, setup *model.Setup) {
	for _, n := range l.members() {
		switch n.key {
		case "permissions":
			r.readPermissions(l.kind, n, setup)
		case "env":
			r.readEnv(n, setup)
		case "enabledPlugins":
			r.readEnabled(l, n)
		case "outputStyle":
			setup.Style = n.text()
			if slices.Contains([]string{"Explanatory", "Learning"}, n.text()) { // their text is Claude Code's own
				r.leaveBehind("setting", n.key, n.at)
			}
		case "hooks", "mcpServers":
			if l.kind == managedLayer || l.kind == localLayer && n.key != "hooks" {
				r.leaveBehind("setting", n.key, n.at)
			}
		case "$schema", "pluginConfigs", "extraKnownMarketplaces", "enableAllProjectMcpServers", "enabledMcpjsonServers": // these shape what is carried
		default:
			if !slices.Contains(switchKeys(), n.key) {
				r.leaveBehind("setting", n.key, n.at)
			}
		}
	}
}

func (r *reader) readPermissions(kind layerKind, permissions node, setup *model.Setup) {
	for _, n := range permissions.members() {
		list := map[string]*[]model.Permission{"deny": &setup.Deny, "ask": &setup.Ask, "allow": &setup.Allow}[n.key]
		if list == nil || n.key == "allow" && kind != userLayer { // a project may come from a stranger
			if len(n.items()) > 0 {
				r.leaveBehind("setting", "permissions."+n.key, n.at)
			}
			continue
		}
		for _, item := range n.items() {
			rule, err := perm.Parse(header.Text(item.value))
			if err != nil {
				r.add(badRule.at(item.at, "%q in permissions.%s is not a rule", header.Text(item.value), n.key))
				continue
			}
			if kind == userLayer && perm.IsPathTool(rule.Tool) && strings.HasPrefix(rule.Pattern, "/") && !strings.HasPrefix(rule.Pattern, "//") {
				rule.Pattern = "//" + r.home + rule.Pattern // it starts at the folder of its file
			}
			if masked := secret.MaskValue("", rule.String()); n.key == "allow" && masked != rule.String() { // Claude Code saves commands as they ran
				r.leaveBehind("setting", "the allow rule "+masked, item.at)
				continue
			}
			*list = append(*list, model.Permission{Rule: rule.String(), At: item.at})
		}
	}
}

func (r *reader) readEnv(env node, setup *model.Setup) {
	for _, n := range env.members() {
		v := model.Variable{Name: n.key, Value: header.Text(n.value), At: n.at}
		if r.isClaudesOwn(v.Name) || v.Name == "" || strings.ContainsAny(v.Name+v.Value, "\x00") || strings.Contains(v.Name, "=") {
			r.leaveBehind("variable", v.Name, v.At)
			continue
		}
		setup.Env = append(slices.DeleteFunc(setup.Env, func(old model.Variable) bool { return old.Name == v.Name }), v)
	}
}

// isClaudesOwn reports whether a variable logs Claude Code in, or only steers it.
func (r *reader) isClaudesOwn(name string) bool {
	name = strings.ToUpper(name)
	uses := func(provider string) bool { return r.settings.last("env", "CLAUDE_CODE_USE_"+provider).value != nil }
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	return starts("ANTHROPIC_", "CLAUDE_CODE_", "CLAUDE_CONFIG_DIR", "AWS_BEARER_TOKEN_BEDROCK", "OTEL_EXPORTER_OTLP_HEADERS") ||
		uses("BEDROCK") && starts("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN") ||
		uses("VERTEX") && starts("GOOGLE_APPLICATION_CREDENTIALS")
}

func (r *reader) readEnabled(l layer, enabled node) {
	setup, kind := r.plugin.Setup, l.kind
	for _, n := range enabled.members() {
		name, market, _ := strings.Cut(n.key, "@")
		on := func(n node) bool { return n.value != nil && n.value != false }
		listed := slices.ContainsFunc(setup.Plugins, func(p model.EnabledPlugin) bool { return p.Name == name && p.Marketplace == market })
		switch user := r.settings.layers[0]; {
		case market == "skills-dir" || listed: // the first are read with the skills
		case !on(r.settings.last("enabledPlugins", n.key)):
			if kind != userLayer && user.kind == userLayer && on(user.get("enabledPlugins").get(n.key)) {
				r.leaveBehind("switch", n.key+" off in this project only", n.at)
			}
		case kind == localLayer && on(n):
			r.leaveBehind("plugin", n.key, n.at)
		case on(n):
			source, _ := r.settings.last("extraKnownMarketplaces", market, "source").value.(map[string]any)
			options := map[string]string{}
			for _, option := range l.get("pluginConfigs").get(n.key).get("options").members() {
				if value := defaultOf(option); value != nil {
					options[option.key] = *value
				}
			}
			setup.Plugins = append(setup.Plugins, model.EnabledPlugin{Name: name, Marketplace: market, At: n.at, Source: source, Options: options})
		}
	}
}

// findMemory names what Claude Code has noted down by itself, and its other files.
func (r *reader) findMemory() {
	for _, name := range []string{"agent-memory", "agent-memory-local", "keybindings.json"} {
		if r.exists(join(r.home, name)) {
			r.leaveBehind("file", name, model.Pos{File: join(r.home, name)})
		}
	}
	if r.scope != UserScope {
		return
	}
	projects, _ := r.list(join(r.home, "projects")) // most have none
	if slices.ContainsFunc(projects, func(it item) bool { return r.exists(path.Join(it.source, "memory", "MEMORY.md")) }) {
		r.leaveBehind("file", "memory", model.Pos{File: join(r.home, "projects")})
	}
}
