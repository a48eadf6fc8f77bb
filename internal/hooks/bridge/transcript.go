package bridge

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
)

// An Entry is one step of a conversation: a text, a tool's call, or its result.
type Entry struct {
	Role string `json:"role"` // "user" or "assistant"
	Text string `json:"text"`
	Time string `json:"time"` // RFC 3339; empty for now

	// A call has the host's Tool and Input, except that an MCP tool has Claude
	// Code's name. Its result has the same CallID, and the output in Text.
	CallID string          `json:"call"`
	Tool   string          `json:"tool"`
	Input  json.RawMessage `json:"input"`
	Failed bool            `json:"failed"`
}

// A Cursor says how far a transcript has got. Setting it to zero starts the
// transcript again.
type Cursor struct {
	Source string // the host's own record, if the adapter reads one
	Offset int64  // how much of that has been read

	Size         int64
	Lines, Calls int
}

// Transcribe adds what is new to the transcript of the session, or of one of its
// agents. Only new entries are handled, so the cost does not grow with the
// session. Hooks that run at the same time take turns.
func (r *Runner) Transcribe(agent string, news func(*Cursor) []Entry) {
	if r.State == "" {
		return
	}
	r.State.Make()
	lock := flock.New(r.State.Path("lock"))
	if lock.Lock() != nil {
		return
	}
	defer lock.Close()
	notes, err := os.OpenFile(r.State.Path("cursor", agent), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer notes.Close()
	file, err := os.OpenFile(r.State.transcript(agent), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()

	var was Cursor
	info, err := file.Stat()
	if json.NewDecoder(notes).Decode(&was) != nil || err != nil || info.Size() < was.Size {
		was = Cursor{}
	}
	w := transcriber{Runner: r, Cursor: was, agent: agent}
	for _, e := range news(&w.Cursor) {
		w.add(e)
	}
	r.calls[agent] = w.Calls
	if w.Cursor == was {
		return
	}
	// Writing at the cursor, not at the end, repairs what a killed run left.
	_, err = file.WriteAt(w.text, w.Size)
	if w.Size += int64(len(w.text)); err == nil && (info.Size() <= w.Size || file.Truncate(w.Size) == nil) {
		_, _ = notes.WriteAt(jsontext.Line(w.Cursor), 0) // if this fails, the next run does the work again
	}
}

// locateTranscripts points an event at the transcripts in Claude Code's format.
func (r *Runner) locateTranscripts(in *hook.Input) {
	path := func(agent string) string {
		if _, ok := r.calls[agent]; ok {
			return r.State.transcript(agent)
		}
		return os.DevNull
	}
	in.TranscriptPath, in.AgentTranscriptPath = path(""), ""
	if in.Event == hook.SubagentStop {
		in.AgentTranscriptPath = path(in.AgentID)
	}
}

// A transcriber turns entries into lines. Like Claude Code, it gives each block
// of a message a line of its own.
type transcriber struct {
	*Runner
	Cursor
	agent string
	text  []byte
}

func (w *transcriber) add(e Entry) {
	switch {
	case e.Tool != "":
		w.Calls++
		parts := w.translate(hook.Input{Cwd: w.Started, ToolName: e.Tool, ToolInput: e.Input}).parts
		for i, part := range parts {
			id := e.CallID
			if i < len(parts)-1 { // the result of a patch belongs to its last file
				id += "-" + strconv.Itoa(i+1)
			}
			w.line(e, object{"type": "tool_use", "id": id, "name": part.ToolName, "input": parseArgs(part.ToolInput)})
		}
	case e.CallID != "":
		w.line(e, object{"type": "tool_result", "tool_use_id": e.CallID, "content": e.Text, "is_error": e.Failed})
	case e.Text != "":
		w.line(e, object{"type": "text", "text": e.Text})
	}
}

func (w *transcriber) line(e Entry, block object) {
	message := object{"role": e.Role, "content": []object{block}}
	if e.Role == "assistant" {
		message["type"] = "message"
	} else if e.CallID == "" {
		message["content"] = w.Names.Prompt(e.Text)
	}
	line := object{
		"type": e.Role, "message": message, "uuid": w.uuid(w.Lines), "parentUuid": nil, "isSidechain": w.agent != "",
		"timestamp": cmp.Or(e.Time, time.Now().UTC().Format("2006-01-02T15:04:05.000Z")), "cwd": w.Started, "sessionId": w.session,
	}
	if w.Lines > 0 {
		line["parentUuid"] = w.uuid(w.Lines - 1)
	}
	w.text = append(append(w.text, jsontext.Line(line)...), '\n')
	w.Lines++
}

func (w *transcriber) uuid(line int) string {
	b := sha256.Sum256([]byte(w.session + w.agent + strconv.Itoa(line)))
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}
