package adapter

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
	"github.com/ceconv/ceconv/internal/host"
	"github.com/ceconv/ceconv/model"
)

// A session is the runner, with what only Codex needs.
type session struct{ *bridge.Runner }

// Serve serves one of a plugin's entries in hooks.json. Codex starts all
// entries for an event at once, and combines their answers itself.
func (Adapter) Serve(ctx context.Context, runner *bridge.Runner, args []string, input []byte) ([]byte, error) {
	if len(args) < 2 {
		return nil, bridge.ErrUsage()
	}
	r, dir, words := session{runner}, args[0], args[1:]
	in, err := hook.ParseInput(input)
	if err != nil {
		return nil, fmt.Errorf("the event from Codex is not valid: %w", err)
	}
	p, loadErr := r.Load(dir)
	started, _ := os.Getwd()
	r.Begin(in.SessionID, cmp.Or(started, in.Cwd))
	if server, tool, ok := host.SplitMCP(in.ToolName); ok {
		in.ToolName = r.Names.MCP(server, tool)
	}
	switch words[0] {
	case hookdata.CheckWord:
		return nil, loadErr
	case hookdata.LimitsWord:
		r.enrol(p, words, in)
		return r.Enforce(p, *in).JSON(in.Event), loadErr
	}
	h, err := hookdata.ParseWords(words)
	if err = cmp.Or(loadErr, err); err != nil {
		return nil, err
	}
	if !r.claim(p, words, input) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout(h)-300*time.Millisecond)
	defer cancel()
	result := forCodex(r.runCodex(ctx, bridge.Job{Handler: h, Plugin: p}, *in), h.Event)
	if in.Event == hook.PreToolUse && strings.HasSuffix(result.Reason, ".") {
		result.Reason += "\n(This call was not made)" // Codex cuts a closing full stop off a reason
	}
	return result.JSON(in.Event), nil
}

func (r session) runCodex(ctx context.Context, j bridge.Job, sent hook.Input) hook.Result {
	in, ok := r.fromCodex(sent, j.Event)
	if !ok {
		return hook.Result{}
	}
	settled := r.enrol(j.Plugin, j.Words(), &in)
	v := r.Handle(ctx, []bridge.Job{j}, in)
	switch in.Event {
	case hook.PreToolUse:
		if v.UpdatedInput != nil {
			time.Sleep(time.Until(settled))
			return r.recheckCodex(ctx, v, in, sent.AgentType)
		}
	case hook.Stop, hook.SubagentStop:
		if v.Decision == hook.Deny && !r.mayContinue(j, &in) {
			v.Decision = hook.Pass
		}
	}
	return v.Result
}

// fromCodex turns an event of Codex's into the one that a handler is for, and
// reports whether that is what happened.
func (r session) fromCodex(in hook.Input, want string) (hook.Input, bool) {
	in.AgentType = r.Names.Claude(model.KindAgent, in.AgentType)
	switch in.Event {
	case hook.PostToolUse:
		if in.Error = failure(&in); in.Error != "" {
			in.Event, in.ToolResponse = hook.PostToolUseFailure, nil
		}
	case hook.PermissionRequest:
		if want == hook.Notification {
			in.Event, in.NotificationType, in.Message = want, "permission_prompt", "Codex needs your permission to use "+in.ToolName
			in.ToolName, in.ToolInput = "", nil
		}
	case hook.UserPromptSubmit:
		if in.AgentID != "" { // a parent's message to its child
			return in, false
		}
		in.Prompt = r.Names.Prompt(&in)
	case hook.SessionStart:
		if in.Source == "fork" {
			in.Source = "resume"
		}
	}
	return in, in.Event == want
}

// forCodex reduces a result to what Codex honours. It ignores a whole answer
// that has anything else, a refusal in it included.
func forCodex(r hook.Result, event string) hook.Result {
	if r.Halt && (hook.IsToolEvent(event) || event == hook.SubagentStart) {
		r.Context = lines(r.Context, bridge.HaltText(r)+"\nStop now, and tell the user why.")
		r.Halt = false
	}
	switch event {
	case hook.PreToolUse:
		switch {
		case r.Decision == hook.Ask || r.Decision == hook.Defer:
			r.Decision, r.Reason, r.UpdatedInput = hook.Deny, bridge.HandOver(r.Reason), nil
		case r.UpdatedInput != nil: // Codex wants this word beside new input, and still applies its own rules
			r.Decision, r.Reason = hook.Allow, ""
		case r.Decision == hook.Allow:
			r.Decision = hook.Pass
		}
	case hook.PostToolUse, hook.PostToolUseFailure:
		if r.Decision == hook.Deny { // a block would replace the tool's result
			r.Decision, r.Context = hook.Pass, lines(r.Reason, r.Context)
		}
	case hook.UserPromptSubmit:
		if r.Decision == hook.Deny {
			r.Message = cmp.Or(r.Message, r.Reason)
		}
	case hook.PreCompact:
		if r.Decision == hook.Deny {
			r.Decision, r.Halt, r.HaltReason = hook.Pass, true, r.Reason
		}
		r.Context = ""
	case hook.PermissionRequest, hook.Stop, hook.SubagentStop:
		r.Context = ""
	case hook.Notification:
		return hook.Result{Message: r.Message}
	case hook.SessionEnd:
		return hook.Result{}
	}
	return r
}

func lines(first, second string) string {
	return hook.Combine(hook.Result{Context: first}, hook.Result{Context: second}).Context
}

// failure returns the error of a call that failed, which Codex reports like any
// other. A command's exit status is only in the transcript.
func failure(in *hook.Input) string {
	if in.ToolName != "Bash" {
		var result struct {
			IsError bool
			Content []struct{ Text string }
		}
		if json.Unmarshal(in.ToolResponse, &result) == nil && result.IsError {
			text := ""
			for _, part := range result.Content {
				text = lines(text, part.Text)
			}
			return cmp.Or(text, "The tool failed.")
		}
		return ""
	}
	if status := exitStatus(in.TranscriptPath, in.ToolUseID); status != 0 {
		var output string
		_ = json.Unmarshal(in.ToolResponse, &output) // any other type counts as empty
		return lines(fmt.Sprintf("Exit code %d", status), output)
	}
	return ""
}

// exitStatus looks for a command near the end of Codex's transcript, and
// returns 0 if it is not there.
func exitStatus(transcript, id string) int {
	const tail = 4 << 20 // more than Codex records of one command
	f, err := os.Open(transcript)
	if err != nil {
		return 0
	}
	defer f.Close()
	end, _ := f.Seek(0, io.SeekEnd)
	for size := int64(32 << 10); ; size *= 8 {
		text := make([]byte, min(size, end))
		_, _ = f.ReadAt(text, end-int64(len(text)))
		for line := range bytes.Lines(text) {
			var entry struct {
				Payload struct {
					Item struct {
						ID   string
						Exit *int `json:"exit_code"`
					}
				}
			}
			if bytes.Contains(line, []byte(id)) && json.Unmarshal(line, &entry) == nil {
				if item := entry.Payload.Item; item.ID == id && item.Exit != nil {
					return *item.Exit
				}
			}
		}
		if size >= min(end, tail) {
			return 0
		}
	}
}
