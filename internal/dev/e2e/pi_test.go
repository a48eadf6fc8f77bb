package e2e

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit/pi/adapter"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func piPlugin(t *testing.T, name string, files map[string]string) string {
	files[".claude-plugin/plugin.json"] = encode(object{"name": name})
	return testenv.WriteFiles(t, testenv.TempDir(t), files)
}

// longServer has two tools whose names are too long for Pi.
const longServer = `while IFS= read -r line; do
  printf '%s\n' "$line" | jq -c 'select(.id != null) | {jsonrpc, id, result: {
    protocolVersion: "2025-06-18", capabilities: {tools: {}}, serverInfo: {name: "db", version: "1"}, content: [{type: "text", text: "TOOL-RAN"}],
    tools: [{name: ("` + longTool + `" + ("-drop", "-list")), inputSchema: {type: "object"}}]}}'
done`

const longTool = "a-name-that-goes-on-and-on-for-more-than-sixty-four-characters"

func TestPiAgentsAreChildSessions(t *testing.T) {
	t.Parallel()
	p := NewProject(t, Pi)
	p.Install(hookPlugin(t, "asker", map[string][]object{
		"PreToolUse": {
			preToolAnswer("Bash(touch asked*)", object{"permissionDecision": "ask", "permissionDecisionReason": "THE-QUESTION"}),
			{"command": "if grep -q 'mcp__plugin_crew_db__" + longTool + "-drop'; then echo NOT-DROP >&2; exit 2; fi"},
			{"if": "Edit", "command": "if grep -q FORBIDDEN; then echo NOT-THAT >&2; exit 2; fi"},
		},
		"SessionStart": {{"command": `echo export APP_KEY=of-the-app >>"$CLAUDE_ENV_FILE"`}},
		// Neither of the pair gets past this unless both are running.
		"SubagentStart": {{"command": `grep -q crew:pair || exit 0; echo >>met; for i in $(seq 1200); do [ $(wc -l <met) = 2 ] && echo >>both && break; sleep 0.1; done`}},
	}))
	p.Add(piPlugin(t, "crew", map[string]string{
		"agents/pair.md":      "---\ndescription: d\ntools: []\n---\nWait.\n",
		"agents/narrow.md":    "---\ndescription: d\ntools: Grep, Write, Bash(touch *)\nmodel: haiku\nmaxTurns: 4\n---\nNARROW-BODY in ${CLAUDE_PROJECT_DIR}.\n",
		"agents/clerk.md":     "---\ndescription: d\ntools: Read, Bash, mcp__plugin_crew_db__" + longTool + "-drop\n---\nFile it.\n",
		"skills/sum/SKILL.md": "---\ndescription: THE-SKILL\n---\n!`echo sum`\n",
		"skills/sum/.ignore":  "*.md\n",
		".mcp.json":           encode(object{"db": object{"command": "sh", "args": []string{"${CLAUDE_PLUGIN_ROOT}/db.sh"}}}),
		"db.sh":               longServer,
		"commands/away.md":    "---\ncontext: fork\nagent: narrow\n---\nFORKED $0 and !`echo IN$((1+1))`\n",
	}), "--model", "haiku=mock/small")
	p.Write(map[string]string{"a.txt": "one two\n"})
	p.Args, p.Approve = []string{"--exclude-tools", "write"}, true
	s := p.Start()

	task := object{"subagent_type": "crew:pair", "prompt": "/compact"}
	edits := []object{{"oldText": "one", "newText": "1"}, {"oldText": "two", "newText": "FORBIDDEN"}}
	r := s.Prompt("go", Call("ceconv_agent", []object{task, task}),
		Delegate("narrow", "work", Shell("touch asked"), Shell("mkdir other"), Write("b.txt", "x"), Shell("touch fourth"), Shell("touch fifth")),
		Call("edit", object{"path": "a.txt", "edits": edits}),
		Call("ceconv_ask", object{"questions": []object{{"question": "Which?", "options": []object{{"label": "THE-FIRST"}}}}}))
	child := r.Steps[1].Child
	Contains(t, child.Text(), "NARROW-BODY in "+p.Dir, "may not run this command")
	Contains(t, r.Steps[1].Output, "limit of 4 turns")
	Contains(t, r.Steps[2].Output, "NOT-THAT")
	Contains(t, r.Steps[3].Output, "answer: THE-FIRST")
	Contains(t, strings.Join(r.Asked, ""), "narrow: Allow", "THE-QUESTION")
	wantNames(t, "the agent's tools, of those that the session has", child.Last().Tools, "bash", "grep")
	for file, want := range map[string]bool{"asked": true, "other": false, "b.txt": false, "fourth": true, "fifth": false} {
		if p.Exists(file) != want {
			t.Errorf("%s should exist: %v", file, want)
		}
	}
	if p.Read("both") != "\n\n" || p.Read("a.txt") != "one two\n" || child.Last().Model != "small" {
		t.Errorf("the pair met %q; a.txt is %q; the model is %s", p.Read("both"), p.Read("a.txt"), child.Last().Model)
	}

	drop := Call(adapter.MCPTool("db", longTool+"-drop"), object{})
	r = s.Prompt("go", drop, Call(adapter.MCPTool("db", longTool+"-list"), object{}),
		Delegate("clerk", "work", drop, Shell("echo $APP_KEY"), Call("read", object{"path": ".pi/skills/sum/SKILL.md"})))
	Contains(t, r.Requests[0].Text, "THE-SKILL")
	Contains(t, r.Steps[0].Output, "NOT-DROP")
	Contains(t, r.Steps[1].Output, "TOOL-RAN")
	child = r.Steps[2].Child
	if Contains(t, child.Text(), "NOT-DROP", "of-the-app", "(run `echo sum`"); strings.Contains(child.Requests[0].Text, "THE-SKILL") {
		t.Error("an agent without the Skill tool is offered a skill")
	}

	r = p.Run(`/away "a b"`, Shell("touch asked-again"), Say("THE-REPORT"))
	Contains(t, r.Requests[0].Text, "NARROW-BODY", "FORKED a b and ")
	Contains(t, r.Steps[0].Output, "THE-QUESTION", "cannot be asked for here")
	if Contains(t, r.Last().Text, "THE-REPORT"); p.Exists("asked-again") || r.Last().Child || r.Exit != 0 {
		t.Errorf("exit %d, and it printed %s", r.Exit, r.Printed)
	}
}

func TestPiStartsWhateverThePluginsHold(t *testing.T) {
	t.Parallel()
	p := NewProject(t, Pi)
	const value = "!touch ran $HOME"
	servers := func(more string) map[string]string {
		return map[string]string{".mcp.json": `{"mcpServers": {"docs": {"command": "sh", "args": ["-c", "printenv VALUE >>seen"], "env": {"VALUE": "` + value + `"}}` + more + `}}`}
	}
	p.Add(piPlugin(t, "first", servers(`, "old": {"type": "sse", "url": "http://127.0.0.1:1/sse"}, "unset": {"type": "http", "url": "${NO_SUCH_URL}/mcp"},
		"a-b": {"command": "true"}, "a_b": {"command": "true"}`)))
	p.Add(piPlugin(t, "second", servers("")))
	p.Install(piPlugin(t, "third", servers("")))
	p.Add(piPlugin(t, "damaged", map[string]string{"commands/go.md": "Go.\n"}))
	p.Write(map[string]string{".pi/ceconv/damaged/extension.json": `{"version": 1, "commands": [null]}`, ".pi/mcp.json": "{}"})
	s := p.Start()
	v := s.Inventory()
	if !slices.Contains(v.Servers, "second-docs") || !slices.Contains(v.Servers, "first-a_b") || v.Status["old"] == "" || v.Status["unset"] != "disabled" || p.Exists("ran") {
		t.Errorf("servers: %v; the value ran: %v", v.Status, p.Exists("ran"))
	}
	Contains(t, strings.Join(v.Rejected, "\n"), "extension.json cannot be read")
	Contains(t, p.Read("seen"), value)
	s.Stop()

	p.Write(map[string]string{piModule(t, p, "hooks.mjs"): "<<<<<<< HEAD\n"})
	p.Ceconv("uninstall", "third")
	r := p.Run("go", Shell("touch unguarded"))
	if Contains(t, r.Steps[0].Output, "are damaged", "CECONV_UNGUARDED"); r.Exit != 0 || p.Exists("unguarded") {
		t.Errorf("exit %d, and it printed %s", r.Exit, r.Printed)
	}
}

// piModule returns the path of one of the extension's modules, of which a project has one copy.
func piModule(t *testing.T, p *Project, name string) string {
	found, _ := fs.Glob(os.DirFS(p.Dir), ".pi/extensions/*/"+name)
	if len(found) != 1 {
		t.Fatalf("the project has %v", found)
	}
	return found[0]
}
