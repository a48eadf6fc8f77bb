package bridge

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
)

// derive fills in an event that the runtime works out from another of the host's,
// and reports whether it has taken place.
func (r *Runner) derive(j Job, in *hook.Input) bool {
	switch in.Event {
	case hook.UserPromptExpansion:
		text, ok := strings.CutPrefix(in.Prompt, "/")
		words := strings.Fields(text)
		if !ok || len(words) == 0 {
			return false
		}
		in.ExpansionType, in.CommandName, in.CommandSource = "slash_command", words[0], "projectSettings"
		if in.CommandArgs = new(strings.TrimSpace(strings.TrimPrefix(text, words[0]))); strings.Contains(words[0], ":") {
			in.CommandSource = "plugin"
		}
	case hook.PostToolBatch:
		in.ToolCalls = r.batch(j, in.AgentID)
		return in.ToolCalls != nil
	}
	return true
}

// batch returns the calls that have ended in this turn since a job last looked.
func (r *Runner) batch(j Job, agent string) json.RawMessage {
	file, err := os.Open(r.State.transcript(agent))
	if err != nil {
		return nil
	}
	defer file.Close()
	path := r.State.Path("batch", append(j.Words(), j.Plugin.Dir, agent)...)
	note, _ := os.ReadFile(path)
	offset, _ := strconv.ParseInt(string(note), 10, 64)
	var calls []object
	for lines := bufio.NewReader(io.NewSectionReader(file, offset, 1<<62)); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			break
		}
		offset += int64(len(line))
		var blocks []args
		if json.Unmarshal(parseArgs(parseArgs(line)["message"])["content"], &blocks) != nil || len(blocks) == 0 { // a prompt
			calls = nil
			continue
		}
		b := blocks[0]
		if b.text("type") == "tool_use" {
			calls = append(calls, object{"tool_name": b["name"], "tool_input": b["input"], "tool_use_id": b.text("id")})
		}
		for _, call := range calls {
			if call["tool_use_id"] == b.text("tool_use_id") {
				call["tool_response"] = strings.TrimRight(b.text("content"), "\n")
			}
		}
	}
	if !r.exchange.asking {
		r.State.Write(path, strconv.AppendInt(nil, offset, 10))
	}
	if calls == nil {
		return nil
	}
	return jsontext.Line(calls)
}
