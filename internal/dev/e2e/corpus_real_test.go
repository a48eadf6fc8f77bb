package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

func TestRealPluginWorks(t *testing.T) {
	t.Parallel()
	source := testenv.Shared(t, "corpus", "every-marketplace", "plugins", "compound-engineering")
	plugin := loadPlugins(t, source)[0]
	marks := promptMarks(t, plugin)
	if len(plugin.Commands) != 24 || len(plugin.Skills) != 18 {
		t.Fatalf("the source has %d commands and %d skills", len(plugin.Commands), len(plugin.Skills))
	}
	offered := offeredByClaude(t, source, plugin)

	Each(t, Targets(), func(t *testing.T, p *Project) {
		p.Add(source)
		s := p.Start()
		v := cleanInventory(t, s)
		wantNames(t, "servers", v.Servers, "context7")
		if len(v.Agents) != 29 {
			t.Errorf("%d agents: %q", len(v.Agents), v.Agents)
		}

		invoked := invokeAll(s, v, "THE-ARGUMENT")
		wantNames(t, "what the user reaches", marksIn(marks, slices.Collect(maps.Values(invoked))), slices.Collect(maps.Keys(marks))...)
		for _, text := range invoked {
			Contains(t, text, "THE-ARGUMENT")
		}

		var steps []Step
		for _, name := range v.Offered {
			steps = append(steps, Skill(name))
		}
		var loaded []string
		for _, step := range s.Prompt("go", steps...).Steps {
			loaded = append(loaded, step.Output)
		}
		wantNames(t, "what the model is offered", marksIn(marks, loaded), offered...)
		if len(v.Offered) != len(offered) {
			t.Errorf("the model is offered %d skills: %q", len(v.Offered), v.Offered)
		}

		const command, agent = "workflows:plan", "repo-research-analyst"
		r := s.Command(command, "a login page", Delegate(agent, "THE-TASK", Say("CHILD-ANSWER")))
		Contains(t, r.Requests[0].Text, plainLines(componentNamed(t, plugin, command).Body)...)
		Contains(t, r.Requests[0].Text, "a login page", agent)
		Lacks(t, r.Requests[0].Text, "Task "+agent+"(", "AskUserQuestion")
		Contains(t, r.Steps[0].Child.Text(), append(plainLines(componentNamed(t, plugin, "research:"+agent).Body), "THE-TASK")...)
		Contains(t, r.Steps[0].Output, "CHILD-ANSWER")
	})
}

// offeredByClaude asks Claude Code which commands and skills its model may use.
func offeredByClaude(t *testing.T, source string, plugin *model.Plugin) []string {
	p := NewProject(t, Claude)
	p.Add(source)
	var offered []string
	counts := map[model.Kind]int{}
	for _, name := range p.Start().Inventory().Offered {
		if name, ok := strings.CutPrefix(name, plugin.Name+":"); ok {
			c := componentNamed(t, plugin, name)
			offered = append(offered, c.Ref().String())
			counts[c.Kind]++
		}
	}
	if counts[model.KindCommand] != 9 || counts[model.KindSkill] != 13 {
		t.Fatalf("Claude Code offers %q", offered)
	}
	return offered
}

func componentNamed(t *testing.T, plugin *model.Plugin, name string) *model.Component {
	t.Helper()
	all := components(plugin)
	i := slices.IndexFunc(all, func(c *model.Component) bool { return c.Name == name })
	if i < 0 {
		t.Fatalf("%s has no %s", plugin.Name, name)
	}
	return all[i]
}

// promptMarks returns, for each command and skill, a line that no other file of
// a component has. It shows which one reached the model, whatever its name is.
func promptMarks(t *testing.T, plugin *model.Plugin) map[string]string {
	marks, all := map[string]string{}, components(plugin)
	for _, prompt := range slices.Concat(plugin.Commands, plugin.Skills) {
		// A body of one line that only names a skill has nothing else to go by.
		opening, _, _ := strings.Cut(prompt.Body.Content, "$ARGUMENTS")
		lines := append(plainLines(prompt.Body), strings.TrimSpace(opening))
		i := slices.IndexFunc(lines, func(line string) bool {
			return len(line) > 25 && !slices.ContainsFunc(all, func(c *model.Component) bool {
				return strings.Contains(c.Description, line) || c != &prompt.Component && strings.Contains(c.Body.Content, line)
			})
		})
		if i < 0 {
			t.Fatalf("%s has no line of its own", prompt.Ref())
		}
		marks[prompt.Ref().String()] = lines[i]
	}
	return marks
}

// marksIn returns the components whose mark is in one of the texts.
func marksIn(marks map[string]string, texts []string) []string {
	var found []string
	for ref, mark := range marks {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, mark) }) {
			found = append(found, ref)
		}
	}
	return found
}
