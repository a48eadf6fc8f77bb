package emit

import "github.com/ceconv/ceconv/model"

// A Dialect says how a host names things, and how its model is told to use
// them. From it, package rewrite names a plugin's items and rewrites the
// references in their text. Title, Dir and Path are required.
type Dialect struct {
	Title string // the host's name in messages, such as "OpenCode"
	Dir   string // its root in a project, such as ".opencode"

	// Path returns an item's file, from the root. The stem is the item's name
	// in a form that every disk accepts. A skill needs a folder of its own.
	Path func(kind model.Kind, stem string) string

	// Kinds returns what a command or skill becomes, the main kind first. By
	// default it stays what it is.
	Kinds func(*model.Prompt) []model.Kind

	// Legal returns the nearest name that the host accepts. By default a name
	// has up to 64 letters, digits, hyphens and underscores.
	Legal func(kind model.Kind, name string) string

	// Reserves reports whether the host keeps a name for itself.
	Reserves func(kind model.Kind, name string) bool

	// Agent returns the agent that stands in for one of Claude Code's own:
	// "general-purpose", "Explore", "Plan" or "Bash". By default it is the same.
	Agent func(claude string) string

	// Tool returns the tool that does the work of one of Claude Code's, such
	// as "WebFetch", or "" if there is none. By default it is the same.
	Tool func(claude string) string

	// MCPTool returns the name of a server's tool. By default it is
	// mcp__server__tool.
	MCPTool func(server, tool string) string

	Sigil     string // what the user types before a command's name; "/" by default
	Call      string // the words before an agent's name that make the model start it; "Start the " by default
	AgentKey  string // the argument that names the agent to start; "subagent_type" by default
	AgentNote string // what else the model must know to start one, if anything
	SessionID string // what stands for ${CLAUDE_SESSION_ID}, if anything

	// SkillsLoad is set if the model has a tool that loads a skill by name.
	// Otherwise it is told which file to read.
	SkillsLoad bool

	// HookStatus is set if the host shows a hook's statusMessage.
	HookStatus bool
}
