package opencode_test

import (
	"os/exec"
	"path/filepath"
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
	if config := testenv.ReadFile(t, project, ".opencode/opencode.json"); strings.Contains(config, "{env:") || !strings.Contains(config, "Bearer ${TOKEN:-}") || !strings.Contains(config, "${TEAM:-}") {
		t.Errorf("got %s", config)
	}
}

func TestAServersSecretReachesAWorktreeAndNoOtherCopy(t *testing.T) {
	t.Parallel()
	const variable, value = "CLAUDE_PLUGIN_OPTION_DB_API_KEY", "k3Jx9Qw7Zr5Tb2Nm8Vc4"
	node, home, dir := testenv.Program(t, "node"), testenv.NewHome(t), testenv.TempDir(t)
	testenv.WriteFiles(t, dir, map[string]string{
		"kit/.claude-plugin/plugin.json": `{"name": "kit", "userConfig": {"db_api_key": {"sensitive": true}}}`,
		"kit/.mcp.json":                  `{"db": {"command": "db", "env": {"KEY": "${user_config.db_api_key}"}}}`,
	})
	run := func(folder string, argv ...string) string {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = filepath.Join(dir, folder), home.Env()
		cmd.Stdin = strings.NewReader(`[{"hook": "config", "input": {"mcp": {"db": {"environment": {"KEY": "${` + variable + `:-}"}}}}}]`)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", argv, err, out)
		}
		return string(out)
	}
	run(".", "sh", "-ec", `git init -q app; cd app; "$0" ../kit --to opencode --set db_api_key=$1; git add .
		git -c user.name=t -c user.email=t@example.com commit -qm first; git worktree add -q ../tree; cp -R ../tree ../pretender`, testenv.Binary(t), value)
	for folder, has := range map[string]bool{"app": true, "tree": true, "pretender": false} {
		shim := run(folder, node, testenv.Root(t, "emit", "opencode", "testdata", "play.mjs"))
		status := run(folder, "sh", "-c", `"$0" status -o . --json || true`, testenv.Binary(t))
		if strings.Contains(shim, value) != has || strings.Contains(shim, "needs the value "+variable) == has || strings.Contains(status, "value-missing") == has {
			t.Errorf("in %s the shim gives %s\nand status %s", folder, shim, status)
		}
	}
}
