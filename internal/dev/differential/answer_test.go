package differential

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// answer.sh gives the answer that a word in its input asks for.
const answerScript = `#!/bin/sh
input=$(cat)
answer() { printf '{"hookSpecificOutput": {"hookEventName": "%s", %s}}\n' "$event" "$1"; }
event=$1
case $event:$input in
  PostToolUse:*'cat secret.txt'*) answer '"updatedToolOutput": {"stdout": "TOLD-redacted", "stderr": "", "interrupted": false, "isImage": false}' ;;
  PostToolUse:*get-note*) answer '"updatedMCPToolOutput": [{"type": "text", "text": "TOLD-other-note"}]' ;;
  UserPromptSubmit:*long-context*) answer "\"additionalContext\": \"TOLD-head $(seq -s ' ' 1000) TOLD-middle $(seq -s ' ' 1200) TOLD-tail\"" ;;
  SessionStart:*'"compact"'*) echo TOLD-after-compaction ;;
  Stop:*'"stop_hook_active":false'*add-context*) answer '"additionalContext": "TOLD-on-stop"' ;;
  Stop:*never-stop*) echo TOLD-go-on >&2; exit 2 ;;
  Async:*) event=PostToolUse; answer '"additionalContext": "TOLD-later"'; touch answered ;;
esac
`

func answerScenarios() []Scenario {
	hooks := []Hook{
		{Event: "PostToolUse", Matcher: "Bash", Command: "${CLAUDE_PLUGIN_ROOT}/answer.sh Async", More: loose.Object{"async": true, "if": "Bash(echo background)"}},
		{Event: "PreToolUse", Matcher: "Bash", Command: "node ${CLAUDE_PLUGIN_ROOT}/common.js", More: loose.Object{"if": "Bash(touch by-node)"}},
		{Event: "PreToolUse", Matcher: "Bash", Command: "python3 ${CLAUDE_PLUGIN_ROOT}/hooks/own.py", More: loose.Object{"if": "Bash(touch by-python)"}},
	}
	for _, event := range []string{"PostToolUse", "UserPromptSubmit", "SessionStart", "Stop"} {
		hooks = append(hooks, Hook{Event: event, Command: "${CLAUDE_PLUGIN_ROOT}/answer.sh " + event})
	}
	return []Scenario{{
		Name: "what-a-script-answers",
		Plugins: []Plugin{Stops(), Made("kit", map[string]string{
			"hooks/hooks.json": Hooks(hooks...),
			"answer.sh":        answerScript,
			".mcp.json":        notesConfig,
			"server.sh":        notesServer,
			"common.js":        `require("node:fs").writeSync(2, "TOLD-node"); process.exit(2)`,
			"core.py":          `REASON = "TOLD-python"`,
			"hooks/own.py": `import os, sys
sys.path.insert(0, os.path.dirname(os.environ["CLAUDE_PLUGIN_ROOT"]))
from kit.core import REASON
sys.stderr.write(REASON)
sys.exit(2)
`,
		})},
		Files: map[string]string{"package.json": `{"type": "module"}`, "secret.txt": "TOLD-secret\n"},
		Play:  playAnswers,
		Want: map[string]string{
			"surroundings/model/TOLD-node": "yes", "surroundings/model/TOLD-python": "yes",
			"redact/model/TOLD-redacted": "yes", "redact/model/TOLD-secret": "",
			"redact/model/TOLD-other-note": "yes", "redact/model/TOLD-note": "",
			"long/model/TOLD-middle": "yes", "long/model/TOLD-tail": "yes",
			"stop/model/TOLD-on-stop": "yes", "cap/steps": "4",
			"later/model/TOLD-later":                "yes",
			"compacted/model/TOLD-after-compaction": "yes",
		},
	}}
}

func playAnswers(r *Run) {
	testenv.Program(r.T, "node")
	testenv.Program(r.T, "python3")
	r.Commit()
	r.Allow = append(r.Allow, "mcp__plugin_kit_my-notes")
	r.Env = append(r.Env, "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP=3")

	r.Prompt("surroundings", "go", e2e.Shell("touch by-node"), e2e.Shell("touch by-python"))
	r.Note("a script left files behind", strings.Contains(r.Git("status", "--porcelain", "--untracked-files=all"), "__pycache__"))
	r.Continue("redact", "go", e2e.Shell("cat secret.txt"), e2e.Shell("cat secret.txt; grep nothing secret.txt"),
		e2e.MCP("kit", "my-notes", "get-note", loose.Object{}))
	r.Continue("long", "long-context")
	r.Continue("stop", "go", e2e.Say("add-context"), e2e.Say("Thanks."))
	// The model waits for the hook, so that its answer arrives in the same turn everywhere.
	r.Continue("later", "go", e2e.Shell("echo background"),
		e2e.Shell("for i in $(seq 200); do [ -e answered ] && break; sleep 0.1; done; rm answered; sleep 1"), e2e.Shell("true"))
	r.Prompt("new", "go")
	r.Compact("compact")
	roles := loose.Texts(loose.List(r.Continue("compacted", "go").Last().Body, "messages"), "role")
	r.Note("two system messages open the request", strings.HasPrefix(strings.Join(roles, " "), "system system"))
	r.Continue("cap", "go", slices.Repeat([]e2e.Step{e2e.Say("never-stop")}, 6)...)
}
