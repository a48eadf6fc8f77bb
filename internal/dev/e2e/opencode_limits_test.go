package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// The project is a folder within the repository, where OpenCode's own paths do not start.
func TestOpenCodeGivesAPluginNoMoreThanItHad(t *testing.T) {
	t.Parallel()
	p := NewProject(t, OpenCode)
	p.Subfolder = "app"
	p.Write(map[string]string{
		"app/old.txt": "old\n", "app/docs/a.md": "old\n", "docs/a.md": "old\n",
		"app/opencode.json":             `{"permission": {"bash": {"touch denied": "deny", "touch asked": "ask", "touch allowed": "allow"}}}`,
		"app/.opencode/tools/deploy.js": `export default { description: "Deploys", args: {}, execute: async () => "DEPLOYED" }`,
	})
	agent := func(limit string) string { return "---\ndescription: d\n" + limit + "\n---\nWork." }
	kit := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit"}`,
		"agents/writer.md":           agent("tools: Write, Skill"),
		"agents/editor.md":           agent("tools: Read, Edit(docs/**)"),
		"agents/careful.md":          agent("disallowedTools: Bash(rm:*)"),
		"commands/go.md": "---\ndescription: d\nallowed-tools: Bash(touch denied), Bash(touch asked), Bash(expr:*)\n---\n" +
			"A !`touch denied` B !`touch asked` C !`touch allowed` D !`touch nobody` E !`cat old.txt` F !`expr $ARGUMENTS + 1` G !`cat ../docs/a.md`",
		"commands/away.md":     "---\ndescription: d\ncontext: fork\n---\nFORKED !`cat old.txt`",
		"skills/lore/SKILL.md": "---\ndescription: d\n---\nLORE !`cat old.txt`",
	})
	p.Add(kit, "-o", p.Path("app"))
	s := p.Start()

	Contains(t, s.Command("go", "41").Text(), "A (run `touch denied`", "B (run `touch asked`", "C (Bash completed with no output) D (run `touch nobody`", "E old F 42 G (run")
	Contains(t, s.Command("go", "1; echo 2").Text(), "E old F (run `expr 1; echo 2 + 1`")
	Contains(t, s.Command("away", "").Text(), "FORKED old")
	if p.Exists("app/denied") || p.Exists("app/asked") || p.Exists("app/nobody") || !p.Exists("app/allowed") {
		t.Error("of the commands that write, only the one that the user allows may run")
	}

	deploy := Call("deploy", map[string]any{})
	r := s.Prompt("go", Skill("lore"), deploy,
		Delegate("writer", "work", Skill("lore"), deploy, Write("app/new.txt", "new"), Edit("app/old.txt", "old", "new")),
		Delegate("editor", "work", Edit("app/docs/a.md", "old", "new"), Edit("docs/a.md", "old", "new"), Write("app/docs/b.md", "new")),
		Delegate("careful", "work"))
	Contains(t, r.Steps[0].Output, "LORE old")
	Contains(t, r.Steps[1].Output, "DEPLOYED")
	writer := r.Steps[2].Child
	Contains(t, writer.Steps[0].Output, "LORE (run")
	Contains(t, writer.Steps[1].Output, "prevents it from using deploy")
	for file, want := range map[string]string{"app/new.txt": "new", "app/old.txt": "old", "app/docs/a.md": "new", "docs/a.md": "old", "app/docs/b.md": ""} {
		if got := strings.TrimSpace(p.Read(file)); got != want {
			t.Errorf("%s has %q, want %q", file, got, want)
		}
	}
	if tools := writer.Last().Tools; slices.Contains(tools, "edit") || !slices.Contains(tools, "write") {
		t.Errorf("an agent with only Write is offered %q", tools)
	}
	if tools := r.Steps[4].Child.Last().Tools; slices.Contains(tools, "bash") || !slices.Contains(tools, "read") {
		t.Errorf("an agent that is disallowed part of Bash is offered %q", tools)
	}
}

func TestAVendoredSkillLoadsInClaudeCodeAlone(t *testing.T) {
	t.Parallel()
	kit := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit"}`,
		"skills/deploy/SKILL.md":     "---\nname: ship\ndescription: Use when: asked\ndisable-model-invocation: true\n---\nUSER-ONLY",
		"skills/folded/SKILL.md":     "---\n\"name\": >-\n  tidy\ndescription: d\ndisable-model-invocation: true\n---\nFOLDED",
		"skills/review/SKILL.md":     "---\nname: review\ndescription: d\n---\nText.",
	})
	Each(t, []Client{Claude, OpenCode}, func(t *testing.T, p *Project) {
		p.Ceconv("--to", "claude,opencode", kit)
		s := p.Start()
		v := s.Inventory()
		if p.Client == Claude {
			Contains(t, s.Prompt("/ship").Text(), "USER-ONLY")
			Contains(t, s.Prompt("/tidy").Text(), "FOLDED")
			Lacks(t, strings.Join(v.Offered, " "), "deploy", "ship", "folded", "tidy")
		} else if !slices.Equal(v.Skills, []string{"kit:review"}) {
			t.Errorf("OpenCode has the skills %q", v.Skills)
		}
	})
}
