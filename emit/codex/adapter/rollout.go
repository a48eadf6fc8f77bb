package adapter

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
)

// A record is one line of a rollout, the file in which Codex keeps a session.
type record struct {
	Timestamp string
	Payload   struct {
		Type, Role      string
		Namespace, Name string
		CallID          string `json:"call_id"`
		Arguments       json.RawMessage
		Input           json.RawMessage
		Content, Output json.RawMessage
		Item            item
	}
}

// An item is Codex's account of a call that has ended.
type item struct {
	Type, ID, Status string

	Command []string
	Output  string `json:"aggregated_output"`
	Exit    *int   `json:"exit_code"`

	Changes map[string]change
	Stdout  string

	Server, Tool      string
	Arguments, Result json.RawMessage
}

type change struct {
	Type, Content string
	Diff          string `json:"unified_diff"`
}

// transcribe brings the transcripts that an event's handler may read up to date.
func (r session) transcribe(in *hook.Input) {
	main := in.TranscriptPath
	switch {
	case in.Event == hook.SubagentStop:
		r.Transcribe(in.AgentID, r.follow(in.AgentTranscriptPath))
	case in.AgentID != "": // the path is the agent's own
		r.Transcribe(in.AgentID, r.follow(in.TranscriptPath))
		main = ""
	}
	r.Transcribe("", r.follow(main))
}

// follow returns a function that reads what is new in a rollout. With no path,
// it stays with the one that it read last.
func (r session) follow(path string) func(*bridge.Cursor) []bridge.Entry {
	return func(c *bridge.Cursor) (entries []bridge.Entry) {
		if path != "" && path != c.Source {
			*c = bridge.Cursor{Source: path}
		}
		f, err := os.Open(c.Source)
		if err != nil {
			return nil
		}
		defer f.Close()
		if end, _ := f.Seek(0, io.SeekEnd); end < c.Offset {
			*c = bridge.Cursor{Source: c.Source}
		}
		lines := bufio.NewReader(io.NewSectionReader(f, c.Offset, 1<<62))
		for {
			line, err := lines.ReadBytes('\n')
			if err != nil { // a line that Codex is still writing waits for the next run
				break
			}
			c.Offset += int64(len(line))
			entries = append(entries, r.entries(line)...)
		}
		for i, e := range entries { // last, since a tool's true name comes after its call
			entries[i].Tool = r.Unfold(e.Tool)
		}
		return entries
	}
}

// matters tells from its start whether a line is worth decoding. The largest are not.
func matters(line []byte) bool {
	has := func(text string) bool { return bytes.Contains(line[:min(len(line), 400)], []byte(text)) }
	if has(`"type":"item_completed"`) {
		return has(`"type":"McpToolCall"`) || has(`"id":"`+nested)
	}
	return has(`"type":"response_item"`) && !has(`"role":"developer"`) && !has(`"type":"reasoning"`)
}

// nested starts the ID of a call that a script of the exec tool made. The model's
// own calls are in the rollout as it sent them; these are there only as items.
const nested = "exec-"

func (r session) entries(line []byte) []bridge.Entry {
	var rec record
	if !matters(line) || json.Unmarshal(line, &rec) != nil {
		return nil
	}
	p, e := rec.Payload, bridge.Entry{Role: "assistant", Time: rec.Timestamp, CallID: rec.Payload.CallID}
	switch p.Type {
	case "message":
		e.Role, e.Text = p.Role, bridge.TextOf(p.Content)
		if strings.HasPrefix(e.Text, "<environment_context>") || strings.HasPrefix(e.Text, "# AGENTS.md instructions") {
			return nil // Codex sends these in the user's name
		}
	case "agent_message":
		e.Role, e.Text = "user", bridge.TextOf(p.Content)
	case "function_call":
		e.Tool, e.Input = toolName(p.Namespace, p.Name), json.RawMessage(bridge.TextOf(p.Arguments))
		if p.Name == "exec_command" {
			var args struct{ Cmd string }
			_ = json.Unmarshal(e.Input, &args) // Codex refuses such a call, which then has no command
			e.Tool, e.Input = "Bash", command(args.Cmd)
		}
	case "custom_tool_call":
		e.Tool, e.Input = p.Name, command(bridge.TextOf(p.Input))
	case "function_call_output", "custom_tool_call_output":
		e.Role = "user"
		e.Text, e.Failed = outcome(bridge.TextOf(p.Output))
	case "item_completed":
		return r.itemEntries(p.Item, rec.Timestamp)
	default:
		return nil
	}
	return []bridge.Entry{e}
}

// toolName returns what hooks call a tool that is in a namespace.
func toolName(namespace, name string) string {
	if strings.HasPrefix(namespace, "mcp__") {
		return strings.TrimSuffix(namespace, "__") + "__" + name
	}
	return strings.TrimPrefix(namespace, "functions") + name
}

func command(text string) json.RawMessage { return jsontext.Line(map[string]string{"command": text}) }

// outcome takes off the lines that Codex puts before a tool's output.
func outcome(text string) (output string, failed bool) {
	head, output, ok := strings.Cut(text, "Output:\n")
	if !ok || !strings.Contains(head, "Wall time") {
		return text, strings.Contains(text, "blocked by PreToolUse hook")
	}
	ended := strings.Contains(head, "Process exited") || strings.Contains(head, "Exit code")
	return output, ended && !strings.Contains(head, " 0\n") || strings.HasPrefix(head, "Script failed")
}

func (r session) itemEntries(it item, time string) []bridge.Entry {
	call := bridge.Entry{Role: "assistant", Time: time, CallID: it.ID}
	result := bridge.Entry{Role: "user", Time: time, CallID: it.ID, Text: cmp.Or(it.Output, it.Stdout), Failed: it.Status != "completed"}
	switch {
	case it.Type == "McpToolCall":
		r.LearnTool(it.Server, it.Tool)
		call.Tool, call.Input = strings.ReplaceAll("mcp__"+it.Server+"__"+it.Tool, "-", "_"), it.Arguments
		result.Text = bridge.TextOf(it.Result)
	case it.Type == "CommandExecution" && len(it.Command) > 0:
		call.Tool, call.Input = "Bash", command(strings.TrimPrefix(it.Command[len(it.Command)-1], r.Prelude())) // the rest starts the shell
	case it.Type == "FileChange":
		call.Tool, call.Input = "apply_patch", command(patchOf(it.Changes))
	}
	if call.Tool == "" || !strings.HasPrefix(it.ID, nested) {
		return nil
	}
	return []bridge.Entry{call, result}
}

func patchOf(changes map[string]change) string {
	var text strings.Builder
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		switch c := changes[path]; c.Type {
		case "add":
			text.WriteString("*** Add File: " + path + "\n+" + strings.ReplaceAll(strings.TrimSuffix(c.Content, "\n"), "\n", "\n+") + "\n")
		case "delete":
			text.WriteString("*** Delete File: " + path + "\n")
		default:
			text.WriteString("*** Update File: " + path + "\n" + strings.TrimSuffix(c.Diff, "\n") + "\n")
		}
	}
	return text.String() + "*** End Patch"
}

// exitStatus looks for a command near the end of a rollout, and returns 0 if it
// is not there.
func exitStatus(rollout, id string) int {
	const tail = 4 << 20 // more than Codex records of one command
	f, err := os.Open(rollout)
	if err != nil {
		return 0
	}
	defer f.Close()
	end, _ := f.Seek(0, io.SeekEnd)
	for size := int64(32 << 10); ; size *= 8 {
		text := make([]byte, min(size, end))
		_, _ = f.ReadAt(text, end-int64(len(text)))
		for line := range bytes.Lines(text) {
			var rec record
			if bytes.Contains(line, []byte(id)) && json.Unmarshal(line, &rec) == nil {
				if it := rec.Payload.Item; it.ID == id && it.Exit != nil {
					return *it.Exit
				}
			}
		}
		if size >= min(end, tail) {
			return 0
		}
	}
}

// workdirOf returns the folder that the model gave for a command that is about to run.
// Codex leaves that out of the event, so only the end of the rollout has it.
func workdirOf(in *hook.Input) string {
	f, err := os.Open(in.TranscriptPath)
	if err != nil {
		return ""
	}
	defer f.Close()
	end, _ := f.Seek(0, io.SeekEnd)
	text := make([]byte, min(int64(64<<10+2*len(in.ToolInput)), end)) // other calls of its batch may follow it
	_, _ = f.ReadAt(text, end-int64(len(text)))
	var args struct{ Workdir string }
	for line := range bytes.Lines(text) {
		var rec record
		if bytes.Contains(line, []byte(in.ToolUseID)) && bytes.Contains(line, []byte("workdir")) && json.Unmarshal(line, &rec) == nil &&
			rec.Payload.CallID == in.ToolUseID {
			_ = json.Unmarshal([]byte(bridge.TextOf(rec.Payload.Arguments)), &args) // Codex refuses any other call
		}
	}
	return args.Workdir
}

// summary returns the text of a rollout's last compaction. A provider that compacts
// by itself leaves none that can be read.
func summary(rollout string) string {
	text, _ := os.ReadFile(rollout)
	var rec struct{ Payload struct{ Message string } }
	if i := bytes.LastIndex(text, []byte(`"type":"compacted"`)); i >= 0 {
		_ = json.NewDecoder(bytes.NewReader(text[bytes.LastIndexByte(text[:i], '\n')+1:])).Decode(&rec)
	}
	_, message, _ := strings.Cut(rec.Payload.Message, "\n") // the first line is Codex's own
	return message
}
