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
			{Shell("git reset --hard"), "is a hard reset"},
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
	p.Start().Prompt("Mark.", Shell("API_KEY=x ./mark.sh without"))
	p.Add(testenv.Root(t, "plugins", "permitter"))
	p.Start().Prompt("Mark.", Shell("API_KEY=x ./mark.sh with"), Shell("LD_PRELOAD= ./mark.sh risky"))
	if p.Exists("without") || !p.Exists("with") || p.Exists("risky") {
		t.Errorf("ran without the permitter: %t; with it: %t; with a risky variable: %t", p.Exists("without"), p.Exists("with"), p.Exists("risky"))
	}
}
