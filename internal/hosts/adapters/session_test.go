//go:build unix

package adapters

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// rollout adds lines to a record of a session as Codex keeps it, and returns its path.
func (w world) rollout(payloads ...string) string {
	path := filepath.Join(w.project, "rollout.jsonl")
	text, _ := os.ReadFile(path)
	for _, payload := range payloads {
		kind := "response_item"
		if strings.HasPrefix(payload, `"item"`) {
			kind, payload = "event_msg", `"type":"item_completed",`+payload
		}
		text = fmt.Appendf(text, `{"timestamp":"2026-01-02T03:04:05.000Z","type":%q,"payload":{%s}}`+"\n", kind, payload)
	}
	testenv.WriteFiles(w, w.project, map[string]string{"rollout.jsonl": string(text)})
	return path
}

func said(role, text string) string {
	return fmt.Sprintf(`"type":"message","role":%q,"content":[{"type":"input_text","text":%q}]`, role, text)
}

const ranTests = `"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"go test\"}","call_id":"1"`

// transcript returns the messages in the transcript that the last logged handler was given.
func (w world) transcript(key string) (messages []string) {
	inputs := w.logged()
	path := inputs[len(inputs)-1][key].(string)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		w.Fatalf("%s: %v, %v", path, info, err)
	}
	for line := range strings.Lines(testenv.ReadFile(w, path)) {
		var entry struct {
			Type    string
			Message struct{ Content json.RawMessage }
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			w.Fatal(err)
		}
		messages = append(messages, entry.Type+" "+strings.ReplaceAll(string(entry.Message.Content), w.project, ""))
	}
	return messages
}

var wholeSession = []string{
	`user "hello"`,
	`assistant [{"id":"1","input":{"command":"go test"},"name":"Bash","type":"tool_use"}]`,
	`user [{"content":"FAIL","is_error":true,"tool_use_id":"1","type":"tool_result"}]`,
	`assistant [{"id":"exec-2","input":{"content":"x\n","file_path":"/a"},"name":"Write","type":"tool_use"}]`,
	`user [{"content":"ok","is_error":false,"tool_use_id":"exec-2","type":"tool_result"}]`,
	`assistant [{"text":"done","type":"text"}]`,
}

func TestCodexGivesTheWholeTranscript(t *testing.T) {
	w := newWorld(t)
	dir, words := w.install(hookdata.Data{Plugin: "p"}), hookdata.Handler{Event: hook.Stop, Command: logInput}.Words()
	event := object{"hook_event_name": hook.Stop}
	event["transcript_path"] = w.rollout(said("developer", "rules"), said("user", "<environment_context>"), said("user", "hello"), ranTests)
	w.codex(dir, words, event)

	// What has been read is not read again, however many hooks start at once.
	testenv.WriteFiles(t, w.project, map[string]string{"rollout.jsonl": strings.Replace(testenv.ReadFile(t, "rollout.jsonl"), "hello", "HELLO", 1)})
	w.rollout(`"item":{"type":"CommandExecution","id":"1","command":["sh","-c","go test"],"exit_code":1}`,
		`"type":"function_call_output","call_id":"1","output":"Wall time: 1 seconds\nProcess exited with code 1\nOutput:\nFAIL"`,
		`"item":{"type":"FileChange","id":"exec-2","changes":{"a":{"type":"add","content":"x\n"}},"status":"completed","stdout":"ok"}`,
		said("assistant", "done"))
	var hooks sync.WaitGroup
	for range 4 {
		hooks.Go(func() { w.codex(dir, words, event) })
	}
	hooks.Wait()
	if got := w.transcript("transcript_path"); !slices.Equal(got, wholeSession) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestAShimGivesTheWholeTranscript(t *testing.T) {
	w := newWorld(t)
	dir := w.install(hookdata.Data{Plugin: "p", Handlers: []hookdata.Handler{{Event: hook.SubagentStop, Command: logInput}}})
	send := func(restart bool, news string) {
		w.openCode(object{"hook_event_name": hook.SubagentStop, "agent_id": "a", "restart": restart, "news": json.RawMessage(news)}, dir)
	}
	send(false, `{"": [{"role": "user", "text": "before the session was resumed"}], "a": [{"role": "user", "text": "task"}]}`)
	if got := w.transcript("agent_transcript_path"); !slices.Equal(got, []string{`user "task"`}) {
		t.Errorf("the agent's: %q", got)
	}
	send(true, `{"": [{"role": "user", "text": "hello"}, {"role": "assistant", "call": "1", "tool": "bash", "input": {"command": "go test"}}]}`)
	send(false, `{"": [{"role": "user", "call": "1", "text": "FAIL", "failed": true},
		{"role": "assistant", "call": "exec-2", "tool": "write", "input": {"filePath": "a", "content": "x\n"}},
		{"role": "user", "call": "exec-2", "text": "ok"}, {"role": "assistant", "text": "done"}]}`)
	if got := w.transcript("transcript_path"); !slices.Equal(got, wholeSession) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestTheCapOnStopsStartsAgainAfterAToolCall(t *testing.T) {
	w := newWorld(t)
	h := hookdata.Handler{Event: hook.Stop, Command: `echo '{"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "more"}}'`}
	dir := w.install(hookdata.Data{Plugin: "p"})
	rounds := func(toolCallAfter int) (n int, last hook.Result) {
		for ; n < 20; n++ {
			if n == toolCallAfter {
				w.rollout(ranTests)
			}
			last = w.codex(dir, h.Words(), object{"hook_event_name": hook.Stop, "stop_hook_active": n > 0, "transcript_path": w.rollout()})
			if last.Reason != "Stop hook additional context: more" {
				break
			}
		}
		return n, last
	}
	if n, last := rounds(5); n != 5+8 || !strings.Contains(last.Message, "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP") {
		t.Errorf("%d rounds, then %+v", n, last)
	}
	for limit, want := range map[string]int{"2": 2, "0": 20} {
		t.Setenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", limit)
		if n, _ := rounds(-1); n != want {
			t.Errorf("with a cap of %s: %d rounds", limit, n)
		}
	}
}

func TestAnMCPToolGetsItsHyphensBack(t *testing.T) {
	w := newWorld(t)
	dir := w.install(hookdata.Data{Plugin: "p"})
	testenv.WriteFiles(t, dir, map[string]string{"root/p/README.md": "Try list-all, or re-get-env-now.", "root/p/g.sh": "# mcp__my-db__get-env, list_all"})
	name := func(sent string) any {
		w.codex(dir, before(logInput+" # g.sh").Words(), object{"tool_name": sent, "transcript_path": w.rollout()})
		return w.logged()[0]["tool_name"]
	}
	for sent, want := range map[string]string{"get_env": "get-env", "list_all": "list_all", "drop_all": "drop_all"} {
		if got := name("mcp__my_db__" + sent); got != "mcp__my-db__"+want {
			t.Errorf("%s: got %s", sent, got)
		}
	}
	w.rollout(`"item":{"type":"McpToolCall","id":"3","server":"my-db","tool":"drop-all"}`)
	if got := name("mcp__my_db__drop_all"); got != "mcp__my-db__drop-all" {
		t.Errorf("once it has run: got %s", got)
	}
}

func TestAHookReplacesAToolsOutput(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ tool, answer, want string }{
		{"Bash", `"updatedToolOutput": {"stdout": "***", "stderr": "!"}`, "***\n!"},
		{"Bash", `"updatedToolOutput": "not the tool's shape"`, ""},
		{"Bash", `"updatedMCPToolOutput": "not an MCP tool"`, ""},
		{"mcp__db__get", `"updatedMCPToolOutput": [{"type": "text", "text": "***"}]`, "***"},
		{"mcp__db__get", `"updatedToolOutput": "***"`, "***"},
		{"mcp__db__get", `"updatedToolOutput": "secret"`, ""},
	} {
		testenv.WriteFiles(t, w.project, map[string]string{"answer": `{"hookSpecificOutput": {"hookEventName": "PostToolUse", ` + c.answer + `}}`})
		h := hookdata.Handler{Event: hook.PostToolUse, Command: "cat answer"}
		dir := w.install(hookdata.Data{Plugin: "p", Handlers: []hookdata.Handler{h}})
		event := object{"hook_event_name": hook.PostToolUse, "tool_name": c.tool, "tool_response": "secret", "servers": []string{"db"}}
		if r := w.codex(dir, h.Words(), event); r.Reason != c.want {
			t.Errorf("Codex, %s: got %+v", c.answer, r)
		}
		event["tool_name"] = map[string]string{"Bash": "bash", "mcp__db__get": "db_get"}[c.tool]
		if r := w.openCode(event, dir); (r.Output == nil) != (c.want == "") || r.Output != nil && *r.Output != c.want {
			t.Errorf("OpenCode, %s: got %s", c.answer, jsontext.Line(r))
		}
	}
}

func TestWhatAnAsyncHookSaysIsForTheModel(t *testing.T) {
	w := newWorld(t)
	h := hookdata.Handler{Event: hook.PreToolUse, Async: true, Command: answer(`"permissionDecision":"deny","additionalContext":"LATER"`)}
	wakes := hookdata.Handler{Event: hook.Stop, Async: true, Rewake: true, Command: "echo WAKE >&2; exit 2"}
	dir := w.install(hookdata.Data{Plugin: "p", Handlers: []hookdata.Handler{h, wakes}})
	if r := w.codex(dir, h.Words(), use("Bash", "command", "ls")); r.Decision != hook.Pass || r.Context != "LATER" {
		t.Errorf("Codex: %+v", r)
	}
	for async, want := range map[bool]string{false: "", true: "LATER"} {
		if r := w.openCode(object{"tool_name": "bash", "async": async}, dir); r.Decision != "pass" || r.Context != want {
			t.Errorf("OpenCode, async %v: %+v", async, r)
		}
	}
	if r := w.openCode(object{"hook_event_name": hook.Stop, "async": true}, dir); r.Decision != "deny" || !strings.Contains(r.Reason, "WAKE") {
		t.Errorf("OpenCode, asyncRewake: %+v", r)
	}
}

func TestLongContextIsWholeUpToClaudeCodesLimit(t *testing.T) {
	w := newWorld(t)
	dir := w.install(hookdata.Data{Plugin: "p"})
	for _, size := range []int{10_000, 10_001} {
		text := strings.Repeat("語", size)
		testenv.WriteFiles(t, w.project, map[string]string{"text": text})
		got := w.codex(dir, hookdata.Handler{Event: hook.SessionStart, Command: "cat text"}.Words(), object{"hook_event_name": hook.SessionStart}).Context
		if size > 10_000 {
			_, path, _ := strings.Cut(got, " is in ")
			path, _, _ = strings.Cut(path, ". It starts")
			got = testenv.ReadFile(t, path)
		}
		if got != text {
			t.Errorf("%d characters: got %d bytes", size, len(got))
		}
	}
}
