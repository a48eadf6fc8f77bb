package convert

import (
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

// Carries reports whether the hosts can speak a server's transport.
func Carries(s *model.MCPServer) bool { return s.Type != "ws" }

// A Server is an MCP server to emit, under its name in the host.
type Server struct {
	*model.MCPServer
	As string

	// Blank marks a remote server with no address, which arrives switched off.
	Blank bool
}

// Environment returns a local server's variables. One that runs the plugin's
// own code also gets the plugin's folder, as in Claude Code.
func (s Server) Environment() map[string]string {
	env := map[string]string{}
	if root := "${" + PluginRoot + "}"; strings.Contains(s.Command+strings.Join(s.Args, " "), root) {
		env[PluginRoot] = root
	}
	maps.Copy(env, s.Env)
	return env
}

// Servers returns the servers to emit. It reports their fields that no host
// takes, and lists them among the bundle's effects.
func (j *Job) Servers() []Server {
	var servers []Server
	for _, s := range j.Plugin.MCPServers {
		item, ok := j.Item(model.Ref{Kind: model.KindServer, Name: s.Name}, model.KindServer)
		if !ok {
			continue
		}
		known, detail := []string{"type", "url", "headers"}, s.URL
		if s.Type == "stdio" {
			known = []string{"type", "command", "args", "env"}
			detail = strings.Join(j.startedAs(s), " ")
		}
		for _, f := range s.Fields {
			loss := fieldUnknown
			if slices.Contains([]string{"oauth", "headersHelper", "timeout"}, f.Key) {
				loss = serverField
			}
			if !slices.Contains(known, f.Key) {
				j.Report(loss, f.At, s.Name+" ("+f.Key+")", "server %q: %s is not carried", s.Name, f.Key)
			}
		}
		blank := strings.TrimSpace(detail) == ""
		if blank {
			j.Report(serverBlank, s.At, s.Name, "server %q has no address, and arrives switched off", s.Name)
		} else {
			j.Bundle.Effects = append(j.Bundle.Effects, emit.Effect{Kind: "server", Name: item.Name, Detail: detail})
		}
		servers = append(servers, Server{s, item.Name, blank})
	}
	return servers
}

// ServerName returns the host's name for the server in a Claude tool name such
// as mcp__<server>__tool. A server of the user's own keeps its name; one of a
// plugin that is not in the destination has none.
func (j *Job) ServerName(server string) (string, bool) {
	for _, item := range j.Bundle.Items {
		if item.Kind == model.KindServer &&
			(server == toolset.Server(j.Plugin.Name, item.Source.Name) || server == toolset.Word(item.Source.Name)) {
			return item.Name, true
		}
	}
	rest, ofPlugin := strings.CutPrefix(server, "plugin_")
	if !ofPlugin {
		return server, true
	}
	for i, r := range rest { // either name may hold an underscore
		if r != '_' {
			continue
		}
		for _, item := range j.Options.Names.Of(rest[:i]) {
			if item.Kind == model.KindServer && server == toolset.Server(item.Plugin, item.Source.Name) {
				return item.Name, true
			}
		}
	}
	return "", false
}

// A Part is a piece of a server's value: either text, or a variable.
type Part struct {
	Text    string
	Name    string
	Default *string
}

// The variables that Claude Code sets itself.
const (
	PluginRoot = "CLAUDE_PLUGIN_ROOT"
	PluginData = "CLAUDE_PLUGIN_DATA"
	ProjectDir = "CLAUDE_PROJECT_DIR"
)

// Parts splits a server's value at each ${NAME} and ${NAME:-default}. Settings
// are filled in; one with no value is read from the environment.
func (j *Job) Parts(value string, at model.Pos) []Part {
	var parts []Part
	for _, part := range split(Valid(value)) {
		key, isSetting := strings.CutPrefix(part.Name, "user_config.")
		if !isSetting {
			parts = append(parts, part)
		} else if value, ok := j.Setting(key, at); ok {
			parts = append(parts, slices.DeleteFunc(split(Valid(value)), func(p Part) bool { return strings.Contains(p.Name, ".") })...)
		} else {
			parts = append(parts, Part{Name: SettingVariable(key)})
		}
	}
	if slices.ContainsFunc(parts, func(p Part) bool { return p.Name == PluginRoot }) {
		j.UseRoot()
	}
	return parts
}

func split(value string) []Part {
	var parts []Part
	text := ""
	for {
		before, rest, _ := strings.Cut(value, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			break
		}
		name, fallback, hasDefault := strings.Cut(inside, ":-")
		if !IsVariable(name) && !strings.HasPrefix(name, "user_config.") {
			text, value = text+before+"${", rest
			continue
		}
		if text += before; text != "" {
			parts = append(parts, Part{Text: text})
		}
		part := Part{Name: name}
		if hasDefault && name != PluginRoot && name != PluginData && name != ProjectDir {
			part.Default = &fallback
		}
		parts, text, value = append(parts, part), "", after
	}
	if text += value; text != "" {
		parts = append(parts, Part{Text: text})
	}
	return parts
}

// IsVariable reports whether a shell accepts name for a variable.
func IsVariable(name string) bool {
	return name != "" && (name[0] < '0' || name[0] > '9') &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == '-' || !IsWord(r) })
}
