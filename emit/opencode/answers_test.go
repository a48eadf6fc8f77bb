package opencode_test

import (
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestTheHooksShimPassesAnswersOnUnderNode(t *testing.T) {
	t.Parallel()
	type want = map[string]string
	hooks := loose.Object{}
	for _, event := range []string{"SessionStart", "PreToolUse", "PostToolUse"} {
		hooks[event] = []any{loose.Object{"hooks": []any{loose.Object{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hook.sh " + event}}}}
	}
	plugin := map[string]string{"hooks/hooks.json": loose.Encode(loose.Object{"hooks": hooks}), "hook.sh": `#!/bin/sh
answer() { echo "{\"hookSpecificOutput\": {\"hookEventName\": \"$1\", $2}}"; }
input=$(cat)
case $1:$input in
  SessionStart:*compact*) echo RECAP ;;
  PreToolUse:*history*) cat "$(echo "$input" | sed 's/.*"transcript_path":"\([^"]*\)".*/\1/')" | tr -d '"' >&2; exit 2 ;;
  PreToolUse:*draft*) answer "$1" '"permissionDecision": "ask", "permissionDecisionReason": "SURE", "updatedInput": {"command": "echo final"}' ;;
  PostToolUse:*) answer "$1" '"updatedToolOutput": {"stdout": "HIDDEN"}' ;;
esac
`}
	const session, call = `{"sessionID": "s"}`, `{"sessionID": "s", "tool": "bash", "callID": "c"}`
	const running = `{"event": {"type": "message.part.updated", "properties": {"part":
		{"id": "prt_2", "sessionID": "s", "messageID": "msg_2", "type": "tool", "callID": "c", "state": {"status": "running"}}}}}`
	playShims(t, plugin, []shimCall{
		{"chat.message", session, `{"message": {"id": "msg_1"}, "parts": [{"id": "prt_1", "type": "text", "text": "PROMPT"}]}`, nil},
		{"tool.execute.before", call, `{"args": {"command": "cat key"}}`, nil},
		{"shell.env", call, `{"env": {}}`, want{"output.env.CLAUDE_CODE_SESSION_ID": `"s"`}},
		{"tool.execute.after", call, `{"output": "KEY", "metadata": {"exit": 0, "output": "KEY"}}`, want{"output.output": `"HIDDEN"`, "output.metadata.output": `"HIDDEN"`}},
		{"tool.execute.before", call, `{"args": {"command": "history"}}`, want{"error": "content:PROMPT", "sent": "content:HIDDEN"}},
		{"event", running, `{}`, nil},
		{"tool.execute.before", call, `{"args": {"command": "echo draft"}}`, want{"sent": ": hook-ask 'SURE'; echo final"}},
		{"shell.env", call, `{"env": {}}`, want{"error": "needs the user's approval"}},
		{"experimental.session.compacting", session, `{"context": []}`, nil},
		{"experimental.text.complete", session, `{"text": "summary"}`, nil},
		{"experimental.chat.system.transform", session, `{"system": ["rules"]}`, want{"output.system": `["rules\n\nRECAP"]`}},
	})
}

func TestAServersVariableStaysOutOfTheConfigsText(t *testing.T) {
	t.Parallel()
	const servers = `{"db": {"command": "db", "env": {"DIR": "${TEAM}"}}, "api": {"type": "http", "url": "http://127.0.0.1/", "headers": {"Authorization": "Bearer ${TOKEN}"}}}`
	project := playShims(t, map[string]string{".mcp.json": servers}, []shimCall{
		{"config", `{"mcp": {"db": {"environment": {"DIR": "${TEAM:-}"}}}}`, `{}`, map[string]string{"input.mcp.db.environment.DIR": "blue"}},
	})
	if config := testenv.ReadFile(t, project, ".opencode/opencode.json"); strings.Count(config, "{env:") != 1 || !strings.Contains(config, "${TEAM:-}") {
		t.Errorf("got %s", config)
	}
}
