// Package hook is Claude Code's hook protocol: what a handler is given, which
// handlers are selected, what they can answer, and how answers combine.
package hook

import (
	"encoding/json"
	"errors"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/jsontext"
)

// The events that can be carried to another host.
const (
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	PermissionRequest  = "PermissionRequest"
	UserPromptSubmit   = "UserPromptSubmit"
	SessionStart       = "SessionStart"
	SessionEnd         = "SessionEnd"
	Stop               = "Stop"
	SubagentStart      = "SubagentStart"
	SubagentStop       = "SubagentStop"
	PreCompact         = "PreCompact"
	Notification       = "Notification"

	PostCompact         = "PostCompact"
	PostToolBatch       = "PostToolBatch"
	UserPromptExpansion = "UserPromptExpansion"
	StopFailure         = "StopFailure"
)

// Events lists all of Claude Code's events.
var Events = []string{
	"PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionRequest", "PermissionDenied",
	"UserPromptSubmit", "UserPromptExpansion", "SessionStart", "SessionEnd", "Stop", "StopFailure", "SubagentStart",
	"SubagentStop", "PreCompact", "PostCompact", "InstructionsLoaded", "MessageDisplay", "Setup", "Notification",
	"TeammateIdle", "TaskCreated", "TaskCompleted", "Elicitation", "ElicitationResult", "ConfigChange", "CwdChanged",
	"FileChanged", "DirectoryAdded", "PreModelSwitch", "PostModelSwitch", "WorktreeCreate", "WorktreeRemove",
}

// TakesPrompts reports whether Claude Code runs prompt and agent handlers on an event.
func TakesPrompts(event string) bool { return Blockable(event) && event != PreCompact }

// IsToolEvent reports whether the event is about one call of a tool.
func IsToolEvent(event string) bool {
	return event == PreToolUse || event == PostToolUse || event == PostToolUseFailure || event == PermissionRequest
}

// The variables that a handler finds in its environment. Those that start with
// CECONV are set only outside Claude Code.
const (
	EnvProjectDir = "CLAUDE_PROJECT_DIR"
	EnvPluginRoot = "CLAUDE_PLUGIN_ROOT"
	EnvPluginData = "CLAUDE_PLUGIN_DATA"
	EnvFile       = "CLAUDE_ENV_FILE" // on SessionStart: a script to run before each shell command
	EnvHost       = "CECONV_HOST"     // the host's name
	EnvRecord     = "CECONV_RECORD"   // the absolute path of the plugin's install record

	// EnvInstructions names the files of project instructions, with spaces between
	// them. The host reads the first that exists.
	EnvInstructions = "CECONV_INSTRUCTIONS"
)

// Input is the JSON object on a handler's standard input.
type Input struct {
	Event          string `json:"hook_event_name"`
	SessionID      string `json:"session_id"`
	TranscriptPath string `json:"transcript_path"`
	Cwd            string `json:"cwd"`
	PermissionMode string `json:"permission_mode,omitempty"`
	Model          string `json:"model,omitempty"`

	// Inside a subagent, and when one starts or stops. The type is "plugin:agent".
	AgentID   string `json:"agent_id,omitempty"`
	AgentType string `json:"agent_type,omitempty"`

	ToolName     string          `json:"tool_name,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	ToolInput    json.RawMessage `json:"tool_input,omitempty"`
	ToolResponse json.RawMessage `json:"tool_response,omitempty"`
	Error        string          `json:"error,omitempty"`

	// Claude Code has no tool that removes a file, but other hosts' patches do.
	// Removes is set on the Edit of a file that a patch deletes or moves away.
	Removes bool   `json:"ceconv_removes_file,omitempty"`
	MovedTo string `json:"ceconv_moved_to,omitempty"`

	// On Claude Code's own PermissionRequest: the rules that would spare this prompt.
	PromptID    string          `json:"prompt_id,omitempty"`
	Suggestions json.RawMessage `json:"permission_suggestions,omitempty"`

	// On another host's PermissionRequest for a command: whether it asks only for
	// want of a rule, and its own rules that ask or deny, as in "Bash(git push *)".
	AsksByDefault bool     `json:"ceconv_asks_by_default,omitempty"`
	HostRules     []string `json:"ceconv_host_rules,omitempty"`

	Prompt               string `json:"prompt,omitempty"`
	Source               string `json:"source,omitempty"`  // SessionStart: "startup", "resume", "compact" or "clear"
	Reason               string `json:"reason,omitempty"`  // SessionEnd
	Trigger              string `json:"trigger,omitempty"` // PreCompact: "manual" or "auto"
	StopHookActive       bool   `json:"stop_hook_active,omitempty"`
	LastAssistantMessage string `json:"last_assistant_message,omitempty"`
	AgentTranscriptPath  string `json:"agent_transcript_path,omitempty"`
	Message              string `json:"message,omitempty"`
	NotificationType     string `json:"notification_type,omitempty"`

	ExpansionType  string          `json:"expansion_type,omitempty"` // UserPromptExpansion, as are the next three
	CommandName    string          `json:"command_name,omitempty"`
	CommandArgs    *string         `json:"command_args,omitempty"`
	CommandSource  string          `json:"command_source,omitempty"`
	CompactSummary *string         `json:"compact_summary,omitempty"` // PostCompact
	ToolCalls      json.RawMessage `json:"tool_calls,omitempty"`      // PostToolBatch

	BackgroundTasks []struct{ Type, Status string } `json:"background_tasks,omitempty"` // Stop, in Claude Code
}

// ParseInput reads a handler's input. Unknown keys are ignored.
func ParseInput(data []byte) (*Input, error) {
	var in *Input
	if err := json.Unmarshal(bom.Trim(data), &in); err != nil {
		return nil, err
	}
	if in == nil {
		return nil, errors.New("the input is null, not an object")
	}
	return in, nil
}

// JSON returns the input as a handler gets it. A field that belongs to the
// event is there even when it is empty, since scripts index it without a check.
func (in *Input) JSON() []byte {
	out := struct {
		*Input
		Prompt       *string         `json:"prompt,omitempty"`
		Active       *bool           `json:"stop_hook_active,omitempty"`
		LastMessage  *string         `json:"last_assistant_message,omitempty"`
		Interrupt    *bool           `json:"is_interrupt,omitempty"`
		Instructions json.RawMessage `json:"custom_instructions,omitempty"`
	}{Input: in}
	switch in.Event {
	case UserPromptSubmit:
		out.Prompt = &in.Prompt
	case Stop, SubagentStop:
		out.Active, out.LastMessage = &in.StopHookActive, &in.LastAssistantMessage
	case PostToolUseFailure:
		out.Interrupt = new(false)
	case PreCompact:
		out.Instructions = json.RawMessage("null")
	}
	return append(jsontext.Line(out), '\n')
}

// ToolArgs are the arguments of Claude Code's own tools that hooks mostly read.
type ToolArgs struct {
	Command      string `json:"command"`   // Bash
	FilePath     string `json:"file_path"` // Read, Write, Edit
	NotebookPath string `json:"notebook_path"`
	Content      string `json:"content"`
	SubagentType string `json:"subagent_type"` // Agent
	Prompt       string `json:"prompt"`
	Skill        string `json:"skill"`
}

// Args decodes the tool's input. An MCP tool may give these names other types.
func (in *Input) Args() (ToolArgs, error) {
	var args ToolArgs
	if len(in.ToolInput) == 0 {
		return args, nil
	}
	err := json.Unmarshal(in.ToolInput, &args)
	return args, err
}

// Subject returns the text that a matcher is tried on. It reports false for an
// event that ignores matchers.
func (in *Input) Subject() (string, bool) {
	switch in.Event {
	case SessionStart:
		return in.Source, true
	case SessionEnd:
		return in.Reason, true
	case SubagentStart, SubagentStop:
		return in.AgentType, true
	case UserPromptExpansion:
		return in.CommandName, true
	case StopFailure:
		return in.Error, true
	case PreCompact, PostCompact:
		return in.Trigger, true
	case Notification:
		return in.NotificationType, true
	}
	return in.ToolName, IsToolEvent(in.Event)
}
