package e2e

import (
	"slices"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestMain(m *testing.M) { Main(m) }

// nativeFiles gives each client an agent, a skill and hooks in its own format,
// so that a fault in the harness is not taken for one in ceconv.
func nativeFiles(c Client) map[string]string {
	const skill = "---\nname: notes\ndescription: Takes notes.\n---\nSKILL-BODY\n"
	const hooks = `{"hooks": {
		"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo HOOK-CONTEXT"}]}],
		"SessionEnd": [{"hooks": [{"type": "command", "command": "touch ended"}]}]}}`
	switch c {
	case Claude:
		return map[string]string{
			".claude/agents/helper.md":      "---\nname: helper\ndescription: Helps.\n---\nAGENT-BODY\n",
			".claude/skills/notes/SKILL.md": skill,
			".claude/settings.json":         hooks,
		}
	case Codex:
		return map[string]string{
			".codex/agents/helper.toml":    "name = 'helper'\ndescription = 'Helps.'\ndeveloper_instructions = 'AGENT-BODY'\n",
			".codex/skills/notes/SKILL.md": skill,
			".codex/hooks.json":            hooks,
		}
	default:
		return map[string]string{
			".opencode/agents/helper.md":      "---\nmode: subagent\ndescription: Helps.\n---\nAGENT-BODY\n",
			".opencode/skills/notes/SKILL.md": skill,
			".opencode/plugins/hooks.js": `import { writeFileSync } from "node:fs"
				export default async () => ({
					"experimental.chat.system.transform": async (_, output) => { output.system.push("HOOK-CONTEXT") },
					dispose: async () => writeFileSync("ended", ""),
				})`,
		}
	}
}

func TestHarnessPlaysEveryStep(t *testing.T) {
	t.Parallel()
	Each(t, All(), func(t *testing.T, p *Project) {
		p.Write(nativeFiles(p.Client))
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

func TestHarnessRunsOnceInASubfolder(t *testing.T) {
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

func TestCIInstallsThePinnedClients(t *testing.T) {
	script := testenv.ReadFile(t, testenv.Root(t, ".ci", "run"))
	for client, name := range map[Client]string{Claude: "@anthropic-ai/claude-code", OpenCode: "opencode-ai", Codex: "@openai/codex"} {
		Contains(t, script, name+"@"+client.details().version+"\n")
	}
}
