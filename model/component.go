package model

// A Kind is a sort of component.
type Kind string

// The kinds of component.
const (
	KindAgent   Kind = "agent"
	KindCommand Kind = "command"
	KindSkill   Kind = "skill"
	KindServer  Kind = "server"
)

// A Ref names a component within its plugin.
type Ref struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// String returns the reference as the command line takes it: "skill/triage".
func (r Ref) String() string { return string(r.Kind) + "/" + r.Name }

// A Component is what agents, commands and skills share: a header and a body.
type Component struct {
	Kind Kind `json:"-"`

	// Name is Claude Code's name without the plugin's prefix, such as
	// "workflows:plan" or "review:security-sentinel".
	Name string `json:"name"`
	At   Pos    `json:"at"`

	// Path is the file's [File.Path]. It is empty for a command that is
	// written out in the manifest.
	Path string `json:"-"`

	Description string `json:"description,omitempty"` // empty if the header has none
	Model       string `json:"model,omitempty"`
	Effort      string `json:"effort,omitempty"`

	Header Fields `json:"-"`
	Body   Text   `json:"-"`
}

// Ref returns the reference that names c.
func (c *Component) Ref() Ref { return Ref{c.Kind, c.Name} }

// An Agent is a subagent. Its body is its system prompt.
type Agent struct {
	Component

	// Short is Name without its folders, which is what authors mostly write.
	Short string `json:"short"`

	// Tools limits the agent to these rules, such as "Read" or "Bash(git:*)".
	// Nil means every tool; an empty list means none.
	Tools           []string `json:"tools"`
	DisallowedTools []string `json:"disallowedTools,omitempty"`
	Skills          []string `json:"skills,omitempty"` // preloaded, as written
	MaxTurns        int      `json:"maxTurns,omitempty"`
	Color           string   `json:"color,omitempty"`

	// Hooks are on while it runs. Claude Code ignores those of an agent in a plugin,
	// so only one from a .claude folder has any.
	Hooks []*Hook `json:"hooks,omitempty"`
}

// A Prompt is a command or a skill. Claude Code treats the two alike, but a
// skill has a folder of its own.
type Prompt struct {
	Component

	// Dir is a skill's folder within the plugin, or "." for the plugin's own.
	// It is empty for a command.
	Dir string `json:"dir,omitempty"`

	Aliases      []string `json:"aliases,omitempty"` // further names, without the plugin's prefix
	WhenToUse    string   `json:"whenToUse,omitempty"`
	ArgumentHint string   `json:"argumentHint,omitempty"`
	Arguments    []string `json:"arguments,omitempty"` // names for the positions

	UserOnly  bool `json:"userOnly"`  // disable-model-invocation is true
	ModelOnly bool `json:"modelOnly"` // user-invocable is false

	// Limited is set if Claude Code's settings allow it less than its file says.
	Limited bool `json:"-"`

	AllowedTools    []string `json:"allowedTools,omitempty"` // grants; it restricts nothing
	DisallowedTools []string `json:"disallowedTools,omitempty"`

	Fork  bool    `json:"fork,omitempty"`  // it runs in a subagent
	Agent string  `json:"agent,omitempty"` // that subagent, as written
	Hooks []*Hook `json:"hooks,omitempty"` // active once it is invoked
}

// A Hook is one handler for one event.
type Hook struct {
	Event   string `json:"event"`
	Matcher string `json:"matcher,omitempty"`
	Type    string `json:"type"` // "command", "http", "prompt", "agent" or "mcp_tool"
	At      Pos    `json:"at"`

	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitzero"`   // if not nil, Command runs with no shell
	Shell   string   `json:"shell,omitempty"` // "bash", "powershell", or empty for the default

	URL            string            `json:"url,omitempty"`
	Headers        map[string]string `json:"headers,omitempty"`
	AllowedEnvVars []string          `json:"allowedEnvVars,omitempty"`

	// Prompt is what a "prompt" or "agent" hook asks the model. Unless ContinueOnBlock
	// is set, the former's refusal of a tool call also ends the turn.
	Prompt          string `json:"prompt,omitempty"`
	Model           string `json:"model,omitempty"`
	ContinueOnBlock bool   `json:"continueOnBlock,omitempty"`

	// An "mcp_tool" hook calls a Tool. In its Input, "${a.b}" is that part of the event.
	Server string         `json:"server,omitempty"`
	Tool   string         `json:"tool,omitempty"`
	Input  map[string]any `json:"-"`

	Once          bool    `json:"once,omitempty"` // it counts only in a command's or skill's header
	If            string  `json:"if,omitempty"`
	Timeout       float64 `json:"timeout,omitempty"` // seconds; 0 means the default
	Async         bool    `json:"async,omitempty"`
	OnFailure     string  `json:"onFailure,omitempty"` // "block"; "continue" or empty lets the step go on
	StatusMessage string  `json:"statusMessage,omitempty"`

	Group  Fields `json:"-"` // the keys of the group that holds it, such as "matcher"
	Fields Fields `json:"-"`
}

// An MCPServer is a server that the plugin starts or connects to. Its values
// are as written: "${VAR}" is not expanded.
type MCPServer struct {
	Name string `json:"name"`
	Type string `json:"type"` // "stdio", "http", "sse" or "ws"
	At   Pos    `json:"at"`

	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`

	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`

	HeadersHelper string `json:"headersHelper,omitempty"` // a shell command that prints further headers as JSON
	OAuth         *OAuth `json:"oauth,omitempty"`
	Timeout       int    `json:"timeout,omitempty"` // milliseconds for one call; 0 means the default

	Fields Fields `json:"-"`
}
