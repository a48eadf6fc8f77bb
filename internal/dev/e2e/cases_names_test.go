package e2e

import (
	"path"
	"slices"
	"strings"
	"testing"
)

func TestCaseColonInNames(t *testing.T) {
	eachCase(t, "colon-in-names", func(t *testing.T, p *Project, printed string) {
		for file := range treeOf(t, p.Dir) {
			for part := range strings.SplitSeq(file, "/") {
				if strings.ContainsAny(part, `<>:"\|?*`) || strings.TrimRight(part, ". ") != part {
					t.Errorf("%s is no file name on Windows", file)
				}
			}
		}
		s := p.Start()
		v := cleanInventory(t, s)
		texts := invokeAll(s, v, "a login page")
		plan, ship := nameWith(t, texts, "PLAN-BODY. Plan"), nameWith(t, texts, "SHIP-BODY")
		other, ideas := nameWith(t, texts, "OTHER-PLAN-BODY"), nameWith(t, texts, "Collect ideas, then")
		if len(v.Agents) != 1 {
			t.Fatalf("agents: %q", v.Agents)
		}
		Contains(t, s.Prompt("go", Delegate(v.Agents[0], "check")).Steps[0].Child.Text(), "Check the plan for gaps.")

		wantLeadsTo(t, lineWith(t, texts[plan], "PLAN-BODY"), ship, v)
		wantLeadsTo(t, lineWith(t, texts[ideas], "Collect ideas, then"), plan, v)

		for was, is := range map[string]string{"flow:plan": plan, "flow:ship": ship, "flow-plan": other, "flow-ideas": ideas, "flow:checker": v.Agents[0]} {
			if was != is {
				Contains(t, printed, is)
			}
		}
	})
}

// wantLeadsTo checks that a line names that command, and no other.
func wantLeadsTo(t *testing.T, line, command string, v Inventory) {
	t.Helper()
	named := slices.DeleteFunc(captures(`([\w:-]*\w)`, line), func(word string) bool { return !slices.Contains(v.Commands, word) })
	if slices.Sort(named); !slices.Equal(slices.Compact(named), []string{command}) {
		t.Errorf("want %s as the one command in: %s", command, line)
	}
}

func TestCaseCommandAndSkillSameName(t *testing.T) {
	eachCase(t, "command-and-skill-same-name", func(t *testing.T, p *Project, printed string) {
		s := p.Start()
		v := cleanInventory(t, s)
		texts := invokeAll(s, v, "1.2")
		switch p.Client {
		case Pi: // which has a /changelog of its own
			Contains(t, printed, nameWith(t, texts, "COMMAND-BODY. Use the changelog skill to write the entry for version 1.2."))
		case OpenCode:
			Contains(t, texts["changelog"], "COMMAND-BODY. Use the changelog skill to write the entry for version 1.2.")
		default:
			command := nameWith(t, texts, "COMMAND-BODY. Use the changelog skill")
			Contains(t, printed, invocation(Codex, command))
		}
		wantNames(t, "skills, once each", v.Skills, slices.Compact(slices.Clone(v.Skills))...)

		format := path.Join("."+p.Client.Host(), "skills/changelog/references/format.md")
		r := s.Prompt("go", Skill("changelog"), Read(format), Delegate("changelog", "check"))
		Contains(t, r.Steps[0].Output, "SKILL-BODY", "references/format.md")
		Lacks(t, r.Steps[0].Output, "COMMAND-BODY")
		Contains(t, r.Steps[1].Output, "newest first")
		Contains(t, r.Steps[2].Child.Text(), "AGENT-BODY")
	})
}

func TestCaseNoManifestAndFileLists(t *testing.T) {
	t.Parallel()
	market := caseFolder(t, "no-manifest-and-file-lists", "plugin")
	Each(t, Targets(), func(t *testing.T, p *Project) {
		byPath := NewProject(t, p.Client)
		for _, name := range []string{"bare", "listed"} {
			p.Add(market, "--plugin", name)
			Contains(t, byPath.Add(path.Join(market, name)), name)
		}
		named := treeOf(t, p.Dir)
		for file, text := range treeOf(t, byPath.Dir) {
			if named[file] != text && path.Base(file) != "record.json" {
				t.Errorf("%s differs between converting by name and by path", file)
			}
			delete(named, file)
		}
		for file := range named {
			t.Errorf("%s is missing when converting by path", file)
		}
		if !byPath.Exists("." + p.Client.Host() + "/ceconv/bare/record.json") {
			t.Error("bare does not take its folder's name")
		}

		p.Add(market, "--plugin", "from-entry")
		s := p.Start()
		v := cleanInventory(t, s)
		wantNames(t, "agents", v.Agents, "picker")
		wantNames(t, "commands", v.Commands, "hello", "greeting", "pick", "sorting", "chosen")
		Contains(t, s.Command("chosen", "").Text(), "CHOSEN-BODY")
	})
}

func TestCaseSubagentReferences(t *testing.T) {
	eachCase(t, "subagent-references", func(t *testing.T, p *Project, printed string) {
		standIns := map[Client][2]string{OpenCode: {"general", "explore"}, Codex: {"default", "explorer"}, Pi: {"general-purpose", "Explore"}}
		general, explore := standIns[p.Client][0], standIns[p.Client][1]
		s := p.Start()
		cleanInventory(t, s)
		study, skill := s.Command("study", "THE-ARGUMENT").Text(), s.Command("delegating", "").Text()
		Contains(t, study, "Run these in parallel:", "THE-ARGUMENT")
		Contains(t, skill, "other-plugin:stranger")
		Contains(t, printed, "other-plugin:stranger")

		_, afterMapper, _ := strings.Cut(study, "the parser (and its tests)")
		var steps []Step
		for _, want := range []struct{ line, agent string }{
			{lineWith(t, study, "the parser (and its tests)"), "mapper"},
			{lineWith(t, afterMapper, "historian"), "historian"},
			{lineWith(t, study, "read both reports"), "critic"},
			{lineWith(t, skill, "for the draft"), general},
			{lineWith(t, skill, "Find the callers"), explore},
			{lineWith(t, skill, "Check the draft"), "critic"},
		} {
			if !slices.Contains(captures(`([\w:-]*\w)`, want.line), want.agent) {
				t.Errorf("want the agent %s in: %s", want.agent, want.line)
			}
			steps = append(steps, Delegate(want.agent, "work", Say("CHILD-ANSWER")))
		}
		for _, step := range s.Prompt("go", steps...).Steps {
			Contains(t, step.Output, "CHILD-ANSWER")
		}
	})
}

func TestCaseUserOnlyInvocation(t *testing.T) {
	eachCase(t, "user-only-invocation", func(t *testing.T, p *Project, _ string) {
		s := p.Start()
		wantNames(t, "offered", cleanInventory(t, s).Offered, "style", "background")
		for name, body := range map[string]string{"deploy": "DEPLOY-BODY. Deploy to ", "wipe-cache": "WIPE-BODY. Empty the cache named "} {
			text := s.Command(name, "THE-ARGUMENT").Text()
			Contains(t, text, body, "THE-ARGUMENT")
			if p.Client != Codex {
				Contains(t, text, body+"THE-ARGUMENT.")
			}
		}
		// The hosts let the user name any skill, so only the files can show this.
		for file, text := range treeOf(t, p.Dir) {
			if strings.Contains(file, "commands/") && strings.Contains(file+text, "background") {
				t.Errorf("%s is a command for a skill that only the model may use", file)
			}
		}
	})
}
