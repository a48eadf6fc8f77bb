package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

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

	// Limits asks that the call be held to its agent's limits, which the host cannot do.
	Limits bool `json:"limits"`

	// Async asks for the async handlers, and no others. The shim does not wait for
	// the reply, and passes it on when it can.
	Async bool `json:"async"`

	// RulesOnly asks only for the deny and ask rules of set-ups. It is for a command
	// that Claude Code would check against those, and show to no hook.
	RulesOnly bool `json:"rules_only"`

	// Queued marks a prompt that waits for the running turn, which keeps its tools. When
	// the model gets the prompt, the shim repeats it as Arrived, and no plugin's handler runs.
	Queued  bool `json:"queued"`
	Arrived bool `json:"arrived"`

	// Asking runs no handler, and asks what the prompt and agent handlers want to know
	// of the model. The shim then repeats the request with the Answers, by their IDs.
	Asking  bool                   `json:"asking"`
	Answers map[string]modelAnswer `json:"answers"`

	// News is what has happened since the last request, by agent. The session's
	// own is under "". Restart says that it goes back to the session's start.
	News    map[string][]Entry `json:"news"`
	Restart bool               `json:"restart"`
}

// A reply tells the shim what to do.
type reply struct {
	Decision string            `json:"decision"` // "pass", "allow", "ask" or "deny"; from async handlers, "deny" wakes the model
	Reason   string            `json:"reason,omitempty"`
	Refusal  string            `json:"refusal,omitempty"` // for an "ask" that cannot be put to the user
	Args     json.RawMessage   `json:"args,omitempty"`
	Output   *string           `json:"output,omitempty"` // replaces the text of a tool's result
	Context  string            `json:"context,omitempty"`
	Message  string            `json:"message,omitempty"`
	Halt     string            `json:"halt,omitempty"` // why the turn is to end
	Env      map[string]string `json:"env,omitempty"`  // for the session's shell commands

	Questions []question `json:"questions,omitempty"`
}

// ServeShim answers a shim's request. splitMCP finds the server and the tool in
// the name of an MCP tool, given the servers that the host has.
func (r *Runner) ServeShim(ctx context.Context, input []byte, splitMCP func(name string, servers []string) (server, tool string, ok bool)) ([]byte, error) {
	var req request
	if err := json.Unmarshal(input, &req); err != nil {
		return nil, fmt.Errorf("the shim's request is not valid: %w", err)
	}
	in := req.Input
	r.Begin(&in, in.Cwd)
	r.Excuse(&in)
	r.Background = req.Async
	jobs, unloaded := r.gather(req.Plugins, in.Event)
	if r.exchange.asking, r.exchange.answers = req.Asking, req.Answers; req.Asking {
		jobs = slices.DeleteFunc(jobs, func(j Job) bool { return j.Prompt == "" })
	}
	if r.inline = req.RulesOnly; r.inline {
		jobs = slices.DeleteFunc(jobs, func(j Job) bool { return j.Builtin != hookdata.BuiltinPermissions })
	}
	if r.queued = req.Queued; req.Arrived {
		jobs = slices.DeleteFunc(jobs, func(j Job) bool { return j.Builtin != hookdata.BuiltinUse })
	}
	if in.Event == hook.SessionEnd { // nobody is left to tell, and the handlers must outlive the host
		r.Background = false
	}
	claudeTool := func(name string) string {
		if _, own := r.dialect.Tool(name); !own {
			if server, tool, ok := splitMCP(name, req.Servers); ok {
				return r.Names.MCP(server, tool)
			}
		}
		return name
	}
	r.transcribeNews(&req, claudeTool)
	in.AgentType, in.Prompt, in.ToolName = r.Names.Claude(model.KindAgent, in.AgentType), r.Names.Prompt(in.Prompt), claudeTool(in.ToolName)
	v := r.Handle(ctx, jobs, in)
	if req.Limits {
		unloaded = append(unloaded, r.enforceAll(req.AgentType, in, v)...)
	}
	result := r.CapStops(hook.Combine(append(unloaded, r.Recheck(ctx, v, jobs, in))...), &in)

	out := reply{Decision: result.Decision.String(), Reason: result.Reason,
		Args: result.UpdatedInput, Output: v.Output, Context: result.Context, Message: result.Message, Questions: r.exchange.questions}
	switch result.Decision {
	case hook.Ask:
		out.Refusal = HandOver(result.Reason)
	case hook.Defer:
		out.Decision, out.Reason = hook.Deny.String(), HandOver(result.Reason)
	}
	if result.Halt {
		out.Halt = HaltText(result)
	}
	if in.Event == hook.SessionStart && !req.Async {
		vars := map[string]string{}
		if i := slices.IndexFunc(jobs, func(j Job) bool { return j.Builtin == hookdata.BuiltinEnv && r.applies(j.Plugin) }); i >= 0 {
			vars = envOf(r.setups(jobs[i].Plugin, true))
		}
		out.Env = r.exported(ctx, vars)
	}
	return jsontext.Line(out), nil
}

func (r *Runner) transcribeNews(req *request, claudeTool func(string) string) {
	agents := append(slices.Collect(maps.Keys(req.News)), "")
	if req.Event == hook.SubagentStop {
		agents = append(agents, req.AgentID)
	}
	if r.Version == 1 && isStop(req.Event) { // that shim tells only of the last reply
		req.News = map[string][]Entry{req.AgentID: {{Role: "assistant", Text: req.LastAssistantMessage}}}
	}
	slices.Sort(agents)
	for _, agent := range slices.Compact(agents) {
		r.Transcribe(agent, func(c *Cursor) []Entry {
			if req.Restart && agent == "" {
				*c = Cursor{}
			}
			for i, e := range req.News[agent] {
				req.News[agent][i].Tool = claudeTool(e.Tool)
			}
			return req.News[agent]
		})
	}
}

// gather loads the plugins and returns their jobs for an event, with the
// failures of those that do not load. A handler that a plugin has in both the
// project and the user's config counts once, where one copy can stand in for the other.
func (r *Runner) gather(dirs []string, event string) (jobs []Job, failures []hook.Result) {
	for _, dir := range dirs {
		p, err := r.Load(dir)
		if err != nil && !r.Background && (event == hook.SessionStart || event == hook.PreToolUse) {
			failures = append(failures, Job{Handler: hookdata.Handler{Event: event}, Plugin: p}.Unable(err))
		}
		for _, h := range p.Handlers {
			same := func(j Job) bool {
				return j.Plugin.Plugin == p.Plugin && slices.Equal(j.Words(), h.Words()) && r.StandsIn(j, p)
			}
			if err == nil && h.Event == event && r.serves(h) && !slices.ContainsFunc(jobs, same) {
				jobs = append(jobs, Job{Handler: h, Plugin: p})
			}
		}
	}
	return jobs, failures
}

// serves reports whether a handler belongs to this request, and not to the one
// that the shim makes beside it. The shim of version 1 makes only one.
func (r *Runner) serves(h hookdata.Handler) bool { return r.Version == 1 || h.Async == r.Background }
