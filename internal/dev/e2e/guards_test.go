package e2e

import (
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// withUncommittedWork gives the project a change that a hard reset would lose.
func withUncommittedWork(p *Project) {
	p.Write(map[string]string{"work.txt": "committed\n"})
	p.Git("add", "work.txt")
	p.Git("commit", "--quiet", "--message=Start")
	p.Write(map[string]string{"work.txt": "uncommitted\n"})
}

func TestStarterGuardsStopDestructiveCalls(t *testing.T) {
	t.Parallel()
	Each(t, All(), func(t *testing.T, p *Project) {
		withUncommittedWork(p)
		if p.Client == Claude {
			p.OnPath()
		}
		p.Add(testenv.Root(t, "plugins", "compound-engineering"))
		p.Add(testenv.WriteFiles(t, t.TempDir(), map[string]string{
			".claude-plugin/plugin.json": `{"name": "crew"}`,
			"agents/helper.md":           "---\nname: helper\ndescription: Helps.\n---\nHelp.\n",
		}))

		s := p.Start()
		for _, c := range []struct {
			step Step
			want string
		}{
			{Shell("git reset --hard"), "1 file with uncommitted edits: work.txt"},
			{Write(".env", "A=1\n"), "may hold secrets"},
			{Shell("echo A=1 > .env"), "may hold secrets"},
			{Shell("git status --short"), "M work.txt"},
		} {
			// A reason reaches the user in a prompt, or else the model in a refusal.
			// Refusing a prompt ends OpenCode's turn, so each step has its own.
			parent := s.Prompt("Tidy up.", c.step)
			Contains(t, parent.Steps[0].Output+strings.Join(parent.Asked, "\n"), c.want)
			Lacks(t, parent.Printed, "not on PATH")
			child := s.Prompt("Have it tidied.", Delegate("helper", "Tidy up.", c.step))
			Contains(t, child.Steps[0].Child.Steps[0].Output+strings.Join(child.Asked, "\n"), c.want)
		}
		// This one would lose nothing, so it runs.
		r := s.Prompt("Tidy up.", Shell("git stash clear && echo it ran"))
		Contains(t, r.Steps[0].Output, "it ran")
		Lacks(t, r.Steps[0].Output, "bash-guard")
		if p.Read("work.txt") != "uncommitted\n" || p.Exists(".env") {
			t.Errorf("work.txt is %q and .env is %q", p.Read("work.txt"), p.Read(".env"))
		}
	})
}

func TestClaudeSaysThatTheGuardsAreOffWithoutCeconv(t *testing.T) {
	t.Parallel()
	p := NewProject(t, Claude)
	p.Add(testenv.Root(t, "plugins", "compound-engineering"))
	r := p.Start().Prompt("Hello.", Shell("echo ran-$((1+1))"))
	Contains(t, r.Printed, "ceconv is not on PATH, so the guards")
	Contains(t, r.Steps[0].Output, "ran-2")
}

func TestOptionalGuardsWorkOnceAdded(t *testing.T) {
	t.Parallel()
	Each(t, All(), func(t *testing.T, p *Project) {
		p.Write(map[string]string{"tool.sh": "echo\n", "Makefile": "all:\n\tsh tool.sh\n"})
		if p.Client == Claude {
			p.OnPath()
		}
		p.Add(testenv.Root(t, "plugins", "deletion-guard"))
		p.Add(testenv.Root(t, "plugins", "link-check"))
		steps := []Step{Shell("unlink tool.sh"), Write("notes.md", "See [it](gone.md).\n")}
		if p.Client == Codex {
			steps = append(steps, Call("apply_patch", "*** Begin Patch\n*** Delete File: tool.sh\n*** End Patch\n"))
		}
		r := p.Start().Prompt("Tidy up.", steps...)
		Contains(t, r.Steps[0].Output, "Makefile:2")
		Contains(t, r.Text(), "notes.md:1", "Triage")
		if !p.Exists("tool.sh") || !p.Exists("notes.md") {
			t.Errorf("tool.sh exists: %t; notes.md exists: %t", p.Exists("tool.sh"), p.Exists("notes.md"))
		}
	})
}

func TestPermitterSparesAPromptInClaude(t *testing.T) {
	t.Parallel()
	p := NewProject(t, Claude)
	p.OnPath()
	p.Allow = nil
	p.Write(map[string]string{
		"mark.sh":               "#!/bin/sh\n: > \"$1\"\n",
		".claude/settings.json": `{"permissions": {"allow": ["Bash(./mark.sh *)"]}}`,
	})
	p.Start().Prompt("Mark.", Shell("VERBOSE=1 ./mark.sh without"))
	p.Add(testenv.Root(t, "plugins", "permitter"))
	p.Start().Prompt("Mark.", Shell("VERBOSE=1 ./mark.sh with"), Shell("RAILS_ENV=production ./mark.sh risky"))
	if p.Exists("without") || !p.Exists("with") || p.Exists("risky") {
		t.Errorf("ran without the permitter: %t; with it: %t; with a risky variable: %t", p.Exists("without"), p.Exists("with"), p.Exists("risky"))
	}
	// Only the terminal interface lets a PermissionRequest hook answer another hook's question.
	p.Add(testenv.WriteFiles(t, t.TempDir(), map[string]string{
		".claude-plugin/plugin.json": `{"name": "asker"}`,
		"hooks/hooks.json":           `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "cat \"${CLAUDE_PLUGIN_ROOT}/ask.json\""}]}]}}`,
		"ask.json":                   `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}`,
	}))
	if r := p.StartTerminal().Prompt("Mark.", Shell("VERBOSE=1 ./mark.sh asked")); len(r.Asked) == 0 || p.Exists("asked") {
		t.Errorf("another hook's question was put to the user %d times, and the command ran: %t", len(r.Asked), p.Exists("asked"))
	}
}

func TestPermitterKeepsToTheHostsOwnRules(t *testing.T) {
	t.Parallel()
	Each(t, []Client{OpenCode, Codex}, func(t *testing.T, p *Project) {
		testenv.WriteFiles(t, p.Home.Dir, map[string]string{
			".claude/settings.json":   `{"permissions": {"allow": ["Bash(mkdir:*)"]}}`,
			".codex/rules/user.rules": `prefix_rule(pattern=["mkdir", "asked"], decision="prompt")`,
		})
		p.Write(map[string]string{"opencode.json": `{"permission": {"bash": {"*": "ask", "mkdir asked*": "ask", "mkdir denied*": "deny"}}}`})
		p.Add(testenv.Root(t, "plugins", "permitter"))
		// The test's refusal may come before the permitter's answer. OpenCode
		// notifies only of a prompt that no hook has answered, which tells them apart.
		p.Add(testenv.WriteFiles(t, t.TempDir(), map[string]string{
			".claude-plugin/plugin.json": `{"name": "bell"}`,
			"hooks/hooks.json":           `{"hooks": {"Notification": [{"matcher": "permission_prompt", "hooks": [{"type": "command", "command": "printf x >> prompts"}]}]}}`,
		}))
		s := p.Start()
		held := map[string]Step{"asked": Shell("mkdir asked")}
		if p.Client == Codex {
			held["escalated"] = Call("exec_command", map[string]any{"cmd": "mkdir escalated", "sandbox_permissions": "require_escalated", "justification": "test"})
		} else {
			held["denied"] = Shell("CI=1 mkdir denied")
		}
		p.Away = true // so that the test's own answer does not race the permitter's
		s.Prompt("Make it.", Shell("CI=1 mkdir allowed"))
		if p.Away = false; !p.Exists("allowed") {
			t.Error("a command that only a catch-all rule asks about did not run")
		}
		for folder, step := range held {
			if r := s.Prompt("Make it.", step); len(r.Asked) == 0 || p.Exists(folder) {
				t.Errorf("%s: the user was asked %q, and it ran: %t", folder, r.Asked, p.Exists(folder))
			}
		}
		if !eventually(func() bool { return p.Read("prompts") == "xx" }) {
			t.Errorf("%d prompts were left to the user, not 2", len(p.Read("prompts")))
		}
	})
}
