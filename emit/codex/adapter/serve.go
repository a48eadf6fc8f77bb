package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
	"github.com/ceconv/ceconv/model"
)

// A session is the runner, with what only Codex needs.
type session struct{ *bridge.Runner }

// Serve serves one of a plugin's entries in hooks.json. Codex starts all
// entries for an event at once, and combines their answers itself.
func (Adapter) Serve(ctx context.Context, runner *bridge.Runner, args []string, input []byte) ([]byte, error) {
	r := session{runner}
	if r.PowerShell = slices.Equal(args, []string{"-"}); r.PowerShell {
		// Windows PowerShell damages quotes in arguments, so run.ps1 uses a variable.
		args = strings.Split(os.Getenv(envWords), "\x1f")
		_ = os.Unsetenv(envWords) // handlers have no use for it
	}
	if len(args) < 2 {
		return nil, bridge.ErrUsage()
	}
	dir, words := args[0], args[1:]
	if words[0] == hookdata.CheckWord && r.Version > 1 {
		return nil, nil
	}
	in, err := hook.ParseInput(input)
	if err != nil {
		return nil, fmt.Errorf("the event from Codex is not valid: %w", err)
	}
	started, _ := os.Getwd()
	r.Begin(in, cmp.Or(started, in.Cwd))
	r.withoutPrelude(in)
	if in.ToolName == "Bash" && (in.Event == hook.PreToolUse || in.Event == hook.PostToolUse) {
		if dir := workdirOf(in); filepath.IsAbs(dir) {
			in.Cwd = filename.Real(dir)
		} else if dir != "" {
			in.Cwd = filename.Real(filepath.Join(in.Cwd, dir))
		}
	}
	if in.Event == PreModelRequest {
		in.AgentID = subagentOf(input)
	}
	p, err := r.Load(dir)
	learnSkills(p)
	roleErr := findRole(p, in)
	switch words[0] {
	case hookdata.PackedWord:
		return introduce(p, in).JSON(in.Event), nil
	case hookdata.CheckWord: // in version 1, each plugin has its own check
		return nil, err
	case hookdata.InlineWord: // a plugin that cannot be read has none
		return r.inline(ctx, p, in).JSON(in.Event), nil
	case hookdata.LimitsWord:
		return forCodex(bridge.Verdict{Result: r.limit(p, cmp.Or(err, roleErr), *in)}, hook.PreToolUse).JSON(in.Event), nil
	}
	h, wordsErr := hookdata.ParseWords(words)
	j := bridge.Job{Handler: h, Plugin: p}
	r.Background = InBackground(h) && r.Version > 1

	var v bridge.Verdict
	if err = cmp.Or(err, wordsErr); err != nil {
		v.Result = j.Unable(err)
	} else if r.claim(j, input) {
		ctx, cancel := context.WithTimeout(ctx, Timeout(h)-300*time.Millisecond)
		defer cancel()
		v = r.run(ctx, j, *in)
		v.UpdatedInput = withoutRole(p, v.UpdatedInput)
		v.UpdatedInput = r.withPrelude(v, j, in)
	}
	v.Result = r.CapStops(v.Result, in, append(h.Words(), p.Dir)...)
	return forCodex(v, h.Event).JSON(in.Event), nil
}

const envWords = "CECONV_WORDS"

// PreModelRequest is the event of Codex's that carries PostToolBatch.
const PreModelRequest = "PreModelRequest"

// subagentOf returns the agent that such an event is from, which it does not name as others do.
func subagentOf(input []byte) string {
	var ids struct {
		Session string `json:"session_id"`
		Thread  string `json:"thread_id"`
	}
	if json.Unmarshal(input, &ids) != nil || ids.Thread == ids.Session {
		return ""
	}
	return ids.Thread
}

// limit enforces the limits of a plugin's agents. If its data cannot be read, any
// agent may be one of them.
func (r session) limit(p *bridge.Plugin, loadErr error, in hook.Input) hook.Result {
	if in.AgentType == "" {
		return hook.Result{}
	} else if loadErr != nil {
		return bridge.Job{Handler: hookdata.Handler{Event: hook.PreToolUse}, Plugin: p}.Unable(loadErr)
	}
	in.ToolName = r.Unfold(in.ToolName)
	r.enrol(p, []string{hookdata.LimitsWord}, &in)
	return r.Enforce(p, in)
}

func (r session) run(ctx context.Context, j bridge.Job, sent hook.Input) bridge.Verdict {
	in, ok := r.fromCodex(sent, j.Event)
	if !ok {
		return bridge.Verdict{}
	}
	settled := r.enrol(j.Plugin, j.Words(), &in)
	r.transcribe(&in)
	in.ToolName = r.Unfold(in.ToolName)
	v := r.Handle(ctx, []bridge.Job{j}, in)
	switch {
	case in.Event == hook.PreToolUse && v.UpdatedInput != nil:
		time.Sleep(time.Until(settled))
		v.Result = r.recheckEnrolled(ctx, v, in, sent.AgentType)
	case r.Background && (in.Event == hook.Stop || in.Event == hook.SubagentStop):
		v.Message = bridge.Lines(v.Message, v.Context) // Codex has no way to give it to the model
	}
	return v
}

// fromCodex turns an event of Codex's into the one that a handler is for, and
// reports whether that is what happened.
func (r session) fromCodex(in hook.Input, want string) (hook.Input, bool) {
	in.AgentType = r.Names.Claude(model.KindAgent, in.AgentType)
	switch in.Event {
	case hook.PostToolUse:
		if in.Error = failure(&in); in.Error != "" {
			in.Event, in.ToolResponse = hook.PostToolUseFailure, nil
			r.Excuse(&in)
		} else if blocks := mcpResult(&in).Content; blocks != nil {
			in.ToolResponse = blocks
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
		typed := in.Prompt
		if in.Prompt = r.Names.Prompt(typed); want == hook.UserPromptExpansion && in.Prompt != typed {
			in.Event = want
		}
	case PreModelRequest:
		in.Event = hook.PostToolBatch
	case hook.PostCompact:
		in.CompactSummary = new(summary(in.TranscriptPath))
	case hook.SessionStart:
		if in.Source == "fork" {
			in.Source = "resume"
		}
	}
	return in, in.Event == want
}

// forCodex reduces a result to what Codex honours. It ignores a whole answer
// that has anything else, a refusal in it included.
func forCodex(v bridge.Verdict, event string) hook.Result {
	r := v.Result
	if r.Halt && (hook.IsToolEvent(event) || event == hook.SubagentStart) {
		r.Context = bridge.Lines(r.Context, bridge.HaltText(r)+"\nStop now, and tell the user why.")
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
		if strings.HasSuffix(r.Reason, ".") {
			r.Reason += "\n(This call was not made)" // Codex cuts a closing full stop off a reason
		}
	case hook.PostToolUse, hook.PostToolUseFailure:
		if r.Decision == hook.Deny { // a block would replace the tool's result
			r.Decision, r.Context = hook.Pass, bridge.Lines(r.Reason, r.Context)
		}
		if v.Output != nil { // which is the only way to replace it
			r.Decision, r.Reason = hook.Deny, cmp.Or(strings.TrimSpace(*v.Output), "(no output)")
		}
	case hook.UserPromptSubmit, hook.UserPromptExpansion:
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
	case hook.Notification, hook.PostCompact:
		return hook.Result{Message: r.Message}
	case hook.SessionEnd, hook.PostToolBatch:
		return hook.Result{}
	}
	return r
}

// failure returns the error of a call that failed, which Codex reports like any
// other. A command's exit status is only in the rollout.
func failure(in *hook.Input) string {
	if result := mcpResult(in); result.IsError {
		return cmp.Or(bridge.TextOf(result.Content), "The tool failed.")
	} else if in.ToolName != "Bash" {
		return ""
	}
	if status := exitStatus(in.TranscriptPath, in.ToolUseID); status != 0 {
		return bridge.Lines(fmt.Sprintf("Exit code %d", status), bridge.TextOf(in.ToolResponse))
	}
	return ""
}

// mcpResult reads what an MCP tool returned. Claude Code shows hooks only the content.
func mcpResult(in *hook.Input) (result struct {
	IsError bool
	Content json.RawMessage
}) {
	if strings.HasPrefix(in.ToolName, "mcp__") {
		_ = json.Unmarshal(in.ToolResponse, &result) // anything else is passed on as it is
	}
	return result
}
