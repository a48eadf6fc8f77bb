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
	"github.com/ceconv/ceconv/model"
)

// A request is one event from a shim, which is glue that runs inside the host
// and speaks for all converted plugins at once. It has Claude Code's keys, and the
// host's names of tools and agents.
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

// ServeShim answers a shim's request. splitMCP finds the server and the tool in
// the name of an MCP tool, given the servers that the host has.
func (r *Runner) ServeShim(ctx context.Context, input []byte, splitMCP func(name string, servers []string) (server, tool string, ok bool)) ([]byte, error) {
	var req request
	if err := json.Unmarshal(input, &req); err != nil {
		return nil, fmt.Errorf("the shim's request is not valid: %w", err)
	}
	in := req.Input
	r.Begin(in.SessionID, in.Cwd)
	jobs, unloaded := r.gather(req.Plugins, in.Event)

	in.AgentType = r.Names.Claude(model.KindAgent, in.AgentType)
	in.Prompt = r.Names.Prompt(&in)
	if _, own := r.dialect.Tool(in.ToolName); !own {
		if server, tool, ok := splitMCP(in.ToolName, req.Servers); ok {
			in.ToolName = r.Names.MCP(server, tool)
		}
	}
	result := hook.Combine(append(unloaded, r.Recheck(ctx, r.Handle(ctx, jobs, in), jobs, in))...)

	out := reply{Decision: result.Decision.String(), Reason: result.Reason,
		Args: result.UpdatedInput, Context: result.Context, Message: result.Message}
	switch result.Decision {
	case hook.Ask:
		out.Refusal = HandOver(result.Reason)
	case hook.Defer:
		out.Decision, out.Reason = hook.Deny.String(), HandOver(result.Reason)
	}
	if result.Halt {
		out.Halt = HaltText(result)
	}
	if in.Event == hook.SessionStart {
		out.Env = r.exported(ctx)
	}
	return jsontext.Line(out), nil
}

// gather loads the plugins and returns their jobs for an event, with the
// failures of those that do not load. A handler that a plugin has in both the
// project and the user's config counts once.
func (r *Runner) gather(dirs []string, event string) (jobs []Job, failures []hook.Result) {
	for _, dir := range dirs {
		p, err := r.Load(dir)
		if err != nil {
			failures = append(failures, Job{Handler: hookdata.Handler{Event: event}, Plugin: p}.failed(err))
			continue
		}
		for _, h := range p.Handlers {
			same := func(j Job) bool { return j.Plugin.Plugin == p.Plugin && slices.Equal(j.Words(), h.Words()) }
			if h.Event == event && !slices.ContainsFunc(jobs, same) {
				jobs = append(jobs, Job{Handler: h, Plugin: p})
			}
		}
	}
	return jobs, failures
}

// exported returns the variables that the script in CLAUDE_ENV_FILE sets.
func (r *Runner) exported(ctx context.Context) map[string]string {
	if info, err := os.Stat(r.State.Path("env")); err != nil || info.Size() == 0 {
		return nil
	}
	t := task{Argv: []string{posixShell, "-c", `. "$0" >/dev/null; env -0`, r.State.Path("env")}, Dir: r.Started, Limit: hookdata.Handler{}.Limit()}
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

// HaltText tells the user or the model why a turn ends.
func HaltText(r hook.Result) string {
	return strings.TrimSpace("A hook ended the turn. " + r.HaltReason)
}
