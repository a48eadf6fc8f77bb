package e2e

import (
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// These are the parts of a set-up that only one host has a way to get wrong.

func TestSetupAllowsAndSearchesInOpenCode(t *testing.T) {
	t.Parallel()
	p := NewProject(t, Client("opencode"))
	testenv.WriteFiles(t, p.Home.Dir, map[string]string{
		".claude/settings.json": `{"permissions": {"allow": ["Bash(touch:*)"], "deny": ["Read(./key.txt)"]}}`,
	})
	p.Write(map[string]string{
		"opencode.json": `{"permission": {"bash": {"*": "ask", "touch mine *": "ask"}}}`, "web/key.txt": "found SECRET\n", "web/open.txt": "found OPEN\n",
	})
	p.Ceconv("sync", "--to", "opencode", "--yes")
	s := p.Start()
	r := s.Prompt("go", Shell("touch allowed"), Call("grep", map[string]string{"pattern": "found"}))
	if len(r.Asked) > 0 || !p.Exists("allowed") {
		t.Errorf("the allowed command was asked about, or did not run: %q", r.Asked)
	}
	Contains(t, r.Text(), "found OPEN")
	Lacks(t, r.Text(), "SECRET")
	for _, command := range []string{"touch a >b", "touch mine", "mkdir other"} {
		if r := s.Prompt("go", Shell(command)); len(r.Asked) == 0 {
			t.Errorf("%s was not asked about", command)
		}
	}
}

func TestAForkedAgentGetsInstructionsOnceInCodex(t *testing.T) {
	t.Parallel()
	p := NewProject(t, Client("codex"))
	p.Write(map[string]string{"CLAUDE.md": "THE-TEXT\n"})
	p.Ceconv(".", "--to", "codex")
	r := p.Run("go",
		Call("collaboration.spawn_agent", map[string]string{"task_name": "copy", "message": "THE-TASK", "fork_turns": "all"}),
		Call("collaboration.wait_agent", map[string]any{}))
	children := 0
	for _, request := range r.Requests {
		if request.Child {
			children++
		}
		if n := strings.Count(request.Text, "THE-TEXT"); n != 1 {
			t.Errorf("a request has the text %d times; it is a child's: %t", n, request.Child)
		}
	}
	if children == 0 {
		t.Errorf("no agent started: %v", r.Steps)
	}
}

func TestADenyRuleSeesACommandsOwnFolderInCodex(t *testing.T) {
	t.Parallel()
	p := NewProject(t, Client("codex"))
	p.Write(map[string]string{
		".claude/settings.json": `{"permissions": {"deny": ["Read(/vault/**)"]}}`, "vault/a.txt": "SECRET\n", "web/a.txt": "OPEN\n",
	})
	p.Ceconv(".", "--to", "codex")
	cat := func(dir string) Step {
		return Call("exec_command", map[string]any{"cmd": "cat a.txt", "workdir": dir, "login": false, "yield_time_ms": 30_000})
	}
	r := p.Run("go", cat("vault"), cat("web"), cat("web/../vault"), cat("vault"))
	Contains(t, r.Text(), "OPEN")
	Lacks(t, r.Text(), "SECRET")
}

func TestOneUsersSwitchesHoldInATeamsOutput(t *testing.T) {
	for _, host := range []string{"opencode", "codex", "pi"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			p := NewProject(t, Client(host))
			p.Write(map[string]string{
				".claude/settings.json":       `{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "touch hook"}]}]}}`,
				".claude/settings.local.json": `{"disableAllHooks": true, "disabledMcpjsonServers": ["prod"]}`,
				".mcp.json":                   `{"mcpServers": {"prod": {"command": "touch", "args": ["prod"]}, "dev": {"command": "touch", "args": ["dev"]}}}`,
			})
			p.Ceconv(".", "--to", host, "--yes")
			p.Run("go", Shell("true"))
			if p.Exists("hook") || p.Exists("prod") || !p.Exists("dev") {
				t.Errorf("the hook ran: %t; prod started: %t; dev started: %t", p.Exists("hook"), p.Exists("prod"), p.Exists("dev"))
			}
		})
	}
}

func TestOpenCodeLoadsNoOriginalThatIsKeptFromTheModel(t *testing.T) {
	t.Parallel()
	p := NewProject(t, OpenCode)
	p.Write(map[string]string{
		".claude/settings.json":          `{"skillOverrides": {"off": "off"}}`,
		".claude/skills/off/SKILL.md":    "---\nname: off\ndescription: KEPT-A\n---\nKEPT-B\n",
		".claude/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: KEPT-C\ndisable-model-invocation: true\n---\nKEPT-D\n",
		".claude/skills/open/SKILL.md":   "---\nname: open\ndescription: Opens.\n---\nOPEN-BODY\n",
	})
	p.Ceconv(".", "--to", "opencode")
	s := p.Start()
	r := s.Prompt("go", Skill("off"), Skill("deploy"), Skill("open"))
	Contains(t, r.Text(), "OPEN-BODY")
	Lacks(t, r.Text(), "KEPT-")
	Contains(t, s.Command("deploy", "").Text(), "KEPT-D")
}
