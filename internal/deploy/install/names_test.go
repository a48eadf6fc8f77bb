package install

import (
	"os"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

// holders returns who has each "kind/name": a plugin, "user" or "-".
func (s *site) holders(refs ...string) []string {
	names, err := s.open().Names("p")
	must(s.t, err)
	var holders []string
	for _, ref := range refs {
		kind, name, _ := strings.Cut(ref, "/")
		switch items := names.Holders(model.Kind(kind), name); {
		case len(items) == 0:
			holders = append(holders, "-")
		case items[0].Plugin == "":
			holders = append(holders, "user")
		default:
			holders = append(holders, items[0].Plugin)
		}
	}
	return holders
}

// withItem adds a component, named as the host has it and as the plugin does.
func withItem(p Install, kind model.Kind, name, source, path string) Install {
	p.Bundle.Items = append(p.Bundle.Items, emit.Item{Kind: kind, Name: name, Path: path, Plugin: p.Plugin, Source: model.Ref{Kind: kind, Name: source}})
	p.Bundle.Files = append(p.Bundle.Files, emit.File{Path: path, Content: "ours"})
	return p
}

func TestNamesHoldTheUsersOwn(t *testing.T) {
	s := newSite(t, "opencode", files{
		"agent/file.md":                 "\uFEFF---\r\ndescription: loose: yaml\r\nname: declared\r\n---\r\n",
		"commands/flow/plan.md":         "",
		"skills/group/inner/SKILL.md":   "---\nname: deep\n---\n",
		"../.claude/skills/cc/SKILL.md": "",
		"../opencode.jsonc":             `{"mcp": {"docs": {}}, "command": {"test": {}}}`,
	})
	s.install(withItem(plugin("p", nil, server(s.Host.Name, "ours", "1")), model.KindAgent, "scout", "scout", "agents/scout.md"))
	equal(t, s.holders("agent/file", "agent/declared", "skill/deep", "skill/cc", "server/docs", "command/test"), "[user user user user user user]")
	equal(t, s.holders("agent/scout", "server/ours", "command/flow-plan", "command/plan"), "[p - - -]")

	s.Force = true
	equal(t, s.holders("agent/declared", "command/test", "skill/cc", "server/docs", "agent/scout"), "[- - user user p]")
	s.Sources = []string{s.path("../.claude")}
	equal(t, s.holders("skill/cc"), "[-]")

	s = newSite(t, "codex", files{"agents/sub/f.toml": "name = 'declared'", codexConfig: `mcp_servers = {"my docs" = {}}`, "../.agents/skills/s/SKILL.md": ""})
	equal(t, s.holders("agent/declared", "server/my docs", "skill/s"), "[user user user]")
}

func TestForceTakesOverAnotherConvertersInstall(t *testing.T) {
	s := newSite(t, "opencode", files{
		"agents/scout.md": "theirs", "agents/mine.md": "mine", "commands/flow:plan.md": "theirs", "commands/flow/work.md": "theirs",
		"skills/notes/SKILL.md": "theirs", "skills/notes/stale.txt": "theirs", "skills/manual/SKILL.md": "theirs",
		"../opencode.json": `{"command": {"flow:review": {}, "mine": {}}}`,
	})
	s.install(withItem(plugin("p", nil), model.KindAgent, "p:scout", "review:scout", "agents/p--scout.md"))
	equal(t, s.holders("agent/p:scout"), "[p]")
	s.Force = true
	equal(t, s.holders("agent/p:scout"), "[-]")

	p := withItem(plugin("p", nil), model.KindAgent, "scout", "review:scout", "agents/scout.md")
	p = withItem(p, model.KindSkill, "notes", "notes", "skills/notes/SKILL.md")
	for _, name := range []string{"flow:plan", "flow:work", "flow:review", "manual"} {
		p = withItem(p, model.KindCommand, name, name, "commands/"+strings.ReplaceAll(name, ":", "--")+".md")
	}
	backup := s.install(p).Backup
	equal(t, sortedKeys(snapshot(t, s.Root)), "[agents agents/mine.md agents/scout.md ceconv ceconv/p ceconv/p/record.json commands "+
		"commands/flow--plan.md commands/flow--review.md commands/flow--work.md commands/manual.md skills skills/notes skills/notes/SKILL.md]")
	equal(t, s.read("../opencode.json"), `{"command": {"mine": {}}}`)
	for _, name := range []string{"agents/scout.md", "commands/flow:plan.md", "commands/flow/work.md", "skills/notes/stale.txt"} {
		equal(t, testenv.ReadFile(t, backup, name), "theirs")
	}
	equal(t, strings.Contains(testenv.ReadFile(t, backup, "project/opencode.json"), "flow:review"), true)
	equal(t, s.install(p).Backup, "")
}

func TestAClashWithTheUsersOwnConfigOnlyWarns(t *testing.T) {
	global := newSite(t, "opencode", files{"agents/scout.md": "mine"})
	global.install(plugin("p", nil))
	s := anotherSite(t, "opencode", nil)
	s.UserRoot = global.Root
	equal(t, s.holders("agent/scout"), "[-]")
	plan := s.install(withItem(plugin("p", nil), model.KindAgent, "scout", "scout", "agents/scout.md"))
	equal(t, rules(plan), "global-name scout, installed-twice p")
}

func TestForceNeverReplacesTheSource(t *testing.T) {
	s := newSite(t, "opencode", files{"../.claude/skills/notes/SKILL.md": "source"})
	p := withItem(plugin("p", nil), model.KindSkill, "notes", "notes", "skills/notes/SKILL.md")
	s.Project, s.Force, s.Sources = "", true, []string{s.path("../.claude")}
	s.link("skills", "../.claude/skills")
	plan, _ := s.try(installing(p))
	equal(t, rules(plan), "source-in-the-way ")

	// A link to one skill, as the Bun CLI's sync makes, is only a link.
	must(t, os.Remove(s.path("skills")))
	s.link("skills/notes", "../../.claude/skills/notes")
	s.install(p)
	equal(t, s.read("skills/notes/SKILL.md")+s.read("../.claude/skills/notes/SKILL.md"), "ourssource")
}
