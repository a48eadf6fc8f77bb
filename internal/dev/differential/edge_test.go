package differential

import (
	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

const edgeScript = `#!/bin/sh
input=$(cat)
event=$1
answer() { printf '{"hookSpecificOutput": {"hookEventName": "%s", %s}}\n' "$event" "$1"; }
case $event:$input in
  SessionStart:*) echo TOLD-start-error >&2; exit 2 ;;
  Twice:*'touch twice'*) echo ran >>count ;;
  PreToolUse:*'touch draft'*) answer '"updatedInput": {"command": "touch final"}' ;;
  PostToolUse:*'touch final'*) answer '"additionalContext": "TOLD-saw-final"' ;;
  PreToolUse:*'touch refused'*) printf 'TOLD-odd \377\376 bytes' >&2; exit 2 ;;
  PostToolUseFailure:*'touch refused'*) touch failure-ran ;;
  PreToolUse:*'touch both'*) answer '"permissionDecision": "allow"'; echo TOLD-exit >&2; exit 2 ;;
  PreToolUse:*'touch exit-one'*) answer '"permissionDecision": "deny", "permissionDecisionReason": "TOLD-deny"'; exit 1 ;;
  PreToolUse:*'touch noticed'*) echo '{"systemMessage": "A notice."}' ;;
  PreToolUse:*'"Agent"'*old-task*) answer "\"updatedInput\": $(printf %s "$input" | jq -c '.tool_input + {prompt: "TOLD-new-task"}')" ;;
  PreToolUse:*'"Agent"'*no-task*) echo TOLD-no-agent >&2; exit 2 ;;
  PreToolUse:*'"Read"'*private.txt*) echo TOLD-no-reading >&2; exit 2 ;;
  UserPromptSubmit:*halt*) echo '{"continue": false, "stopReason": "SHOWN-halt"}' ;;
  Stop:*overruled*) echo '{"continue": false, "decision": "block", "reason": "Go on."}' ;;
  SubagentStop:*'"stop_hook_active":false'*more-context*) answer '"additionalContext": "TOLD-to-the-agent"' ;;
  PostToolBatch:*'touch batch'*) touch batch-ran ;;
esac
`

// Corners of the protocol that real plugins lean on without knowing it.
func edgeScenarios() []Scenario {
	const script = `"${CLAUDE_PLUGIN_ROOT}/edge.sh" `
	hooks := []Hook{
		{Event: "PreToolUse", Matcher: "Bash", Command: script + "Twice"},
		{Event: "PreToolUse", Matcher: "Bash|Write", Command: script + "Twice"},
		{Event: "PreToolUse", Matcher: "Bash|Agent|Read", Command: script + "PreToolUse"},
		{Event: "Stop", Command: "touch stop-with-if", More: loose.Object{"if": "Bash(*)"}},
	}
	for _, event := range []string{"SessionStart", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "Stop", "SubagentStop", "PostToolBatch"} {
		hooks = append(hooks, Hook{Event: event, Command: script + event})
	}
	kit := Made("kit", map[string]string{
		"hooks/hooks.json": Hooks(hooks...),
		"edge.sh":          edgeScript,
		"agents/helper.md": "---\ndescription: Helps.\n---\nHelp.\n",
		"agents/blind.md":  "---\ndescription: Searches.\ntools: Glob\ndisallowedTools: Read\n---\nSearch.\n",
	})
	files := map[string]string{"private.txt": "TOLD-private\n", "plain.txt": "TOLD-plain\n"}
	return []Scenario{{
		Name:    "edges",
		Plugins: []Plugin{Stops(), kit},
		Files:   files,
		Play: func(r *Run) {
			r.Prompt("calls", "go", touch("twice"), touch("draft"), touch("refused"), touch("both"), touch("exit-one"), touch("noticed"), touch("batch"))
			r.Continue("agents", "go", e2e.Delegate("helper", "old-task"), e2e.Delegate("helper", "no-task", touch("delegated")),
				e2e.Delegate("helper", "task", e2e.Say("more-context"), e2e.Say("Thanks.")))
			r.Continue("stop", "go", e2e.Say("overruled"), e2e.Say("Too many."))
			r.Continue("halt", "halt TOLD-prompt")
		},
		Want: map[string]string{
			"calls/file/count": "ran", "calls/model/TOLD-saw-final": "yes", "calls/model/TOLD-odd": "yes", "calls/file/failure-ran": "",
			"calls/file/both": "", "calls/file/exit-one": "", "calls/file/batch-ran": Any, "calls/file/stop-with-if": "",
			"agents/agent/TOLD-new-task": "yes", "agents/model/TOLD-no-agent": "yes", "agents/file/delegated": "",
			"stop/steps": "1", "halt/model/TOLD-prompt": "",
		},
	}, {
		Name:    "edges-of-reading",
		Clients: func() []e2e.Client { return []e2e.Client{"codex"} },
		Plugins: []Plugin{kit},
		Files:   files,
		Play: func(r *Run) {
			r.Prompt("hook", "go", e2e.Read("private.txt"))
			r.Continue("limit", "go", e2e.Delegate("blind", "Look.", e2e.Read("plain.txt")))
		},
		Want:    map[string]string{"hook/model/TOLD-no-reading": "yes", "limit/agent/TOLD-plain": "", "limit/steps": "1 (1)"},
		Excuses: map[string][]string{"hook-tool": {"hook/model/*"}},
	}, {
		// The tools that Codex lacks, and a patch where the others have an edit.
		Name:    "other-tools",
		Clients: func() []e2e.Client { return []e2e.Client{"opencode-patch"} },
		Plugins: []Plugin{
			Stops(), Witness("UserPromptSubmit", "PreToolUse:Read|Skill|Write|Edit", "PostToolUse:Read|Skill|Write|Edit", "PostToolUseFailure:Read"),
			Made("kit", map[string]string{"skills/notes/SKILL.md": "---\ndescription: Notes.\n---\nTOLD-skill\n"}),
		},
		Files: files,
		Play: func(r *Run) {
			r.Prompt("tools", "two\nlines ", e2e.Read("plain.txt"), e2e.Skill("notes"), e2e.Write("new.txt", "one\n"), e2e.Edit("new.txt", "one", "two"))
			r.Command("skill", "notes", `a "b c"`)
		},
		Want:    map[string]string{"tools/model/TOLD-skill": "yes", "tools/hook/PostToolUse:Read#1": "ran", "skill/model/TOLD-skill": "yes"},
		Excuses: map[string][]string{"hook-input": Details()},
	}}
}
