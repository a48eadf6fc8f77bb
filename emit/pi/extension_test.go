package pi_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// want maps a path in what play.mjs prints for an event to a part of the JSON there.
type want = map[string]string

type event struct {
	json string
	want want
}

const start = `{"type": "session_start", "reason": "startup"}`

// A project is a scratch project and home, in which Node stands in for Pi.
type project struct {
	t    *testing.T
	dir  string
	home testenv.Home
}

func convert(t *testing.T, plugin map[string]string) project {
	t.Parallel()
	p := project{t, testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{"package.json": `{"type": "module"}`}), testenv.NewHome(t)}
	plugin[".claude-plugin/plugin.json"] = `{"name": "kit"}`
	p.run("", testenv.Binary(t), "--to", "pi", testenv.WriteFiles(t, testenv.TempDir(t), plugin))
	return p
}

func (p project) run(stdin string, argv ...string) []byte {
	var stderr strings.Builder
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = p.dir, p.home.Env("TEAM=!blue $X"), strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s%s", filepath.Base(argv[0]), err, out, &stderr)
	}
	return out
}

// play loads the extension and sends it the events. In a want, <project> and <home> stand for those folders.
func (p project) play(events ...event) {
	var list []json.RawMessage
	for _, e := range events {
		list = append(list, json.RawMessage(e.json))
	}
	var results []any
	out := p.run(loose.Encode(list), testenv.Program(p.t, "node"), testenv.Root(p.t, "emit", "pi", "testdata", "play.mjs"))
	if err := json.Unmarshal(out, &results); err != nil {
		p.t.Fatal(err)
	}
	folders := strings.NewReplacer("<project>", p.dir, "<home>", p.home.Dir)
	for i, e := range events {
		for path, want := range e.want {
			if got := loose.Encode(loose.At(results[i], path)); !strings.Contains(got, folders.Replace(want)) {
				p.t.Errorf("%s: want %s in %s, which is %s", e.json, want, path, got)
			}
		}
	}
}

func TestHooksUnderNode(t *testing.T) {
	hooks := loose.Object{}
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"} {
		hooks[event] = []any{loose.Object{"hooks": []any{loose.Object{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hook.sh " + event}}}}
	}
	p := convert(t, map[string]string{"hooks/hooks.json": loose.Encode(loose.Object{"hooks": hooks}), "skills/s/SKILL.md": "Know.\n", "hook.sh": `#!/bin/sh
answer() { echo "{\"hookSpecificOutput\": {\"hookEventName\": \"$1\", $2}}"; }
input=$(cat)
case $1:$input in
  SessionStart:*) echo AT-START; echo 'export FROM_HOOK=yes' >>"$CLAUDE_ENV_FILE" ;;
  UserPromptSubmit:*'"prompt":"bad"'* | Stop:*) echo "WHY-$1" >&2; exit 2 ;;
  PreToolUse:*'"Read"'* | PreToolUse:*'"Skill"'*) echo "$input" >&2; exit 2 ;;
  PreToolUse:*risky*) answer "$1" '"permissionDecision": "ask", "permissionDecisionReason": "SURE?"' ;;
  PreToolUse:*'"new_string":"draft"'*) answer "$1" "\"updatedInput\": {\"file_path\": \"$PWD/a\", \"old_string\": \"2\", \"new_string\": \"final\"}" ;;
  PostToolUse:*secret*) answer "$1" '"updatedToolOutput": {"stdout": "hidden"}, "additionalContext": "AFTER"' ;;
  SessionEnd:*) echo ended >ended ;;
esac
`})
	p.play(
		event{start, want{"env": "null"}},
		event{call("bash", `{"command": "true"}`), want{"env": "yes"}},
		event{`{"type": "tool_execution_update", "toolCallId": "c"}`, want{"env": "null"}},
		event{call("mcp__db__cut_short_0123abcd", `{}`), want{"result.reason": "shortened"}},
		event{`{"type": "input", "text": "bad"}`, want{"result.action": "handled", "did": "WHY-UserPromptSubmit"}},
		event{`{"type": "before_agent_start", "systemPromptOptions": {"sections": {}}}`, want{"result.message.content": "AT-START"}},
		event{call("read", `{"path": "~/key"}`), want{"result.reason": "<home>/key"}},
		event{call("read", `{"path": "file:///etc/a%20b"}`), want{"result.reason": `\"/etc/a b\"`}},
		event{call("read", `{"path": ".pi/skills/s/SKILL.md"}`), want{"result.reason": `\"skill\":\"kit:s\"`}},
		event{call("bash", `{"command": "echo risky"}`), want{"did": `SURE?\n\necho risky`, "result.block": "true"}},
		event{call("edit", `{"path": "a", "edits": [{"oldText": "1", "newText": "kept"}, {"oldText": "2", "newText": "draft"}]}`),
			want{"result": "null", "event.input.edits": `[{"newText":"kept","oldText":"1"},{"newText":"final","oldText":"2"}]`}},
		event{`{"type": "tool_result", "toolName": "bash", "input": {}, "content": [{"text": "secret"}], "structuredContent": {"output": "secret"}}`,
			want{"result": `{"content":[{"text":"hidden","type":"text"},{"text":"\n\nAFTER","type":"text"}],"details":{}}`}},
		event{`{"type": "agent_before_settle", "outcome": "aborted", "entries": []}`, want{"result": "null"}},
		event{`{"type": "agent_before_settle", "outcome": "completed", "entries": []}`, want{"result.continue": "true", "result.entries": "WHY-Stop"}},
		event{`{"type": "session_shutdown", "reason": "quit"}`, want{"env": "null"}},
	)
	testenv.ReadFile(t, p.dir, "ended")

	testenv.WriteFiles(t, p.dir, map[string]string{".pi/ceconv/kit/hooks.json": "{"})
	refused := event{call("bash", `{"command": "true"}`), want{"result.block": "true"}}
	p.play(event{start, want{"did": "cannot be read"}}, refused)
	testenv.WriteFiles(t, p.dir, map[string]string{".pi/ceconv/kit/extension.json": `{"version": 1}`})
	p.play(event{start, nil}, refused)
	if err := os.RemoveAll(filepath.Join(p.dir, ".pi", "ceconv")); err != nil {
		t.Fatal(err)
	}
	p.play(event{start, nil}, refused)
}

func call(tool, input string) string {
	return `{"type": "tool_call", "toolCallId": "c", "toolName": "` + tool + `", "input": ` + input + `}`
}

func TestWhenASkillIsInUse(t *testing.T) {
	const header = "---\ndescription: d\ndisallowed-tools: Write\n"
	p := convert(t, map[string]string{"skills/look/SKILL.md": header + "---\nLook.\n",
		"skills/own/SKILL.md": header + "disable-model-invocation: true\n---\n!`echo RAN`\n"})
	if err := os.Symlink(".pi", filepath.Join(p.dir, "link")); err != nil {
		t.Skip(err)
	}
	read := func(file string) string {
		return `{"type": "tool_result", "toolName": "read", "input": {"path": "` + file + `"}, "content": [{"text": ` + loose.Encode(testenv.ReadFile(t, p.dir, file)) + `}]}`
	}
	arrives := func(text string) event {
		return event{`{"type": "message_end", "message": {"role": "user", "content": "` + text + `"}}`, nil}
	}
	write := call("write", `{"path": "a"}`)
	free, refused := event{write, want{"result": "null"}}, event{write, want{"result.block": "true"}}
	p.play(event{start, nil},
		event{read(".pi/skills/own/SKILL.md"), want{"result.content": "(run `echo RAN`"}}, free,
		event{read("link/skills/look/SKILL.md"), nil}, refused,
		event{`{"type": "agent_start"}`, nil},
		event{`{"type": "input", "text": "later"}`, nil}, refused, arrives("later"), free,
		event{`{"type": "input", "text": "/skill:look"}`, nil}, free, arrives("Look."), refused,
	)
}

func TestCommandsAndServersUnderNode(t *testing.T) {
	p := convert(t, map[string]string{
		"commands/wf/go.md": "---\narguments: [a, b, c]\n---\n[$ARGUMENTS] [$1] [$c] [$5] \\$1 $10 $@ ${CLAUDE_SESSION_ID}",
		"commands/bare.md":  "Bare.",
		"commands/taken.md": "Use the Grep tool.",
		"commands/look.md":  "!`echo $0` !`touch ran`",
		"skills/s/SKILL.md": "Look in ${CLAUDE_PROJECT_DIR} for $0.",
		".mcp.json":         `{"mcpServers": {"db": {"command": "db", "args": ["${TEAM}", "${REGION:-eu}"], "env": {"A": "${TEAM}"}}}}`,
	})
	p.play(
		event{start, want{"did": `"args":["!blue $X","eu"],"command":"db","env":{"A":"$!blue $$X"}`}},
		event{`{"command": "wf:go", "args": "${CECONV_ROOT} \"y z\""}`, want{"did": `"[${CECONV_ROOT} \"y z\"] [y z] [] [$5] $1 $10 $@ s1"`}},
		event{`{"command": "bare", "args": "more"}`, want{"did": `"Bare.\n\nARGUMENTS: more"`}},
		event{`{"command": "kit:taken", "args": ""}`, want{"did": `["read","bash","grep"]`}},
		event{`{"command": "look", "args": "word"}`, want{"did": "word (run `touch ran`"}},
		event{`{"command": "look", "args": "$(id)"}`, want{"did": "(run `echo $(id)`"}},
		event{`{"type": "input", "text": "/skill:s it"}`, want{"result.text": "Look in <project> for it."}},
		event{`{"type": "input", "text": "/kit:bare"}`, want{"result.text": "Bare."}},
		event{`{"type": "tool_result", "toolName": "read", "input": {"path": ".pi/skills/s/SKILL.md"}, "content": [{"text": "${CLAUDE_PROJECT_DIR}"}]}`,
			want{"result.content": "<project>"}},
	)
}

// The frozen sample is what a teammate's older ceconv wrote. The newest code serves it too.
func TestDataOfVersion1StillLoads(t *testing.T) {
	p := convert(t, map[string]string{"commands/go.md": "Go with $0."})
	testenv.WriteFiles(t, p.dir, map[string]string{".pi/ceconv/kit/extension.json": testenv.ReadFile(t, "testdata", "extension-1.json")})
	p.play(
		event{start, want{"did": `"Plan","reader"]`}},
		event{`{"command": "go", "args": "care"}`, want{"did": "Go with care."}},
	)
}
