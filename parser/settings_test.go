package parser_test

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

// The outcomes are those of the real Claude Code, but for managed settings and HTTP hooks.
func TestWhatIsOffIsLeftOut(t *testing.T) {
	const (
		user, project, local = "home/.claude/settings.json", "app/.claude/settings.json", "app/.claude/settings.local.json"
		state, managed       = "home/.claude.json", "etc/managed.json"
		hooks                = `"hooks": {"Stop": [{"hooks": [{"type": "http", "url": "https://a.invalid/x"}]}]}`
		everything           = "[project] agent/a command/x:c skill/s hook/Stop stdio/db=run http/w.x=https://w.invalid/mcp (workflow flow) [p] skill/k stdio/ps=go"
	)
	base := files{
		"app/.git/HEAD": "", "app/.claude/agents/a.md": "", "app/.claude/commands/x/c.md": "", "app/.claude/skills/s/SKILL.md": "",
		"app/.mcp.json":                    `{"db": {"command": "run", "args": ["x"]}, "w.x": {"type": "http", "url": "https://w.invalid/mcp"}}`,
		"app/.claude/workflows/w.js":       "export const meta = {\n phases: [{name: 'no'}],\n name: 'flow' }",
		"app/.claude/skills/p/" + manifest: `{"name": "p"}`, "app/.claude/skills/p/skills/k/SKILL.md": "",
		"app/.claude/skills/p/.mcp.json": `{"ps": {"command": "go"}}`,
	}
	for _, c := range []struct {
		settings files // the members of each
		gone     string
	}{
		{files{}, ""},
		{files{project: `"disableAllHooks": true`}, "hook/Stop"},
		{files{user: `"disableAllHooks": true`, project: `"disableAllHooks": false`}, "hook/Stop"},
		{files{project: `"disableAllHooks": true`, local: `"disableAllHooks": false`}, ""},
		{files{user: `"disableAllHooks": true`, local: `"disableAllHooks": false`}, ""},
		{files{managed: `"allowManagedHooksOnly": true`}, "hook/Stop"},
		{files{user: `"allowedHttpHookUrls": ["https://b.invalid/*"]`}, "hook/Stop"},
		{files{user: `"allowedHttpHookUrls": ["https://a.invalid/*"]`}, ""},
		{files{user: `"disabledMcpjsonServers": ["db"]`, local: `"enabledMcpjsonServers": ["db"], "disabledMcpjsonServers": ["w_x"]`}, "stdio/db http/w.x"},
		{files{state: `"projects": {"/app": {"disabledMcpjsonServers": ["db"], "disabledMcpServers": ["plugin:p:ps"]}}`}, "stdio/db stdio/ps"},
		{files{state: `"projects": {"/other": {"disabledMcpServers": ["db"]}}`}, ""},
		{files{project: `"deniedMcpServers": [{"serverCommand": ["run", "x"]}, {"serverUrl": "https://w.invalid/*"}]`}, "stdio/db http/w.x"},
		{files{user: `"allowedMcpServers": [{"serverName": "db"}]`, local: `"allowedMcpServers": [{"serverName": "w.x"}]`}, "stdio/ps"},
		{files{user: `"skillOverrides": {"s": "off", "x:c": "off", "p:k": "off", "k": "off"}`, local: `"skillOverrides": {"s": "on"}`}, "command/x:c"},
		{files{user: `"permissions": {"deny": ["Task(a)", "Agent(b)"]}`}, "agent/a"},
		{files{user: `"enabledPlugins": {"p@skills-dir": false}`}, "skill/k stdio/ps"},
		{files{local: `"disableWorkflows": true`}, `\(workflow.flow`},
	} {
		all, app := maps.Clone(base), files{}
		all[project] = "{" + hooks + "}"
		for name, members := range c.settings {
			if name == project {
				members += "," + hooks
			}
			all[name] = "{" + members + "}"
		}
		for name, text := range all {
			if name, ok := strings.CutPrefix(name, "app/"); ok {
				app[name] = text
			}
		}
		src := load(t, app.fs(), parser.Options{
			Scope: parser.ProjectScope, Root: "/app", Machine: parser.Machine{FS: all.fs(), User: "home/.claude", Managed: managed},
		})
		want := everything
		for gone := range strings.FieldsSeq(c.gone) {
			want = regexp.MustCompile(" "+gone+`\S*`).ReplaceAllString(want, "")
		}
		if got, _, noted := strings.Cut(summary(src), " note:switched-off"); got != want || noted != (c.gone != "") {
			t.Errorf("%v:\n got %s\nwant %s", c.settings, summary(src), want)
		}
	}
}

func TestWhatIsLimitedStaysSo(t *testing.T) {
	const text = "---\ndescription: D\nhooks: " + stopHook + "\n---\nNow !`date`"
	p := load(t, files{
		".claude/skills/a/SKILL.md": text, ".claude/skills/b/SKILL.md": text, ".claude/skills/c/SKILL.md": text, ".claude/skills/d/SKILL.md": text,
		".claude/settings.json": `{"disableAllHooks": true, "disableSkillShellExecution": true, "permissions": {"deny": ["Skill(b *)"]},
			"skillOverrides": {"a": "user-invocable-only", "c": "name-only", "d": "off"}}`,
	}.fs(), parser.Options{Scope: parser.UserScope}).Plugins[0]
	a, b, c := p.Skills[0], p.Skills[1], p.Skills[2]
	if !a.UserOnly || !b.UserOnly || c.UserOnly || c.Description != "c" || len(a.Hooks) > 0 || a.Body.Spans[0].Kind == model.SpanInline {
		t.Errorf("skills = %+v, %+v, %+v", a, b, c)
	}
	if got := paths(p); strings.Contains(got, "skills/d") {
		t.Errorf("files = %s", got)
	}
}

func TestPartsInHiddenFolders(t *testing.T) {
	base := files{
		".claude/skills/s/SKILL.md": "", ".claude/hooks/h.sh": "", ".claude/settings.json": `{"hooks": ` + stopHook + `}`,
		".claude/settings.local.json": "{}", ".claude/worktrees/a/b": "", ".codex/skills/c/SKILL.md": "", ".codex/auth.json": "", ".other/a": "",
	}
	const parts = ".claude/hooks/h.sh .claude/skills/s/SKILL.md "
	for _, c := range []struct {
		keys string
		skip []string
		want string
	}{
		{`"description": ".claude"`, nil, ".other/a"},
		{`"description": ""`, []string{".codex", ".other", ".claude"}, ""},
		{`"skills": "./.claude/skills/"`, nil, parts + ".other/a"},
		{`"mcpServers": {"s": {"command": "${CLAUDE_PLUGIN_ROOT}/.claude/hooks/h.sh"}}`, nil, parts + ".other/a"},
		{`"hooks": "./.claude/settings.json"`, nil, ".claude/hooks/h.sh .claude/settings.json .claude/skills/s/SKILL.md .other/a"},
		{`"skills": ["./.codex/skills"]`, nil, ".codex/skills/c/SKILL.md .other/a"},
	} {
		base[manifest] = `{"name": "p", ` + c.keys + `}`
		src := load(t, base.fs(), parser.Options{Skip: c.skip})
		if got := paths(src.Plugins[0]); got != strings.TrimSpace(manifest+" "+c.want) || len(src.Diagnostics) > 0 {
			t.Errorf("%s: files %s, %v", c.keys, got, src.Diagnostics)
		}
	}
}
