package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// toolbox converts the sample that has one of everything. Its remote servers are
// at addresses that do not exist.
func toolbox(t *testing.T, p *Project, userScope bool) *Session {
	source := testenv.Root(t, "testdata", "plugins", "toolbox")
	if userScope {
		p.Install(source)
	} else {
		p.Add(source)
	}
	return p.Start()
}

func TestOpenCodeExpandsOnlyWhatClaudeCodeWould(t *testing.T) {
	t.Parallel()
	p := NewProject(t, OpenCode)
	s := toolbox(t, p, false)

	text := s.Command("git:move", `a "b c" d`).Text()
	Contains(t, text, "MOVE from=a to=b c end. It costs $10, and $1 is no argument.", "Granted: INLINE-42",
		"(run `touch ungranted`", "With an argument: a\n", "call `save!` touch lookalike `now`", "awk '{print $1}'")
	Lacks(t, text, "\u2060", "$99")
	Contains(t, s.Command("toolbox:review", "").Text(), "REVIEW at $1 a seat")
	Contains(t, s.Command("toolbox:review", "x y").Text(), "REVIEW at y a seat")
	Contains(t, s.Command("lore", "").Text(), "with `save!` and `load`")
	Contains(t, s.Prompt("go", Skill("lore")).Steps[0].Output, "with `save!` and `load`")
	if p.Exists("ungranted") || p.Exists("lookalike") {
		t.Error("a command ran that nothing granted")
	}

	forked := s.Command("research", "tides")
	Contains(t, forked.Text(), "RESEARCH tides in "+p.Dir+", and keep notes in "+p.Home.Dir, "Explain how the code came to be")
	Lacks(t, forked.Text(), "${")

	if offered := s.Inventory().Offered; !slices.Equal(offered, []string{"git:move", "lore", "notes", "research", "toolbox:review"}) {
		t.Errorf("offered %q", offered)
	}
}

func TestOpenCodeAgentGetsPartOfAToolWithinTheUsersRules(t *testing.T) {
	t.Parallel()
	p := NewProject(t, OpenCode)
	p.Write(map[string]string{"opencode.json": `{"permission": {"bash": {"git tag *": "deny", "git gc *": "ask", "touch *": "ask"}}}`})
	r := toolbox(t, p, false).Prompt("go", Delegate("historian", "look",
		Shell("git --version"), Write("docs/a.md", "x"), Call("store_get", map[string]any{}),
		Shell("git tag -l"), Shell("touch made"), Write("a.md", "x"), Call("store_put", map[string]any{}),
		Shell("git gc"),
	))
	steps := r.Steps[0].Child.Steps
	Contains(t, steps[0].Output, "git version")
	Contains(t, steps[2].Output, "GOT ")
	for _, step := range steps[3:7] {
		Contains(t, step.Output, "rule which prevents")
	}
	if !p.Exists("docs/a.md") || p.Exists("made") || p.Exists("a.md") {
		t.Error("the agent may write in docs, and nowhere else")
	}
	if len(r.Asked) != 1 || !strings.Contains(r.Asked[0], "git gc") {
		t.Errorf("asked %q, want only git gc", r.Asked)
	}
}

func TestServersAndFilesWorkInBothScopes(t *testing.T) {
	for _, scope := range []string{"project", "user"} {
		t.Run(scope, func(t *testing.T) {
			t.Parallel()
			Each(t, Targets(), func(t *testing.T, p *Project) {
				s := toolbox(t, p, scope == "user")
				tool := map[Client]string{OpenCode: "store_get", Codex: "mcp__store.get", Pi: "mcp__store__get"}[p.Client]
				r := s.Prompt("go", Call(tool, map[string]any{}), Delegate("historian", "look"))
				Contains(t, r.Steps[0].Output, "/ceconv/data/toolbox/db it's a $(test) in "+p.Dir)

				_, rest, _ := strings.Cut(r.Steps[1].Child.Text(), "Terms are in ")
				file, _, _ := strings.Cut(rest, ".\n")
				Contains(t, s.Prompt("go", Read(file)).Steps[0].Output, "GLOSSARY-TEXT")
			})
		})
	}
}
