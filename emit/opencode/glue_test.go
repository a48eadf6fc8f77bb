package opencode_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// A shimCall is OpenCode's call of a hook, with its two arguments as JSON. want
// maps a path in the result to a part of the JSON there. The result has the
// arguments as the shims left them, the error that one threw, which only want
// can allow, and what they sent to the client.
type shimCall struct {
	hook, input, output string
	want                map[string]string
}

// playShims converts a plugin, loads its shims in Node and makes the calls. In a
// want, <project> stands for the project's folder, which it returns.
func playShims(t *testing.T, plugin map[string]string, calls []shimCall) string {
	node, home := testenv.Program(t, "node"), testenv.NewHome(t)
	project := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{"package.json": `{"type": "module"}`})
	plugin[".claude-plugin/plugin.json"] = `{"name": "kit"}`
	run := func(stdin string, argv ...string) []byte {
		var stderr strings.Builder
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = project, home.Env("TEAM=blue"), strings.NewReader(stdin), &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s%s", filepath.Base(argv[0]), err, out, &stderr)
		}
		return out
	}
	run("", testenv.Binary(t), "--to", "opencode", testenv.WriteFiles(t, testenv.TempDir(t), plugin))

	var list []loose.Object
	for _, call := range calls {
		list = append(list, loose.Object{"hook": call.hook, "input": json.RawMessage(call.input), "output": json.RawMessage(call.output)})
	}
	var results []any
	if err := json.Unmarshal(run(loose.Encode(list), node, testenv.Root(t, "emit", "opencode", "testdata", "play.mjs")), &results); err != nil {
		t.Fatal(err)
	}
	for i, call := range calls {
		if thrown := loose.Text(results[i], "error"); thrown != "" && call.want["error"] == "" {
			t.Errorf("%s %s throws %s", call.hook, call.input, thrown)
		}
		for path, want := range call.want {
			if got := loose.Encode(loose.At(results[i], path)); !strings.Contains(got, strings.ReplaceAll(want, "<project>", project)) {
				t.Errorf("%s %s: want %s in %s, which is %s", call.hook, call.input, want, path, got)
			}
		}
	}
	return project
}

func TestHooksShimUnderNode(t *testing.T) {
	t.Parallel()
	type want = map[string]string
	hooks := loose.Object{}
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"} {
		hooks[event] = []any{loose.Object{"hooks": []any{loose.Object{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hook.sh " + event}}}}
	}
	plugin := map[string]string{"hooks/hooks.json": loose.Encode(loose.Object{"hooks": hooks}), "hook.sh": `#!/bin/sh
answer() { echo "{\"hookSpecificOutput\": {\"hookEventName\": \"$1\", $2}}"; }
case $1:$(cat) in
  SessionStart:*) echo AT-START; echo 'export FROM_HOOK=yes' >>"$CLAUDE_ENV_FILE" ;;
  UserPromptSubmit:*'"prompt":"bad"'* | PreToolUse:*'"Bash"'*forbidden* | Stop:*) echo "WHY-$1" >&2; exit 2 ;;
  PreToolUse:*draft*) answer "$1" '"updatedInput": {"command": "echo final"}' ;;
  PostToolUse:*final*) answer "$1" '"additionalContext": "AFTER-THE-CALL"' ;;
  SessionEnd:*) echo ended >ended ;;
esac
`}
	prompt := func(id, text string) string {
		return `{"message": {"id": "` + id + `", "agent": "build"}, "parts": [{"id": "prt_` + id + `", "type": "text", "text": "` + text + `"}]}`
	}
	const session, call = `{"sessionID": "s"}`, `{"sessionID": "s", "tool": "bash", "callID": "c"}`
	project := playShims(t, plugin, []shimCall{
		{"config", `{}`, `{}`, nil},
		{"chat.message", session, prompt("msg_1", "bad"), want{"output.parts": `"ignored":true`}},
		{"chat.params", `{"sessionID": "s", "message": {"id": "msg_1"}}`, `{}`, want{"error": "WHY-UserPromptSubmit"}},
		{"chat.message", `{"sessionID": "other"}`, prompt("msg_2", "good"), want{"output.parts": "AT-START"}},
		{"chat.message", session, prompt("msg_3", "good"), want{"output.parts": `"good"`}},
		{"chat.params", `{"sessionID": "s", "message": {"id": "msg_3"}}`, `{}`, nil},
		{"tool.execute.before", call, `{"args": {"command": "echo forbidden"}}`, want{"error": "WHY-PreToolUse"}},
		{"tool.execute.before", call, `{"args": {"command": "echo draft"}}`, want{"output.args.command": `"echo final"`}},
		{"shell.env", call, `{"env": {}}`, want{"output.env.FROM_HOOK": "yes"}},
		{"tool.execute.after", call, `{"output": "final", "metadata": {"exit": 0}}`, want{"output.output": "AFTER-THE-CALL"}},
		{"event", `{"event": {"type": "message.updated", "properties": {"info": {"id": "msg_4", "sessionID": "s", "role": "assistant", "finish": "stop"}}}}`, `{}`, nil},
		{"event", `{"event": {"type": "session.idle", "properties": {"sessionID": "s"}}}`, `{}`, nil},
		{"dispose", `{}`, `{}`, want{"sent": "WHY-Stop"}},
	})
	testenv.ReadFile(t, project, "ended")
}

func TestValuesShimUnderNode(t *testing.T) {
	t.Parallel()
	type want = map[string]string
	plugin := map[string]string{
		"agents/reader.md":  "---\ndescription: Reads.\ntools: Bash(git log:*)\n---\nStay in ${CLAUDE_PROJECT_DIR}.\n",
		"commands/go.md":    "---\ndescription: Goes.\n---\nSession ${CLAUDE_SESSION_ID}.\n",
		"skills/s/SKILL.md": "---\ndescription: Knows.\n---\nLook in ${CLAUDE_PROJECT_DIR}.\n",
		".mcp.json":         `{"mcpServers": {"db": {"command": "db", "args": ["${TEAM:-red}", "${REGION:-eu}"]}}}`,
	}
	playShims(t, plugin, []shimCall{
		{"config", `{
			"permission": {"bash": {"git log -p*": "deny"}},
			"agent": {"reader": {"prompt": "Stay in ${CLAUDE_PROJECT_DIR}.", "permission": {"bash": "deny"}}, "mine": {"prompt": "${CLAUDE_PROJECT_DIR}"}},
			"mcp": {"db": {"command": ["db", "${TEAM:-red}", "${REGION:-eu}"]}}}`, `{}`, want{
			"input.agent.reader.prompt":          "Stay in <project>.",
			"input.agent.reader.permission.bash": `{"*":"deny","git log *":"allow","git log -p*":"deny"}`,
			"input.agent.mine.prompt":            "${CLAUDE_PROJECT_DIR}",
			"input.mcp.db.command":               `["db","blue","eu"]`,
		}},
		{"command.execute.before", `{"command": "go", "sessionID": "s1", "arguments": ""}`,
			`{"parts": [{"type": "text", "text": "Session ${CLAUDE_SESSION_ID}."}]}`, want{"output.parts": "Session s1."}},
		{"tool.execute.after", `{"tool": "skill", "sessionID": "s1", "args": {"name": "s"}}`,
			`{"output": "Look in ${CLAUDE_PROJECT_DIR}."}`, want{"output.output": "Look in <project>."}},
		{"tool.execute.after", `{"tool": "bash", "sessionID": "s1", "args": {}}`,
			`{"output": "${CLAUDE_PROJECT_DIR}"}`, want{"output.output": "${CLAUDE_PROJECT_DIR}"}},
	})
}

func TestAgentLimitsUnderNode(t *testing.T) {
	t.Parallel()
	agent := func(tools string) string { return "---\ndescription: d\ntools: " + tools + "\n---\nWork.\n" }
	calls := []shimCall{{"config", `{"mcp": {"db": {}, "db_admin": {}}, "agent": {"writer": {"permission": {"edit": "ask", "edit*": "deny"}}}}`, `{}`,
		map[string]string{"input.agent.writer.permission": `{"edit":"ask"}`}}}
	for _, c := range [][4]string{ // the agent, the tool, its patch, and the refusal
		{"writer", "write", "", ""},
		{"writer", "edit", "", "using edit"},
		{"writer", "apply_patch", "*** Add File: a", ""},
		{"writer", "apply_patch", "*** Update File: a", "editing"},
		{"editor", "apply_patch", "*** Update File: a", ""},
		{"editor", "apply_patch", "*** Add File: a", "writing"},
		{"editor", "apply_patch", `*** Update File: a\n*** Move to: b`, "moving"},
		{"editor", "apply_patch", "*** Delete File: a", "deleting"},
		{"editor", "db_get", "", ""},
		{"editor", "db_admin_drop", "", "using db_admin_drop"},
		{"editor", "read_mcp_resource", "", "using read_mcp_resource"},
		{"build", "db_admin_drop", "", ""},
	} {
		calls = append(calls,
			shimCall{"chat.message", `{"sessionID": "s"}`, `{"message": {"agent": "` + c[0] + `"}, "parts": []}`, nil},
			shimCall{"tool.execute.before", `{"sessionID": "s", "tool": "` + c[1] + `"}`, `{"args": {"patchText": "` + c[2] + `"}}`, map[string]string{"error": c[3]}})
	}
	playShims(t, map[string]string{"agents/writer.md": agent("Write"), "agents/editor.md": agent("Read, Edit, mcp__db")}, calls)
}

func TestInlineCommandsUnderNode(t *testing.T) {
	t.Parallel()
	const request = "(run `echo A$((1+1)); echo B` and use its output here)"
	var calls []shimCall
	for agent, want := range map[string]string{"build": `"A2\nB"`, "asks": "(run", "unknown": "(run"} { // play.mjs has their rules
		calls = append(calls,
			shimCall{"command.execute.before", `{"command": "go", "sessionID": "s", "arguments": ""}`, `{"parts": []}`, nil},
			shimCall{"chat.message", `{"sessionID": "s"}`, `{"message": {"agent": "` + agent + `"}, "parts": [{"text": "` + request + `"}]}`,
				map[string]string{"output.parts": want}})
	}
	playShims(t, map[string]string{"commands/go.md": "---\nallowed-tools: Bash\n---\n!`echo A$((1+1)); echo B`\n"}, calls)
}
