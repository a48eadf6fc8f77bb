package convert

import (
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

func asksModel(h *model.Hook) bool { return h.Type == "prompt" || h.Type == "agent" }

// question fills in a prompt or agent handler.
func (j *Job) question(out *hookdata.Handler, h *model.Hook) {
	out.Prompt, out.Agentic, out.ContinueOnBlock = Valid(h.Prompt), h.Type == "agent", h.ContinueOnBlock
	if out.Model = Valid(j.Options.Models[h.Model]); h.Model != "" && out.Model == "" {
		j.Report(modelUnmapped, h.At, h.Event+" ("+h.Model+")", "the %s on line %d will use the session's model, not %s", describe(h), h.At.Line, h.Model)
	}
}

// toolCall fills in an mcp_tool handler, and reports whether it can run. The host
// makes the call where it can do so as Claude Code does. Otherwise the runtime
// connects to the server by itself, so the handler describes that too.
func (j *Job) toolCall(h *Hook) bool {
	source := h.Source
	h.Tool, h.Input = Valid(source.Tool), string(jsontext.Line(source.Input))
	if source.Input == nil {
		h.Input = ""
	}
	server, name := j.calledServer(source.Server)
	reachable := server != nil && server.OAuth == nil && server.HeadersHelper == "" && server.Command+server.URL != "" &&
		(server.Type == "stdio" || server.Type == "http")
	subject := h.Event + " (" + source.Server + ")"
	switch {
	case name != "" && j.Native.Calls != nil && h.If+h.Skill+h.Agent == "" && j.Native.Calls(*h, reachable):
		h.NativeServer = name
		return true
	case !reachable:
		j.Differs(hookServer, source.At, subject, "the %s on line %d is left out", describe(source), source.At.Line)
		return false
	}
	j.Differs(hookConnection, source.At, subject, "the %s on line %d has a connection of its own", describe(source), source.At.Line)
	fill := func(value string) string { return j.Template(value, server.At) }
	h.Command, h.URL, h.Headers = fill(server.Command), fill(server.URL), map[string]string{}
	if h.Command != "" {
		h.Shell = hookdata.NoShell
	}
	for _, arg := range server.Args {
		h.Args = append(h.Args, fill(arg))
	}
	for _, key := range slices.Sorted(maps.Keys(server.Env)) {
		h.Env = append(h.Env, Valid(key)+"="+fill(server.Env[key]))
	}
	for _, key := range slices.Sorted(maps.Keys(server.Headers)) {
		h.Headers[Valid(key)] = fill(server.Headers[key])
	}
	if h.Event == hook.SessionStart && h.Matcher == "" {
		h.Matcher = "clear|compact" // at first, Claude Code has no server to call yet
	}
	return true
}

// calledServer finds the server that a hook names: its definition, if the plugin
// has it, and its name in the host, if that is known.
func (j *Job) calledServer(written string) (own *model.MCPServer, name string) {
	short, isOwn := strings.CutPrefix(written, "plugin:"+j.Plugin.Name+":")
	if i := slices.IndexFunc(j.Plugin.MCPServers, func(s *model.MCPServer) bool { return s.Name == short }); i >= 0 && (isOwn || j.Plugin.Loose) {
		item, _ := j.Item(model.Ref{Kind: model.KindServer, Name: short}, model.KindServer)
		return j.Plugin.MCPServers[i], item.Name
	}
	if !strings.HasPrefix(written, "plugin:") {
		return nil, Valid(written)
	}
	name, _ = j.ServerName(toolset.Word(written))
	return nil, name
}

// Template returns a server's value with its settings filled in, and its variables
// left for run time.
func (j *Job) Template(value string, at model.Pos) (text string) {
	for _, part := range j.Parts(value, at) {
		switch {
		case part.Default != nil:
			text += "${" + part.Name + ":-" + *part.Default + "}"
		case part.Name != "":
			text += "${" + part.Name + "}"
		default:
			text += part.Text
		}
	}
	return text
}
