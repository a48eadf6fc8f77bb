package hookfiles

import (
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

func needed(command, script string) map[string]string {
	p := emit.Packed{Bundle: &emit.Bundle{Effects: []emit.Effect{{Kind: "hook", Detail: command}}}, Plugin: &model.Plugin{
		Version:    "1",
		Agents:     []*model.Agent{{Component: model.Component{Path: "agents/a.md"}}},
		MCPServers: []*model.MCPServer{{Command: "node", Args: []string{"${CLAUDE_PLUGIN_ROOT}/server/main.js"}}},
	}}
	for _, name := range []string{"one", "two"} {
		p.Skills = append(p.Skills, &model.Prompt{Component: model.Component{Path: "skills/" + name + "/SKILL.md", Description: "d"}, Dir: "skills/" + name})
	}
	for name, text := range map[string]string{
		"hooks/block": script, "core/util.py": "open(root + '/docs/guide.md')", "server/main.js": "", "README.md": "", "docs/guide.md": "", "agents/a.md": "Role.",
		"skills/one/SKILL.md": "---\ndescription: d\n---\nBody.", "skills/one/tool.sh": "", "skills/two/SKILL.md": "---\ndescription: d\n---\nBody.",
		"package.json": `{"type": "module", "version": "1"}`, claudeManifest: `{"name": "p", "version": "1"}`,
		"team.rules": "", ".guardrc": "", "config.json": `{"name": "strict", "version": "7"}`, "other-host.json": `{"name": "p", "version": "1"}`, ".mcp.json": "",
	} {
		p.Bundle.Files = append(p.Bundle.Files, emit.File{Path: "root/" + name, Content: text})
	}
	files := map[string]string{}
	for _, f := range Needed(p, "root/") {
		files[strings.TrimPrefix(f.Path, "root/")] = f.Content
	}
	return files
}

func TestWhatAScriptLeadsTo(t *testing.T) {
	const one, two = "skills/one/SKILL.md skills/one/tool.sh", "skills/two/SKILL.md"
	for script, want := range map[string]string{
		`# Tell the agents about skills and docs.`:             "",
		`from core.util import check`:                          "docs/guide.md",
		`for f in root.glob("*.md")`:                           "README.md",
		`for f in root.glob("*.json")`:                         "",
		`cat "${ROOT}/skills/one/SKILL.md"`:                    one,
		`"$(dirname "$0")"/../skills/one/tool.sh`:              one,
		`cat "$ROOT"/skills/*/SKILL.md`:                        one + " " + two,
		`cat "$ROOT/skills/$name/SKILL.md"`:                    one + " " + two,
		`cat $ROOT/skills/t${rest}/SKILL.md`:                   one + " " + two,
		`os.path.join(root, 'skills', name)`:                   one + " " + two,
		`ls ~/.claude/skills $HOME/skills .codex/agents`:       "",
		`ls docs/plans "$CLAUDE_PROJECT_DIR/agents"`:           "",
		`cat $PLUGIN_HOME/agents/a.md $PROJECT_ROOT/README.md`: "README.md agents/a.md",
		`See docs/guide.md.`:                                   "docs/guide.md",
		`jq .version $ROOT/.claude-plugin/plugin.json`:         claudeManifest,
		`exec $ROOT/server/main.js`:                            "package.json server/main.js",
	} {
		var got []string
		files := needed("${CLAUDE_PLUGIN_ROOT}/hooks/block", script)
		for _, name := range []string{"hooks/block", "core/util.py", "team.rules", ".guardrc", "config.json"} { // any script may list its folder
			if _, ok := files[name]; !ok {
				t.Errorf("%s: %s is missing", script, name)
			}
			delete(files, name)
		}
		for name := range files {
			got = append(got, name)
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestAVersionStaysOutUnlessItIsRead(t *testing.T) {
	if got := needed("node ${CLAUDE_PLUGIN_ROOT}/hooks/block", "")["package.json"]; !strings.Contains(got, "module") || strings.Contains(got, "version") {
		t.Errorf("got %s", got)
	}
	if got := needed("node ${CLAUDE_PLUGIN_ROOT}/hooks/block", `require("../package.json")`)["package.json"]; !strings.Contains(got, "version") {
		t.Errorf("got %s", got)
	}
}

func TestBuiltInHooksGetAgentsAndHeaders(t *testing.T) {
	files := needed("ceconv hook router", "")
	if skill := files["skills/one/SKILL.md"]; files["agents/a.md"] != "Role." || !strings.Contains(skill, "description: d") || strings.Contains(skill, "Body.") {
		t.Errorf("got %q", files)
	}
}

func TestAHookThatUsesNoFileGetsNone(t *testing.T) {
	if files := needed("echo hello", ""); len(files) > 0 {
		t.Errorf("got %q", files)
	}
}
