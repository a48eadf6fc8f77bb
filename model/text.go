package model

// A Text is Markdown as its author wrote it, and the spans found in it.
type Text struct {
	Content string
	At      Pos    // where Content starts
	Spans   []Span // in order; they do not overlap
}

// A SpanKind says what a span means to Claude Code.
type SpanKind string

// The kinds of span. Each comment says what [Span.Name] then holds.
const (
	// SpanCall is "Task name" before a bracket. Name is the agent.
	SpanCall SpanKind = "call"
	// SpanAgent is "@agent-name", or a bare name where only an agent's can
	// stand, as after "subagent_type". Name is the agent.
	SpanAgent SpanKind = "agent"
	// SpanSlash is "/name". Name is the command or skill.
	SpanSlash SpanKind = "slash"
	// SpanSkill is a bare name, as in "the name skill". Name is the skill or command.
	SpanSkill SpanKind = "skill"
	// SpanTool is a tool's name. Name is that: "AskUserQuestion", "mcp__docs__search".
	SpanTool SpanKind = "tool"
	// SpanFile is a relative link or path. Name is the [File.Path] that it leads to.
	SpanFile SpanKind = "file"
	// SpanInstalled is one of the plugin's files or folders, named by where Claude Code
	// keeps it, as in "~/.claude/skills/pdf/fill.py". Name is its path in the plugin.
	SpanInstalled SpanKind = "installed"
	// SpanDelegation is the word "agents" or its like, in the first sentence of
	// a text that has the model start some. Name is empty.
	SpanDelegation SpanKind = "delegation"
	// SpanAttachment is "@path", which attaches a file. Name is the path.
	SpanAttachment SpanKind = "attachment"
	// SpanVariable is "${NAME}". Name is "CLAUDE_PLUGIN_ROOT", "user_config.KEY" or their like.
	SpanVariable SpanKind = "variable"
	// SpanArgument is "$ARGUMENTS", "$0" or "$name". Name is the declared name, if any.
	SpanArgument SpanKind = "argument"
	// SpanEscape is a placeholder behind a backslash, or an inline command that
	// Claude Code's settings switch off. Name is the text that it stands for.
	SpanEscape SpanKind = "escape"
	// SpanInline is a shell command whose output replaces it. Name is the command.
	SpanInline SpanKind = "inline"
)

// A Span is a part of a [Text] that means something to Claude Code.
type Span struct {
	Kind       SpanKind
	Start, End int // byte offsets into the text's Content
	Line       int // in the text's file
	Name       string

	// Target is the component of this plugin that the span refers to. It is
	// zero if there is none: the name may be Claude Code's own, another
	// plugin's, or a mistake.
	Target Ref

	// Index is an argument's position, counted from 0, or -1 for them all.
	Index int

	// Aside marks a reference that does not send the model anywhere: it is
	// meant for the user, or it is an example.
	Aside bool

	// OfClaude marks a name that the text gives as Claude Code's, as in
	// "AskUserQuestion in Claude Code". It is right as written in any host.
	OfClaude bool

	// Inner holds the variables, arguments and installed paths within an inline command.
	Inner []Span
}
