package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
)

// answer is the JSON object on a handler's standard output.
type answer struct {
	Continue      *bool     `json:"continue,omitempty"`
	StopReason    string    `json:"stopReason,omitempty"`
	SystemMessage string    `json:"systemMessage,omitempty"`
	Decision      string    `json:"decision,omitempty"`
	Reason        string    `json:"reason,omitempty"`
	Specific      *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Event        string          `json:"hookEventName"`
	Permission   string          `json:"permissionDecision,omitempty"`
	Reason       string          `json:"permissionDecisionReason,omitempty"`
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
	Context      string          `json:"additionalContext,omitempty"`
	Grant        *grant          `json:"decision,omitempty"`

	UpdatedOutput    *json.RawMessage `json:"updatedToolOutput,omitempty"`
	UpdatedMCPOutput *json.RawMessage `json:"updatedMCPToolOutput,omitempty"`
}

// grant is the answer to a PermissionRequest.
type grant struct {
	Behavior     string          `json:"behavior"`
	Message      string          `json:"message,omitempty"`
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
}

// Blockable reports whether [Deny] means anything for the event.
func Blockable(event string) bool {
	return IsToolEvent(event) || event == UserPromptSubmit || event == Stop || event == SubagentStop || event == PreCompact ||
		event == UserPromptExpansion || event == PostToolBatch
}

// JSON returns what a handler prints, with exit status 0, to give this result.
// It is nil if there is nothing to say.
func (r Result) JSON(event string) []byte {
	out := answer{SystemMessage: r.Message}
	if r.Halt {
		out.Continue, out.StopReason = new(false), r.HaltReason
	}
	own := specific{Event: event, Context: r.Context}
	switch {
	case event == PreToolUse:
		own.UpdatedInput = r.UpdatedInput
		if r.Decision != Pass {
			own.Permission, own.Reason = r.Decision.String(), r.Reason
		}
	case event == PermissionRequest && r.Decision == Allow:
		own.Grant = &grant{Behavior: "allow", UpdatedInput: r.UpdatedInput}
	case event == PermissionRequest && r.Decision == Deny:
		own.Grant = &grant{Behavior: "deny", Message: r.Reason}
	case r.Decision == Deny:
		out.Decision, out.Reason = "block", r.Reason
	}
	if own.Permission != "" || own.UpdatedInput != nil || own.Context != "" || own.Grant != nil {
		out.Specific = &own
	}
	if out == (answer{}) {
		return nil
	}
	return append(jsontext.Line(out), '\n')
}

// Output is what a handler left behind when it ended.
type Output struct {
	Exit           int
	Stdout, Stderr []byte
}

// Result reads the output as Claude Code does. An error means that the handler
// failed, which blocks only under "onFailure": "block".
func (o Output) Result(event string) (Result, error) {
	stdout, stderr := bytes.TrimSpace(o.Stdout), strings.TrimSpace(string(o.Stderr))
	isJSON := bytes.HasPrefix(stdout, []byte("{")) && json.Valid(stdout)
	var r Result
	var err error
	if isJSON {
		r, err = parseAnswer(event, stdout)
	}
	switch {
	case o.Exit == 2 && Blockable(event):
		if r.Decision != Deny || r.Reason == "" {
			r.Reason = stderr
		}
		r.Decision, r.UpdatedInput = Deny, nil
		return r, nil
	case isJSON && (o.Exit == 0 || r.Decision != Pass):
		return r, err
	case o.Exit != 0:
		return r, fmt.Errorf("it exited with status %d: %s", o.Exit, cmp.Or(stderr, "no message"))
	case event == SessionStart || event == UserPromptSubmit || event == UserPromptExpansion || event == PreCompact:
		r.Context = string(stdout)
	case event == PostCompact:
		r.Message = string(stdout)
	}
	return r, nil
}

func parseAnswer(event string, data []byte) (Result, error) {
	var a answer
	if err := json.Unmarshal(data, &a); err != nil {
		return Result{}, fmt.Errorf("its answer is not valid: %w", err)
	}
	r := Result{Message: a.SystemMessage}
	if a.Continue != nil && !*a.Continue {
		r.Halt, r.HaltReason = true, a.StopReason
	}
	switch a.Decision {
	case "":
	case "block":
		if Blockable(event) {
			r.Decision, r.Reason = Deny, a.Reason
		}
	case "approve":
		if event == PreToolUse {
			r.Decision, r.Reason = Allow, a.Reason
		}
	default:
		return Result{}, fmt.Errorf("its answer has the unknown decision %q", a.Decision)
	}
	if a.Specific == nil {
		return r, nil
	}
	return a.Specific.apply(event, r)
}

func (s *specific) apply(event string, r Result) (Result, error) {
	if s.Event != event {
		return Result{}, fmt.Errorf("its answer has the hookEventName %q, not %q", s.Event, event)
	}
	r.Context = s.Context
	name, reason, input := s.Permission, s.Reason, s.UpdatedInput
	switch {
	case event == PermissionRequest && s.Grant != nil:
		name, reason, input = s.Grant.Behavior, s.Grant.Message, s.Grant.UpdatedInput
	case event == PostToolUse:
		r.UpdatedOutput, r.UpdatedMCPOutput = *cmp.Or(s.UpdatedOutput, new(json.RawMessage)), *cmp.Or(s.UpdatedMCPOutput, new(json.RawMessage))
		return r, nil
	case event != PreToolUse:
		return r, nil
	}
	if name != "" {
		d := Decision(slices.Index(decisionNames[:], name))
		if d <= Pass || event == PermissionRequest && d != Allow && d != Deny {
			return Result{}, fmt.Errorf("its answer has the unknown decision %q", name)
		}
		if d >= r.Decision {
			r.Decision, r.Reason = d, cmp.Or(reason, r.Reason)
		}
	}
	if bytes.HasPrefix(input, []byte("{")) {
		r.UpdatedInput = input
	}
	return r, nil
}
