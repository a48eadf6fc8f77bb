package e2e

import (
	"slices"
	"testing"
)

// The conformance suite: what every driver must be able to do. It uses each
// client's own formats, so that a fault in a driver is not taken for one in
// ceconv. The differential test then holds the host to Claude Code.

func TestDriverPlaysEveryStep(t *testing.T) {
	t.Parallel()
	Each(t, All(), func(t *testing.T, p *Project) {
		p.Write(p.Client.Driver().Native)
		p.Env = append(p.Env, "GREETING=hello")
		s := p.Start()

		v := s.Inventory()
		if !slices.Contains(v.Agents, "helper") || !slices.Contains(v.Commands, "notes") ||
			!slices.Contains(v.Offered, "notes") || v.Descriptions["agent/helper"] != "Helps." || len(v.Rejected) > 0 {
			t.Errorf("inventory: %+v", v)
		}

		r := s.Prompt("FIRST-PROMPT",
			Shell("echo $GREETING-there"),
			Write("a.txt", "one two\nthree\n"),
			Edit("a.txt", "two", "2"),
			Read("a.txt"),
			Delegate("helper", "THE-TASK", Shell("echo in-$((1+1))"), Say("CHILD-ANSWER")),
			Skill("notes"),
			Say("THE-ANSWER"))
		Contains(t, r.Steps[0].Output, "hello-there")
		Contains(t, r.Steps[3].Output, "one 2", "three")
		Contains(t, r.Steps[4].Output, "CHILD-ANSWER")
		Contains(t, r.Steps[4].Child.Text(), "AGENT-BODY", "THE-TASK")
		Contains(t, r.Steps[4].Child.Steps[0].Output, "in-2")
		Contains(t, r.Text(), "SKILL-BODY", "HOOK-CONTEXT")
		Contains(t, r.Printed, "THE-ANSWER")

		Contains(t, s.Continue("again").Text(), "FIRST-PROMPT")
		Contains(t, s.Compact().Text(), "FIRST-PROMPT")
		Lacks(t, s.Continue("and again").Text(), "hello-there")

		text := s.Command("notes", "SOME-ARGUMENT").Text()
		Contains(t, text, "SKILL-BODY", "SOME-ARGUMENT")
		Lacks(t, text, "FIRST-PROMPT")

		if s.Stop(); !p.Exists("ended") {
			t.Error("the last hook did not run")
		}
	})
}

func TestDriverRunsOnceInASubfolder(t *testing.T) {
	t.Parallel()
	Each(t, Hosts(), func(t *testing.T, p *Project) {
		p.NoGit()
		p.Subfolder = "a/b"
		r := p.Run("two words", Shell("pwd"), Say("THE-ANSWER"))
		Contains(t, r.Text(), "two words")
		Contains(t, r.Steps[0].Output, p.Path("a/b"))
		Contains(t, r.Printed, "THE-ANSWER")
		if r.Exit != 0 {
			t.Errorf("exit %d", r.Exit)
		}
	})
}
