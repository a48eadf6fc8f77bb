package differential

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// localServer tells of its surroundings, counts its calls, and refuses as a hook would.
const localServer = `
const { existsSync } = require("node:fs")
const marks = (all) => Object.keys(all).filter((name) => all[name]).map((name) => "TOLD-" + name).join(" ")
let calls = 0
const answer = ({ said = "" }) => {
  calls++
  if (said.includes("refused")) return JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: "TOLD-by-tool" } })
  if (said === "prompt go") return "TOLD-on-prompt"
  return marks({
    root: existsSync(process.env.CLAUDE_PLUGIN_ROOT + "/server.js"), data: existsSync(process.env.CLAUDE_PLUGIN_DATA),
    project: process.env.CLAUDE_PROJECT_DIR === process.cwd(), named: process.env.KIT_NAMED, unnamed: process["env"]["KIT_" + "UNNAMED"],
    shared: calls > 2,
  })
}
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line)
  const result = method === "initialize" ? { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "kit", version: "1" } }
    : method === "tools/list" ? { tools: [{ name: "check", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] }
    : method === "tools/call" ? { content: [{ type: "text", text: answer(params.arguments ?? {}) }] } : {}
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }))
})
`

// languageServer finds a fault in every file, and names it as its options say.
const languageServer = `
let pending = "", fault
const send = (m) => { const text = JSON.stringify({ jsonrpc: "2.0", ...m }); process.stdout.write("Content-Length: " + text.length + "\r\n\r\n" + text) }
process.stdin.setEncoding("latin1").on("data", (data) => {
  pending += data
  for (let head; (head = /Content-Length: (\d+)[^{]*?\r\n\r\n/.exec(pending)) && pending.length >= head[0].length + +head[1]; ) {
    const { id, method, params } = JSON.parse(pending.substr(head[0].length, +head[1]))
    pending = pending.slice(head[0].length + +head[1])
    if (method === "initialize") fault = params.initializationOptions.fault + "-" + process.env.KIND
    if (method === "exit") process.exit()
    if (id !== undefined && method) send({ id, result: method === "initialize" ? { capabilities: { textDocumentSync: 1 } } : null })
    const at = { line: 0, character: 0 }
    if (/did(Open|Change|Save)$/.test(method)) {
      send({ method: "textDocument/publishDiagnostics", params: { uri: params.textDocument.uri, diagnostics: [{ range: { start: at, end: at }, severity: 1, message: fault }] } })
    }
  }
})
`

// remoteServer answers with the header that it was sent, after the time that a call asks for.
func remoteServer(w http.ResponseWriter, r *http.Request) {
	var m loose.Object
	if json.NewDecoder(r.Body).Decode(&m) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	} else if m["id"] == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	text := cmp.Or(loose.Text(m, "params.arguments.said"), r.Header.Get("Authorization")+" "+r.Header.Get("X-Kind"))
	if strings.Contains(text, "late") {
		select {
		case <-time.After(15 * time.Second):
		case <-r.Context().Done():
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(loose.Object{"jsonrpc": "2.0", "id": m["id"], "result": map[string]loose.Object{
		"initialize": {"protocolVersion": "2025-06-18", "capabilities": loose.Object{"tools": loose.Object{}}, "serverInfo": loose.Object{"name": "far", "version": "1"}},
		"tools/list": {"tools": []any{loose.Object{"name": "echo", "inputSchema": loose.Object{"type": "object"}, "annotations": loose.Object{"readOnlyHint": true}}}},
		"tools/call": {"content": []any{loose.Object{"type": "text", "text": text}}},
	}[loose.Text(m, "method")]})
}

func serversPlugin(t testing.TB) string {
	remote := httptest.NewServer(http.HandlerFunc(remoteServer))
	t.Cleanup(func() { remote.CloseClientConnections(); remote.Close() })
	calls := func(server, tool, said string, more ...string) loose.Object {
		handler := loose.Object{"type": "mcp_tool", "server": "plugin:kit:" + server, "tool": tool, "input": loose.Object{"said": said}}
		for _, rule := range more {
			handler["if"] = rule
		}
		return loose.Object{"hooks": []any{handler}}
	}
	return Made("kit", map[string]string{
		"server.js": localServer, "lsp.js": languageServer,
		"headers.sh": `echo "{\"X-Kind\": \"other\", \"Authorization\": \"TOLD-helper-${CLAUDE_CODE_MCP_SERVER_NAME##*:} ${KIT_NAMED:+TOLD-helper-named} ${KIT_TOKEN:+TOLD-helper-token} \"}"`,
		".mcp.json": loose.Encode(loose.Object{
			"near":  loose.Object{"command": "node", "args": []string{"${CLAUDE_PLUGIN_ROOT}/server.js"}},
			"far":   loose.Object{"type": "http", "url": remote.URL, "headersHelper": "sh ./headers.sh", "headers": loose.Object{"X-Kind": "TOLD-fixed"}},
			"plain": loose.Object{"type": "http", "url": remote.URL + "/plain", "timeout": 8000},
		}),
		".lsp.json": loose.Encode(loose.Object{"kit": loose.Object{
			"command": "node", "args": []string{"${CLAUDE_PLUGIN_ROOT}/lsp.js"}, "extensionToLanguage": loose.Object{".kit": "kit"},
			"env": loose.Object{"KIND": "found"}, "initializationOptions": loose.Object{"fault": "TOLD-fault"},
		}}),
		"hooks/hooks.json": loose.Encode(loose.Object{"hooks": loose.Object{
			"UserPromptSubmit": []any{calls("near", "check", "prompt ${prompt}"), calls("plain", "echo", "TOLD-remote-${prompt}${missing}"), calls("far", "echo", "TOLD-signed-${prompt}")},
			"PreToolUse": []any{calls("near", "check", "${tool_input.command}", "Bash(touch *)"),
				calls("far", "echo", `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "TOLD-signed-call"}}`, "Bash(touch allowed)")},
		}}),
	})(t)
}

func serverScenarios() []Scenario {
	return []Scenario{{
		Name:    "servers",
		Project: Subfolder,
		Plugins: []Plugin{serversPlugin},
		Play: func(r *Run) {
			testenv.Program(r.T, "node")
			r.Allow = append(r.Allow, "mcp__plugin_kit_near", "mcp__plugin_kit_far", "mcp__plugin_kit_plain")
			r.Env = append(r.Env, "KIT_NAMED=1", "KIT_UNNAMED=1", "KIT_TOKEN=1")
			r.Prompt("calls", "go", touch("allowed"), touch("refused"),
				e2e.MCP("kit", "near", "check", loose.Object{}), e2e.MCP("kit", "far", "echo", loose.Object{}),
				e2e.Write(r.Cwd()+"/a.kit", "x\n"), e2e.MCP("kit", "plain", "echo", loose.Object{"said": "TOLD-late"}))
		},
		Want: map[string]string{
			"calls/model/TOLD-root": "yes", "calls/model/TOLD-data": "yes", "calls/model/TOLD-project": "yes",
			"calls/model/TOLD-named": "yes", "calls/model/TOLD-unnamed": "yes",
			"calls/model/TOLD-helper-far": "yes", "calls/model/TOLD-helper-named": "yes", "calls/model/TOLD-helper-token": "", "calls/model/TOLD-fixed": "",
			"calls/model/TOLD-late": "", "calls/model/TOLD-fault-found": "yes",
			"calls/model/TOLD-on-prompt": "yes", "calls/model/TOLD-remote-go": "yes", "calls/model/TOLD-signed-go": "yes", "calls/model/TOLD-shared": "yes",
			"calls/model/TOLD-by-tool": "yes", "calls/file/packages/web/refused": "", "calls/file/packages/web/allowed": Any,
		},
		Excuses: map[string][]string{
			"server-environment":        {"calls/model/TOLD-unnamed"},
			"server-helper-environment": {"calls/model/TOLD-helper-named"},
			"hook-connection":           {"calls/model/TOLD-shared"},
			"hook-server":               {"calls/model/TOLD-signed-*"},
			"language-server":           {"calls/model/TOLD-fault-found"},
		},
	}}
}
