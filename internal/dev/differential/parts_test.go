package differential

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

// hooksInHeader holds hooks that note their runs in the file ran, and a guard.
const hooksInHeader = `hooks:
  UserPromptSubmit:
    - hooks: [{type: command, command: echo prompt >>ran}]
  PreToolUse:
    - matcher: Bash
      hooks:
        - {type: command, command: echo once >>ran, once: true, if: "Bash(touch *)"}
        - {type: command, command: echo TOLD-guard >&2; exit 2, if: "Bash(touch guarded*)"}
`

func partScenarios() []Scenario {
	return slices.Concat(serverScenarios(), []Scenario{shellScenario(), headerScenario(), folderScenario(), judgeScenario(), signInScenario()})
}

// The user's own rule against "touch no", in each client's terms.
var ownRules = map[string]string{
	".claude/settings.json":  `{"permissions": {"deny": ["Bash(touch no *)"]}}`,
	"opencode.json":          `{"$schema": "https://opencode.ai/config.json", "permission": {"bash": {"touch no *": "deny"}}}`,
	".codex/rules/own.rules": "prefix_rule(pattern=['touch', 'no'], decision='forbidden')\nprefix_rule(pattern=['printenv'], decision='allow')\n",
}

// carryRules converts the project's rules for Pi, which has none of its own.
func carryRules(r *Run) {
	if r.Client == "pi" {
		r.Ceconv(".claude", "--to", "pi")
	}
}

func shellScenario() Scenario {
	const rewrite = `echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "echo $FIRST >final"}}}'`
	return Scenario{
		Name: "programs-variables-and-style",
		Plugins: []Plugin{
			Made("kit", map[string]string{
				"bin/kit-tool":            "#!/bin/sh\necho kit $FIRST\n",
				"output-styles/terse.md":  "---\nforce-for-plugin: true\n---\nTOLD-forced\n",
				"output-styles/chatty.md": "TOLD-unchosen\n",
				"agents/plain.md":         "---\ndescription: Helps.\n---\nHelp.\n",
				"commands/go.md":          "Go.\n",
				"hooks/hooks.json": Hooks(
					Hook{Event: "SessionStart", Command: `echo 'export FIRST=1' >"$CLAUDE_ENV_FILE"`},
					Hook{Event: "SessionStart", Command: `echo 'greet() { echo TOLD-function; }' >"$CLAUDE_ENV_FILE"`},
					Hook{Event: "SessionStart", Command: `echo 'export SECOND=TOLD-second' >>"$CLAUDE_ENV_FILE"`},
					Hook{Event: "PreToolUse", Matcher: "Bash", Command: rewrite, More: loose.Object{"if": "Bash(touch draft)"}},
					Hook{Event: "PostToolUse", Matcher: "Bash", Command: "jq -r .tool_input.command >seen", More: loose.Object{"if": "Bash(touch watched)"}},
					Hook{Event: "UserPromptExpansion", Matcher: "kit:go", Command: "jq -c '[.command_name, .command_args, .command_source]' >expanded; echo TOLD-expanded"},
					Hook{Event: "PostCompact", Matcher: "manual", Command: "jq -r .compact_summary | head -n 1 >summary"},
					Hook{Event: "PostToolBatch", Command: `jq -c '.tool_calls[] | select(.tool_input.command == "echo batch") | [.tool_name, .tool_response]' | grep . >>batch &&` +
						`echo '{"hookSpecificOutput": {"hookEventName": "PostToolBatch", "additionalContext": "TOLD-batch"}}'; true`},
				),
			}),
			Made("other", map[string]string{"bin/other-tool": "#!/bin/sh\necho other\n"}),
		},
		Files: ownRules,
		Play: func(r *Run) {
			carryRules(r)
			r.Command("shell", "go", "a b",
				e2e.Shell("kit-tool >out"), e2e.Shell("other-tool >>out"), e2e.Shell("touch draft"), e2e.Shell("touch watched"),
				e2e.Shell("touch no 1"), e2e.Shell("echo batch"), e2e.Delegate("plain", "Help.", e2e.Shell("kit-tool >by-agent")))
			r.Continue("edges", "go", e2e.Shell("greet"), e2e.Shell("printenv SECOND"))
			r.Compact("compact")
			r.Note("the style outlasts a compaction", strings.Contains(r.Continue("after", "go").Last().Text, "TOLD-forced"))
		},
		Want: map[string]string{
			"shell/file/out": "kit 1\nother", "shell/file/final": "1", "shell/file/draft": "", "shell/file/seen": "touch watched", "shell/file/no": "",
			"shell/file/by-agent": "kit", "shell/file/expanded": `["kit:go","a b","plugin"]`, "shell/model/TOLD-expanded": "yes",
			"shell/file/batch": `["Bash","batch"]`, "shell/model/TOLD-batch": "yes",
			"shell/model/TOLD-forced": "yes", "shell/agent/TOLD-forced": "", "shell/model/TOLD-unchosen": "",
			"edges/model/TOLD-function": "yes", "edges/model/TOLD-second": "yes",
			"compact/file/summary": "done", "the style outlasts a compaction": "true",
		},
		Excuses: map[string][]string{"hook-env-file": {"edges/model/TOLD-second"}, "hook-batch": {"*/model/TOLD-batch"}},
	}
}

func headerScenario() Scenario {
	return Scenario{
		Name: "hooks-and-limits-in-a-header",
		Plugins: []Plugin{Made("kit", map[string]string{
			"skills/careful/SKILL.md": "---\ndescription: Careful.\ndisallowed-tools: Write, Bash(touch barred*)\n" + hooksInHeader + "---\nTake care.\n",
			"commands/look.md":        "---\ndescription: Looks.\ndisallowed-tools: Write, Read\n" + hooksInHeader + "---\nLook.\n",
			"agents/helper.md":        "---\ndescription: Helps.\n" + hooksInHeader + "---\nHelp.\n",
		})},
		Files: map[string]string{"notes.txt": "TOLD-notes\n"},
		Play: func(r *Run) {
			r.Prompt("model", "go", touch("guarded-before"), e2e.Skill("careful"), touch("first"), touch("guarded"), touch("barred"), e2e.Write("written", "x\n"),
				e2e.Delegate("helper", "Help.", touch("guarded-in-agent"), touch("barred-in-agent")))
			r.Continue("next", "go", touch("guarded-still"), touch("barred-no-more"))
			r.Command("user", "careful", "", touch("guarded-by-user"), touch("barred-by-user"))
			r.Command("command", "look", "", touch("guarded-in-command"), e2e.Write("written", "x\n"), e2e.Read("notes.txt"))
		},
		Want: map[string]string{
			"model/file/guarded-before": Any, "model/file/guarded": "", "model/model/TOLD-guard": "yes", "model/file/ran": "once\n",
			"model/file/barred": "", "model/file/written": "", "model/file/guarded-in-agent": Any, "model/file/barred-in-agent": "",
			"next/file/guarded-still": "", "next/file/barred-no-more": Any, "next/file/ran": "once\nprompt\n",
			"user/file/guarded-by-user": "", "user/file/barred-by-user": "",
			"command/file/guarded-in-command": Any, "command/file/written": "", "command/model/TOLD-notes": "",
		},
		Excuses: map[string][]string{"disallowed-tools": {"command/model/TOLD-notes"}},
	}
}

// folderScenario has what only a .claude folder can: hooks in an agent and in a
// command, and a style that the settings choose.
func folderScenario() Scenario {
	const stop = "  Stop:\n    - hooks: [{type: command, command: jq -r .hook_event_name >stopped}]\n"
	return Scenario{
		Name: "headers-and-style-in-a-claude-folder",
		Files: map[string]string{
			".claude/settings.json":          `{"outputStyle": "Brief"}`,
			".claude/output-styles/short.md": "---\nname: Brief\n---\nTOLD-chosen\n",
			".claude/output-styles/long.md":  "---\nforce-for-plugin: true\n---\nTOLD-unchosen\n",
			".claude/agents/helper.md":       "---\nname: helper\ndescription: Helps.\n" + hooksInHeader + stop + "---\nHelp.\n",
			".claude/agents/plain.md":        "---\nname: plain\ndescription: Helps.\n---\nHelp.\n",
			".claude/commands/look.md":       "---\ndescription: Looks.\n" + hooksInHeader + "---\nLook.\n",
		},
		Install: func(r *Run, _ []string) string {
			if r.Client.Driver().Reference {
				return ""
			}
			return r.Ceconv("convert", "--to", r.Client.Host(), ".claude", "--json")
		},
		Play: func(r *Run) {
			r.Prompt("agent", "go", e2e.Delegate("helper", "Help.", touch("first"), touch("guarded")), touch("guarded-outside"),
				e2e.Delegate("plain", "Help.", touch("guarded-elsewhere")))
			r.Command("command", "look", "", touch("guarded-in-command"))
		},
		Want: map[string]string{
			"agent/model/TOLD-chosen": "yes", "agent/model/TOLD-unchosen": "", "agent/agent/TOLD-guard": "yes", "agent/file/stopped": "SubagentStop",
			"agent/file/guarded": "", "agent/file/guarded-outside": Any, "agent/file/guarded-elsewhere": Any, "command/file/guarded-in-command": "",
		},
	}
}
