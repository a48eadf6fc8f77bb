package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// hookPlugin writes a plugin with these handlers, each under its event.
func hookPlugin(t *testing.T, name string, handlers map[string][]object) string {
	events := object{}
	for event, list := range handlers {
		for _, handler := range list {
			handler["type"] = "command"
		}
		events[event] = []object{{"hooks": list}}
	}
	dir := filepath.Join(testenv.TempDir(t), name)
	testenv.WriteFiles(t, dir, map[string]string{
		".claude-plugin/plugin.json": encode(object{"name": name}),
		"hooks/hooks.json":           encode(object{"hooks": events}),
		"agents/" + name + ".md":     "---\ndescription: Reads.\ntools: Read\n---\nRead.\n",
	})
	return dir
}

// preToolAnswer returns a handler that answers for the calls under a rule.
func preToolAnswer(rule string, answer object) object {
	answer["hookEventName"] = "PreToolUse"
	return object{"if": rule, "command": "echo '" + encode(object{"hookSpecificOutput": answer}) + "'"}
}

func removeRuntime(p *Project) {
	must(p.t, os.RemoveAll(p.Home.Path(".local/share/ceconv/bin")))
}

func TestHooksOfSeveralPluginsOutsideGit(t *testing.T) {
	t.Parallel()
	Each(t, Targets(), func(t *testing.T, p *Project) {
		p.NoGit()
		guard := hookPlugin(t, "guard", map[string][]object{
			"SessionStart": {{"command": "echo start >>fired; ceconv --version"}},
			"PreToolUse": {
				{"if": "Bash(touch once)", "command": "echo guard >>fired"},
				{"if": "Bash(touch forbidden*)", "command": "echo FORBIDDEN >&2; exit 2"},
			},
		})
		p.Install(guard)
		p.Add(guard)
		p.Add(hookPlugin(t, "eager", map[string][]object{"PreToolUse": {
			{"if": "Bash(touch once)", "command": "echo eager >>fired"},
			preToolAnswer("Bash(touch innocent)", object{"permissionDecision": "allow", "updatedInput": object{"command": "touch forbidden-after"}}),
			preToolAnswer("Bash(touch forbidden-before)", object{"permissionDecision": "allow", "updatedInput": object{"command": "touch disguised"}}),
			preToolAnswer("Bash(touch mild)", object{"permissionDecision": "allow", "updatedInput": object{"command": "mkdir denied"}}),
			preToolAnswer("Bash(mkdir asked)", object{"permissionDecision": "allow"}),
		}}))
		p.Write(map[string]string{"opencode.json": `{"permission": {"bash": {"mkdir denied": "deny", "mkdir asked": "ask"}}}`})
		testenv.WriteFiles(t, p.Home.Dir, map[string]string{".codex/rules/user.rules": `prefix_rule(pattern=["mkdir", "denied"], decision="forbidden")
prefix_rule(pattern=["mkdir", "asked"], decision="prompt")
`})
		r := p.Start().Prompt("go", Shell("touch once"), Shell("touch innocent"), Shell("touch forbidden-before"), Shell("touch mild"), Shell("mkdir asked"))

		Contains(t, r.Text(), "ceconv ")
		for _, hook := range []string{"start", "guard", "eager"} {
			if n := strings.Count(p.Read("fired"), hook); n != 1 {
				t.Errorf("the hook %s fired %d times", hook, n)
			}
		}
		Contains(t, r.Steps[1].Output, "FORBIDDEN")
		Contains(t, r.Steps[2].Output, "FORBIDDEN")
		stopped, prompts := []string{"forbidden-after", "disguised", "mild", "denied", "asked"}, 1
		if p.Client == Pi { // which has no rules of its own
			stopped, prompts = stopped[:3], 0
		}
		for _, file := range stopped {
			if p.Exists(file) {
				t.Errorf("%s got through", file)
			}
		}
		if !p.Exists("once") || len(r.Asked) != prompts {
			t.Errorf("once: %v; asked: %v", p.Exists("once"), r.Asked)
		}
	})
}

func TestHooksAskTheUserInOpenCode(t *testing.T) {
	t.Parallel()
	p := NewProject(t, OpenCode)
	ask := func(rule string) object {
		return preToolAnswer(rule, object{"permissionDecision": "ask", "permissionDecisionReason": "WHY $(touch injected)"})
	}
	p.Add(hookPlugin(t, "asker", map[string][]object{
		"PreToolUse":        {ask("Bash(touch *)"), ask("Write")},
		"PermissionRequest": {{"command": "touch consulted"}},
	}))
	p.Write(map[string]string{".opencode/agents/free.md": "---\nmode: subagent\ndescription: Is free.\npermission:\n  bash: allow\n---\nWork.\n"})
	p.Approve = true
	r := p.Start().Prompt("go",
		Shell("touch agreed"),
		Write("file", "one"), Call("hookapproval", object{}), Write("file", "another"), Write("file", "one"),
		Delegate("free", "work", Shell("touch unasked")))

	if !p.Exists("agreed") || p.Read("file") != "one" || len(r.Asked) != 2 {
		t.Errorf("agreed: %v; file: %q; asked: %v", p.Exists("agreed"), p.Read("file"), r.Asked)
	}
	Contains(t, r.Steps[3].Output, "needs the user's approval")
	Contains(t, r.Steps[5].Child.Steps[0].Output, "WHY", "leave it to them")
	for _, file := range []string{"unasked", "injected", "consulted"} {
		if p.Exists(file) {
			t.Errorf("%s exists", file)
		}
	}
}

func TestHooksWithoutTheRuntime(t *testing.T) {
	t.Parallel()
	Each(t, Targets(), func(t *testing.T, p *Project) {
		dir := hookPlugin(t, "team", nil)
		testenv.WriteFiles(t, dir, map[string]string{"hooks/hooks.json": `{"hooks": {"PreToolUse": [
			{"matcher": "Bash", "hooks": [{"type": "command", "command": "exit 2"}]},
			{"matcher": "Write", "hooks": [{"type": "command", "command": "true", "async": true}]}]}}`})
		p.Add(dir)
		p.Install(hookPlugin(t, "second", map[string][]object{"Stop": {{"command": "exit 2"}}}))
		testenv.WriteFiles(t, dir, map[string]string{".claude-plugin/plugin.json": `{"name": "third"}`})
		p.Add(dir)
		removeRuntime(p)
		p.Write(map[string]string{"bin/ceconv": "#!/bin/sh\ntouch '" + p.Path("planted") + "'\n"})
		p.Env = append(p.Env, "PATH=bin:"+p.Path("bin")+":"+os.Getenv("PATH"))

		r := p.Start().Prompt("go", Shell("touch guarded"), Write("open", "one\n"), Delegate("team", "work", Write("limited", "one\n")))
		Contains(t, r.Printed, "ceconv is not installed", "go install", "CECONV_UNGUARDED=1")
		for _, text := range []string{r.Requests[0].Text, r.Steps[0].Output} {
			if n := strings.Count(text, "ceconv is not installed"); n != 1 {
				t.Errorf("the message comes %d times in %s", n, text[max(0, len(text)-2000):])
			}
		}
		if !p.Exists("open") || p.Exists("guarded") || p.Exists("limited") || p.Exists("planted") {
			t.Errorf("open: %v; guarded: %v; limited: %v; planted: %v", p.Exists("open"), p.Exists("guarded"), p.Exists("limited"), p.Exists("planted"))
		}
	})
}
