package validate

import (
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/config"
)

func TestProse(t *testing.T) {
	for rule, bodies := range map[string][]string{
		"agent-missing": {
			"Spawn a `ghost` agent for each file.", "Ask the `ghost` agent to check.", "Use the **ghost** agent.", `Use the "ghost" agent.`,
			"Use the `ghost`\nagent.", "Use the `ghost` Agent.", "Launch the `ghost` sub-agent",
		},
		"skill-missing":     {"Skill(\n  skill=\"gone\"\n)", `Skill(args="x", skill="gone")`, `When the user says "go", call Skill(skill="gone").`},
		"command-missing":   {"Run `/deploy` in Claude Code.", "Invoke `/ship-it`.", "Invoke the checks, then run /deploy"},
		"argument-accident": {"Apply `s/(a)/$1/` to $ARGUMENTS."},
		"": {
			"Use the `datadog` agent to ship logs.", "Use the `https` agent.", "Use the **same** agent.", "Spawn a **tiny** agent.",
			"Create a `researcher` agent.", "Use a `crew` agent.", "Use the `lint`\n\nagent", "Use `lint`\nAgent output follows.", "Use the `js` Agent SDK.",
			"Run `/release-notes`.", "In Slack, run `/invite @bot`.", "In Minecraft, run `/gamemode creative`.", "Invoke `/health`.",
			"Run `/entrypoint` in the container.", "Fetch `GET /home/feed/items`.", `"allow": ["Read", "Skill(some-tool:gone)"]`,
			`Say "call Skill('gone')".`, "Add ![ci](badge.svg), and follow [the guide](CONTRIBUTING.md).", "agent", "` agent",
		},
	} {
		for _, body := range bodies {
			want := ""
			if rule != "" {
				want = "commands/a.md:5 " + rule + " warning\n"
			}
			fsys := mapFS(map[string]string{"commands/a.md": "---\ndescription: D\nargument-hint: x\n---\n" + body})
			if got := list(check(t, fsys, "kit", config.Validate{})); got != want {
				t.Errorf("%q: got %q, want %q", body, got, want)
			}
		}
	}
}

func TestSparePlugins(t *testing.T) {
	for want, folders := range map[bool]string{
		true:  "template templates plugin-template mcp-template example-plugin sample-hooks drafts deprecated-lint _old",
		false: "email-templates template-engine i18n-helper translation draft-pr plugin",
	} {
		for folder := range strings.FieldsSeq(folders) {
			if isSparePlugin(folder) != want {
				t.Errorf("%s: want %v", folder, want)
			}
		}
	}
}
