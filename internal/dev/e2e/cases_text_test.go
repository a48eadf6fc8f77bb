package e2e

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

func TestCaseAgentColorAndModel(t *testing.T) {
	eachCase(t, "agent-color-and-model", func(t *testing.T, p *Project, printed string) {
		s := p.Start()
		v := cleanInventory(t, s)
		wantNames(t, "agents", v.Agents, "follower", "pinned", "scout", "thinker")
		var steps []Step
		for _, agent := range v.Agents {
			steps = append(steps, Delegate(agent, "work", Say("CHILD-ANSWER")))
		}
		r := s.Command("quick", "the news", steps...)
		Contains(t, r.Text(), "in one line.")
		for _, step := range r.Steps {
			Contains(t, step.Output, "CHILD-ANSWER")
		}

		plain := s.Prompt("hello").Last()
		for _, request := range r.Requests {
			wantNames(t, "settings", slices.Collect(maps.Keys(request.Body)), slices.Collect(maps.Keys(plain.Body))...)
			for _, key := range []string{"model", "temperature", "reasoning"} {
				if got, want := encode(request.Body[key]), encode(plain.Body[key]); got != want {
					t.Errorf("%s is %s, and the user's own is %s", key, got, want)
				}
			}
		}
		Contains(t, printed, "model", "pinned", "scout", "thinker", "quick")
	})
}

func TestCaseLongDescription(t *testing.T) {
	eachCase(t, "long-description", func(t *testing.T, p *Project, printed string) {
		source := loadPlugins(t, caseFolder(t, "long-description", "plugin"))[0]
		s := p.Start()
		v := cleanInventory(t, s)
		wantNames(t, "commands", v.Commands, "bookkeeping", "close-month", "korean-fits", "korean-long")
		wantNames(t, "agents", v.Agents, "accountant")
		for _, item := range slices.Concat(source.Commands, source.Skills) {
			got := v.Descriptions["skill/"+item.Name]
			switch {
			case utf8.RuneCountInString(item.Description) <= 1024:
				if got != item.Description {
					t.Errorf("%s fits, but became %q", item.Name, got)
				}
			case utf8.RuneCountInString(got) > 1024 || strings.ContainsRune(got, utf8.RuneError) || !strings.HasPrefix(got, item.Description[:500]):
				t.Errorf("%s is described as %q", item.Name, got)
			default:
				Contains(t, printed, item.Name)
			}
			Contains(t, s.Command(item.Name, "").Text(), plainLines(item.Body)...)
		}
		child := s.Prompt("go", Delegate("accountant", "work")).Steps[0].Child
		Contains(t, child.Text(), plainLines(source.Agents[0].Body)...)
	})
}

func loadPlugins(t *testing.T, dir string) []*model.Plugin {
	t.Helper()
	source, err := parser.Load(os.DirFS(dir), parser.Options{Name: "plugin", Root: dir})
	must(t, err)
	return source.Plugins
}

// plainLines returns the lines, and parts of lines, that a conversion has no
// cause to change.
func plainLines(body model.Text) []string {
	var plain strings.Builder
	start := 0
	for _, span := range body.Spans {
		plain.WriteString(body.Content[start:span.Start] + "\n")
		start = span.End
	}
	var lines []string
	for line := range strings.Lines(plain.String() + body.Content[start:]) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestCaseLookalikeText(t *testing.T) {
	eachCase(t, "lookalike-text", func(t *testing.T, p *Project, _ string) {
		source := func(file string) string { return testenv.ReadFile(t, caseFolder(t, "lookalike-text", "plugin", file)) }
		kept := func(file string) []string { return captures(`(?m)^(KEEP .*)$`, source(file)) }
		s := p.Start()
		v := cleanInventory(t, s)
		Contains(t, s.Command("build", "one two").Text(), kept("commands/build.md")...)
		r := s.Prompt("go", Delegate("builder", "work"), Skill("tour"))
		Contains(t, r.Steps[0].Child.Text(), kept("agents/builder.md")...)
		for _, text := range []string{r.Steps[1].Output, s.Command("tour", "one two").Text()} {
			Contains(t, text, kept("skills/tour/SKILL.md")...)
			wantLeadsTo(t, strings.Replace(lineWith(t, text, "REAL "), "the tour", "", 1), "build", v)
		}
		if got := p.Read("." + p.Client.Host() + "/skills/tour/references/notes.txt"); got != source("skills/tour/references/notes.txt") {
			t.Errorf("notes.txt became:\n%s", got)
		}
	})
}

func TestCaseLooseFrontmatter(t *testing.T) {
	eachCase(t, "loose-frontmatter", func(t *testing.T, p *Project, _ string) {
		s := p.Start()
		v := cleanInventory(t, s)
		wantNames(t, "agents", v.Agents, "reviewer")
		wantNames(t, "commands", v.Commands, "bare", "dated", "fix", "release", "unnamed")
		command := "command/"
		if p.Client == Codex {
			command = "skill/"
		}
		Contains(t, v.Descriptions["agent/reviewer"], "Context: a pull request is open")
		Contains(t, v.Descriptions["skill/release"], "Ships: tags, notes and uploads")
		Contains(t, v.Descriptions[command+"bare"], "Tidy the imports")
		if got := v.Descriptions[command+"dated"]; !strings.HasSuffix(" "+got, " 2024") { // a menu may put more before it
			t.Errorf("dated is described as %q", got)
		}

		texts := invokeAll(s, v, "7")
		texts["reviewer"] = s.Prompt("go", Delegate("reviewer", "work")).Steps[0].Child.Text()
		Contains(t, texts["fix"], "\n\n---\n\nThen summarise the fix.")
		for _, text := range texts {
			Lacks(t, text, "argument-hint:", "allowed-tools:", "tools: Read", "description: Ships:", "description: `make`", "description: Use after")
		}
	})
}
