package hookdata

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/claude/hook"
)

// NoShell is the [Handler.Shell] of a command that runs as it is, with its Args.
const NoShell = "none"

// A Handler is one command to run, or one address to call, on an event.
type Handler struct {
	Event     string  `json:"event"`
	Matcher   string  `json:"matcher,omitempty"`
	If        string  `json:"if,omitempty"`
	Timeout   float64 `json:"timeout,omitempty"`
	Async     bool    `json:"async,omitempty"`
	OnFailure string  `json:"onFailure,omitempty"`

	// Rewake lets an async handler start a turn by exiting with status 2.
	Rewake bool `json:"rewake,omitempty"`

	// Advisory marks a PreToolUse handler of ceconv's own that guards nothing.
	Advisory bool `json:"advisory,omitempty"`

	// Builtin names a handler that is part of the runtime, in place of a command.
	Builtin string `json:"builtin,omitempty"`

	Shell   string   `json:"shell,omitempty"`
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`

	URL            string            `json:"url,omitempty"`
	Headers        map[string]string `json:"headers,omitempty"`
	AllowedEnvVars []string          `json:"allowedEnvVars,omitempty"`

	// A handler from a header is on only once that Skill has been used, or in that
	// Agent, under Claude Code's names. With Once, a skill's is off again after a success.
	Skill string `json:"skill,omitempty"`
	Agent string `json:"agent,omitempty"`
	Once  bool   `json:"once,omitempty"`

	// Prompt is put to the model, in place of a command. If the handler is Agentic,
	// the model has tools.
	Prompt          string `json:"prompt,omitempty"`
	Model           string `json:"model,omitempty"` // the host's name for it
	Agentic         bool   `json:"agentic,omitempty"`
	ContinueOnBlock bool   `json:"continueOnBlock,omitempty"`

	// Tool is called with Input, a JSON object. The command, with Env, or the
	// address is then that of its MCP server, and "${NAME}" expands in them.
	Tool  string   `json:"tool,omitempty"`
	Input string   `json:"input,omitempty"`
	Env   []string `json:"env,omitempty"` // NAME=VALUE

	// Tools is an expression for the host's tools that Matcher may select. The
	// shim goes by it where it cannot, or need not, ask the runtime.
	Tools string `json:"tools,omitempty"`
}

// Words returns the handler as "key=value" words. They go on the line that the
// user reviews in a host that asks for that, so that what was reviewed is what runs.
func (h Handler) Words() []string {
	var words []string
	add := func(key string, values ...string) {
		for _, value := range values {
			if value != "" || key == "arg" {
				words = append(words, key+"="+value)
			}
		}
	}
	flag := func(key string, on bool) {
		if on {
			add(key, "true")
		}
	}
	add("event", h.Event)
	add("skill", h.Skill)
	add("agent", h.Agent)
	flag("once", h.Once)
	add("matcher", h.Matcher)
	add("if", h.If)
	if h.Timeout > 0 {
		add("timeout", strconv.FormatFloat(h.Timeout, 'f', -1, 64))
	}
	flag("async", h.Async)
	flag("advisory", h.Advisory)
	add("onFailure", h.OnFailure)
	add("builtin", h.Builtin)
	add("shell", h.Shell)
	add("command", h.Command)
	add("arg", h.Args...)
	add("url", h.URL)
	for _, name := range slices.Sorted(maps.Keys(h.Headers)) {
		add("header", name+":"+h.Headers[name])
	}
	add("allowedEnvVar", h.AllowedEnvVars...)
	add("env", h.Env...)
	add("tool", h.Tool)
	add("input", h.Input)
	flag("agentic", h.Agentic)
	flag("continueOnBlock", h.ContinueOnBlock)
	add("model", h.Model)
	add("prompt", h.Prompt)
	return words
}

// ParseWords undoes [Handler.Words]. On an error the handler has all that could
// be read, so that its onFailure still applies.
func ParseWords(words []string) (h Handler, err error) {
	texts := map[string]*string{"event": &h.Event, "matcher": &h.Matcher, "if": &h.If,
		"onFailure": &h.OnFailure, "builtin": &h.Builtin, "shell": &h.Shell, "command": &h.Command, "url": &h.URL,
		"skill": &h.Skill, "agent": &h.Agent, "prompt": &h.Prompt, "model": &h.Model, "tool": &h.Tool, "input": &h.Input}
	flags := map[string]*bool{"async": &h.Async, "advisory": &h.Advisory, "once": &h.Once, "agentic": &h.Agentic, "continueOnBlock": &h.ContinueOnBlock}
	h.Headers = map[string]string{}
	for _, word := range words {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "timeout":
			h.Timeout, _ = strconv.ParseFloat(value, 64)
		case "env":
			h.Env = append(h.Env, value)
		case "arg":
			h.Args = append(h.Args, value)
		case "header":
			name, text, _ := strings.Cut(value, ":")
			h.Headers[name] = text
		case "allowedEnvVar":
			h.AllowedEnvVars = append(h.AllowedEnvVars, value)
		default:
			if text := texts[key]; text != nil {
				*text = value
			} else if flag := flags[key]; flag != nil {
				*flag = value == "true"
			} else {
				err = fmt.Errorf("its line has the unknown word %q; install a newer ceconv", key)
			}
		}
	}
	return h, err
}

// Guards reports whether a call must be refused when the handler cannot run
// through a fault of ceconv's.
func (h Handler) Guards() bool { return h.Event == hook.PreToolUse && !h.Async && !h.Advisory }

// IsAdvisory reports whether a command is a built-in hook that may see a call
// before it runs, but is no guard.
func IsAdvisory(command string) bool { return command == "ceconv hook spawn-check" }

// String returns what the handler runs or calls.
func (h Handler) String() string {
	text := strings.Join(append([]string{h.Builtin + h.URL + h.Command}, h.Args...), " ")
	switch {
	case h.Agentic:
		return "asks an agent: " + h.Prompt
	case h.Prompt != "":
		return "asks the model: " + h.Prompt
	case h.Tool != "":
		return strings.TrimSpace("calls the MCP tool " + h.Tool + " " + h.Input + " " + text)
	}
	return text
}

// Mentions reports whether the handler has ${variable} in it.
func (h Handler) Mentions(variable string) bool {
	return strings.Contains(strings.Join(h.Words(), " "), "${"+variable+"}")
}

// Limit returns how long the handler may run.
func (h Handler) Limit() time.Duration {
	const (
		usual   = 600     // seconds
		longest = 1 << 24 // far from overflow
		closing = 2.5     // Claude Code does not wait 3 seconds as a session ends
	)
	seconds := min(h.Timeout, longest)
	switch {
	case seconds > 0:
	case h.Agentic:
		seconds = 60
	case h.Prompt != "":
		seconds = 30
	default:
		seconds = usual
	}
	if h.Event == hook.SessionEnd && !h.Async {
		seconds = min(seconds, closing)
	}
	return time.Duration(seconds * float64(time.Second))
}
