package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/host"
	"github.com/ceconv/ceconv/model"
)

// A request is one event from the OpenCode shim, for all converted plugins at
// once. It has Claude Code's keys, and OpenCode's names of tools and agents.
type request struct {
	hook.Input
	Plugins []string `json:"plugins"` // their folders, the project's first
	Servers []string `json:"servers"` // the MCP servers in the config
}

// A reply tells the shim what to do.
type reply struct {
	Decision string            `json:"decision"` // "pass", "allow", "ask" or "deny"
	Reason   string            `json:"reason,omitempty"`
	Refusal  string            `json:"refusal,omitempty"` // for an "ask" that cannot be put to the user
	Args     json.RawMessage   `json:"args,omitempty"`
	Context  string            `json:"context,omitempty"`
	Message  string            `json:"message,omitempty"`
	Halt     string            `json:"halt,omitempty"` // why the turn is to end
	Env      map[string]string `json:"env,omitempty"`  // for the session's shell commands
}

func serveOpenCode(ctx context.Context, input []byte) ([]byte, error) {
	var req request
	if err := json.Unmarshal(input, &req); err != nil {
		return nil, fmt.Errorf("the shim's request is not valid: %w", err)
	}
	in := req.Input
	r := &runner{host: "opencode", started: in.Cwd, state: stateOf(in.SessionID)}
	r.names.builtin = func(b host.Builtin) string { return b.OpenCode }
	jobs, unloaded := r.gather(req.Plugins, in.Event)

	in.AgentType = r.names.claude(model.KindAgent, in.AgentType)
	in.Prompt = r.names.prompt(&in, "/")
	in.ToolName = r.openCodeTool(in.ToolName, req.Servers)
	result := hook.Combine(append(unloaded, r.recheck(ctx, r.handle(ctx, jobs, in), jobs, in))...)

	out := reply{Decision: result.Decision.String(), Reason: result.Reason,
		Args: result.UpdatedInput, Context: result.Context, Message: result.Message}
	switch result.Decision {
	case hook.Ask:
		out.Refusal = handOver(result.Reason)
	case hook.Defer:
		out.Decision, out.Reason = hook.Deny.String(), handOver(result.Reason)
	}
	if result.Halt {
		out.Halt = haltText(result)
	}
	if in.Event == hook.SessionStart {
		out.Env = r.exported(ctx)
	}
	return jsontext.Line(out), nil
}

// gather loads the plugins and returns their jobs for an event, with the
// failures of those that do not load. A handler that a plugin has in both the
// project and the user's config counts once.
func (r *runner) gather(dirs []string, event string) (jobs []job, failures []hook.Result) {
	for _, dir := range dirs {
		p, err := load(dir)
		if err != nil {
			failures = append(failures, job{hookdata.Handler{Event: event}, p}.failed(err))
			continue
		}
		r.names.plugins = append(r.names.plugins, p)
		for _, h := range p.Handlers {
			same := func(j job) bool { return j.plugin.Plugin == p.Plugin && slices.Equal(j.Words(), h.Words()) }
			if h.Event == event && !slices.ContainsFunc(jobs, same) {
				jobs = append(jobs, job{h, p})
			}
		}
	}
	return jobs, failures
}

// openCodeTool returns Claude Code's name for an MCP tool, and any other as it
// is. OpenCode joins server and tool with a character that both may hold.
func (r *runner) openCodeTool(tool string, servers []string) string {
	server := ""
	for _, s := range servers {
		if s = host.Word(s); strings.HasPrefix(tool, host.OpenCodeMCP(s, "")) && len(s) > len(server) {
			server = s
		}
	}
	if server == "" || tool == host.Patch {
		return tool
	}
	return r.names.mcp(server, tool[len(server)+1:])
}

// exported returns the variables that the script in CLAUDE_ENV_FILE sets.
func (r *runner) exported(ctx context.Context) map[string]string {
	if info, err := os.Stat(r.state.path("env")); err != nil || info.Size() == 0 {
		return nil
	}
	t := task{Argv: []string{posixShell, "-c", `. "$0" >/dev/null; env -0`, r.state.path("env")}, Dir: r.started, Limit: hookdata.Handler{}.Limit()}
	out, _ := t.run(ctx) // a script that fails sets nothing
	vars := map[string]string{}
	for entry := range strings.SplitSeq(string(out.Stdout), "\x00") {
		name, value, ok := strings.Cut(entry, "=")
		if ok && os.Getenv(name) != value && !slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name) {
			vars[name] = value
		}
	}
	return vars
}

func haltText(r hook.Result) string {
	return strings.TrimSpace("A hook ended the turn. " + r.HaltReason)
}
