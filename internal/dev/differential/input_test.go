package differential

import (
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

const tools = "Bash|Write|Edit|Agent|mcp__.*"

const notesConfig = `{"mcpServers": {"my-notes": {"command": "${CLAUDE_PLUGIN_ROOT}/server.sh"}}}`

// notesServer is an MCP server whose one tool, get-note, gives TOLD-note.
const notesServer = `#!/bin/sh
while IFS= read -r line; do
  id=$(printf '%s\n' "$line" | jq -c '.id // empty')
  [ -n "$id" ] || continue
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"notes","version":"1"}}' ;;
    *'"tools/list"'*) result='{"tools":[{"name":"get-note","description":"Gets a note.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}' ;;
    *'"tools/call"'*) result='{"content":[{"type":"text","text":"TOLD-note"}]}' ;;
    *) result='{}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
`

func inputScenarios() []Scenario {
	return []Scenario{{
		Name:    "what-a-script-is-given",
		Project: Subfolder,
		Plugins: []Plugin{
			Witness("SessionStart", "UserPromptSubmit", "PreToolUse:"+tools, "PostToolUse:"+tools, "PostToolUseFailure:"+tools,
				"SubagentStart", "SubagentStop:kit:helper", "Stop", "PreCompact", "SessionEnd"),
			Made("kit", map[string]string{
				"agents/helper.md": "---\ndescription: Helps.\n---\nTOLD-role\n",
				".mcp.json":        notesConfig,
				"server.sh":        notesServer,
			}),
		},
		Files: map[string]string{"data.txt": "TOLD-data\n", "src/main.go": ""},
		Play: func(r *Run) {
			r.Allow = append(r.Allow, "mcp__plugin_kit_my-notes")
			r.Prompt("shell", "Look at the data.", e2e.Shell("cat data.txt"), e2e.Shell("cat data.txt; exit 3"), e2e.Say("TOLD-answer"))
			r.Continue("files", "go", e2e.Write("packages/web/a.txt", "one\n"), e2e.Edit("packages/web/a.txt", "one", "two"))
			r.Continue("server", "go", e2e.MCP("kit", "my-notes", "get-note", loose.Object{"title": "x"}), e2e.Say("TOLD-next"))
			r.Continue("agent", "go", e2e.Delegate("helper", "TOLD-task", e2e.Shell("cat data.txt"), e2e.Say("TOLD-report")))
			r.Turn("compact", func(s *e2e.Session) e2e.Result {
				s.Compact()
				return s.Continue("go")
			})
			r.Continue("folder", "go", e2e.Shell("cd src"), e2e.Shell("true"))
			r.Stop("end")
			transcripts, _ := filepath.Glob(r.witnessLog() + ".*")
			r.Note("the transcript counts tokens", strings.Contains(r.Read(transcripts[0]), `"output_tokens"`))
		},
		Want: map[string]string{
			"shell/hook/PreToolUse:Bash#1/folder": "/project/packages/web",
			"server/model/TOLD-note":              "yes",
			"agent/agent/TOLD-role":               "yes",
			"files/file/packages/web/a.txt":       "two",
			"end/hook/SessionEnd#1":               "ran",
		},
		Excuses: map[string][]string{
			"hook-input":        Details(),
			"hook-transcript":   {"the transcript counts tokens"},
			"hook-folder":       {"folder/hook/*/folder", "folder/hook/*/input/cwd", "end/hook/*/folder", "end/hook/*/input/cwd"},
			"hook-mcp-name":     {"server/hook/PreToolUse:*#1", "*/hook/Stop#1/transcript"},
			"hook-agent-result": {"agent/hook/PostToolUse:Agent#1/input/tool_response/content", "agent/*/transcript", "compact/*/transcript", "folder/*/transcript"},
		},
	}}
}
