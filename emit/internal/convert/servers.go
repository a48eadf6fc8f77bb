package convert

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/private"
	"github.com/ceconv/ceconv/model"
)

// carries reports whether the hosts can speak a server's transport.
func carries(s *model.MCPServer) bool { return s.Type != "ws" }

// A Server is an MCP server to emit, under its name in the host.
type Server struct {
	*model.MCPServer
	As string

	ClaudeName string // with the plugin's
	Loose      bool   // it belongs to no plugin

	// Blank marks a remote server with no address, which arrives switched off.
	Blank bool
}

// HasFolders reports whether a local server uses any of Claude Code's three folders.
// It may leave the variable to a shell or to code of its own, as in sh -c '$NAME/run'.
func (s Server) HasFolders() bool {
	values := strings.Join(slices.Concat([]string{s.Command}, s.Args, slices.Collect(maps.Values(s.Env))), " ")
	return slices.ContainsFunc([]string{PluginRoot, PluginData, ProjectDir}, func(name string) bool { return strings.Contains(values, name) })
}

// Environment returns a local server's variables. One that uses any of Claude Code's
// folders gets them all. The others are spared the wrapper that this takes.
func (s Server) Environment() map[string]string {
	env := map[string]string{}
	if s.HasFolders() {
		if env[ProjectDir] = "${" + ProjectDir + "}"; !s.Loose {
			env[PluginRoot], env[PluginData] = "${"+PluginRoot+"}", "${"+PluginData+"}"
		}
	}
	maps.Copy(env, s.Env)
	return env
}

// Callback returns the address to which Claude Code has the browser sent after signing
// in, if its port is fixed. A registered client is refused any other.
func (s Server) Callback() string {
	if s.OAuth.CallbackPort == 0 {
		return ""
	}
	return "http://localhost:" + strconv.Itoa(s.OAuth.CallbackPort) + "/callback"
}

// Servers returns the servers to emit. It lists them among the bundle's effects, and
// reports their keys that are left out: carried names those of "oauth", "timeout" and
// "headersHelper" that the target takes.
func (j *Job) Servers(carried ...string) []Server {
	var servers []Server
	for _, s := range j.Plugin.MCPServers {
		item, ok := j.Item(model.Ref{Kind: model.KindServer, Name: s.Name}, model.KindServer)
		if !ok {
			continue
		}
		known, detail := append([]string{"type", "url", "headers"}, carried...), s.URL
		if s.Type == "stdio" {
			known = []string{"type", "command", "args", "env"}
			detail = strings.Join(j.startedAs(s), " ")
		}
		for _, f := range s.Fields {
			loss := fieldUnknown
			switch signsIn := f.Key == "oauth" || f.Key == "headersHelper"; {
			case f.Key == "timeout" && slices.Contains(carried, f.Key):
				continue
			case signsIn && j.Setup().Within != "":
				loss = lossOf(serverRelayed)
			case f.Key == "timeout" || signsIn && s.Type != "stdio":
				loss = keyLeft
			}
			oauth, _ := f.Value.(map[string]any)
			for _, key := range slices.Sorted(maps.Keys(oauth)) {
				if f.Key == "oauth" && slices.Contains(known, f.Key) && !slices.Contains([]string{"clientId", "callbackPort", "scopes"}, key) {
					j.Differs(serverField, f.At, s.Name+" ("+key+")", "server %q will not use its setting oauth.%s", s.Name, key)
				}
			}
			if !slices.Contains(known, f.Key) {
				j.Report(loss, f.At, s.Name+" ("+f.Key+")", "server %q will not use its setting %s", s.Name, f.Key)
			}
		}
		blank := strings.TrimSpace(detail) == ""
		if blank {
			j.Report(serverBlank, s.At, s.Name, "server %q has no address, and arrives switched off", s.Name)
		} else {
			j.Bundle.Effects = append(j.Bundle.Effects, emit.Effect{Kind: "server", Name: item.Name, Detail: detail})
		}
		server := Server{MCPServer: s, As: item.Name, ClaudeName: s.Name, Loose: j.Plugin.Loose, Blank: blank}
		if !server.Loose {
			server.ClaudeName = "plugin:" + j.Plugin.Name + ":" + s.Name
		}
		if s.HeadersHelper != "" && slices.Contains(carried, "headersHelper") {
			j.Bundle.Effects = append(j.Bundle.Effects, emit.Effect{Kind: "server", Name: item.Name, Detail: "gets its headers from " + s.HeadersHelper})
		}
		servers = append(servers, server)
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
			parts = append(parts, Part{Name: private.Variable(key)})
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
