package validate

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/model"
)

// A configValue is one string of a server or a hook.
type configValue struct {
	key, text string // the key is that of the variable, header or flag, if any
	from      model.Pos
	server    *model.MCPServer
}

func (p *pass) place(v configValue) model.Pos {
	return p.below(v.from, strings.SplitN(strings.ReplaceAll(v.text, `\`, `"`), `"`, 2)[0])
}

func (p *pass) configValues() []configValue {
	var all []configValue
	add := func(server *model.MCPServer, fields model.Fields, command, url string, args []string, tables ...map[string]string) {
		at := func(key string) model.Pos { return keyPos(fields, key, model.Pos{}) }
		all = append(all, configValue{"", command, at("command"), server}, configValue{"", url, at("url"), server})
		for i, arg := range args {
			all = append(all, configValue{secret.KeyOf(args, i), arg, at("args"), server})
		}
		for i, table := range tables {
			for _, key := range slices.Sorted(maps.Keys(table)) {
				all = append(all, configValue{key, table[key], at([]string{"headers", "env"}[i]), server})
			}
		}
	}
	for _, s := range p.MCPServers {
		add(s, s.Fields, s.Command, s.URL, s.Args, s.Headers, s.Env)
	}
	for _, h := range p.hooks() {
		add(nil, h.Fields, h.Command, h.URL, h.Args, h.Headers)
	}
	return slices.DeleteFunc(all, func(v configValue) bool { return v.text == "" })
}

var (
	bareVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[A-Z][A-Z0-9_]{2,}`) })
	wrongRoot    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$\{?(CLAUDE_PLUGIN_(?:DIR|PATH|HOME)|CLAUDE_PLUGINS_ROOT|PLUGIN_ROOT)\}?"?/`)
	})
)

var serverKeys = []string{"type", "command", "args", "env", "cwd", "url", "headers", "headersHelper", "oauth", "timeout"}

var serverValue = Rule{
	Name: "server-value", Severity: model.Warning,
	Doc: "A server has $VAR without braces or a misspelt key, or a server or hook has a wrong name for ${CLAUDE_PLUGIN_ROOT} " +
		"or a setting that userConfig does not declare. An empty url is a note.",
	Why: "Claude Code expands only ${VAR} and declared settings, so the server gets the text itself.",
	Fix: "Write ${VAR}, and declare each ${user_config.KEY} under userConfig.",
	check: func(p *pass) {
		for _, v := range p.configValues() {
			inShell := v.server == nil || slices.ContainsFunc(v.server.Args, func(a string) bool { return a == "-c" || a == "-lc" })
			if name := bareVariable().FindString(v.text); name != "" && !inShell {
				p.report(p.place(v), "%s is not expanded without braces", name)
			}
			if m := wrongRoot().FindStringSubmatch(v.text); m != nil && !sets(v.text, m[1]) {
				f := p.report(p.place(v), "Claude Code does not set %s; did you mean %q?", m[1], pluginRoot)
				f.Why, f.Fix = "The path that starts with it leads nowhere.", "Start the path with "+pluginRoot+"."
			}
			_, rest, found := strings.Cut(v.text, "${user_config.")
			key, _, _ := strings.Cut(rest, "}")
			if found && !slices.ContainsFunc(p.Settings, func(s model.Setting) bool { return s.Key == key }) {
				p.report(p.place(v), "the setting %q is not declared in userConfig", key)
			}
		}
		for _, s := range p.MCPServers {
			for _, field := range s.Fields {
				if hint := nearest.Hint(strings.Replace(field.Key, "environment", "env", 1), serverKeys); hint != "" && !slices.Contains(serverKeys, field.Key) {
					f := p.report(field.At, "the key %q of the server %q is ignored%s", field.Key, s.Name, hint)
					f.Why, f.Fix = keyMisspelt.Why, keyMisspelt.Fix
				}
			}
			if s.Type != "stdio" && s.URL == "" {
				f := p.report(keyPos(s.Fields, "url", s.At), "the server %q has an empty url", s.Name)
				f.Severity, f.Why, f.Fix = model.Note, "It cannot connect until someone fills the url in.", "Give the url, or remove the server."
			}
		}
	},
}
