package differential

import (
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
)

var asker = Made("asker", map[string]string{
	"hooks/hooks.json": Hooks(
		Hook{Event: "SessionStart", Command: "echo TOLD-start"},
		Hook{Event: "PreToolUse", Matcher: "Bash", Command: `"${CLAUDE_PLUGIN_ROOT}/judge.sh"`},
	),
	"judge.sh": `#!/bin/sh
answer() { printf '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "%s", "permissionDecisionReason": "%s"%s}}\n' "$@"; }
case $(cat) in
  *'>denied'*) answer deny SHOWN-denial ;;
  *'>asked'*) answer ask 'Are you sure' ;;
  *'>draft'*) answer ask 'It is rewritten' ', "updatedInput": {"command": "echo x >final"}' ;;
esac
`,
})

func terminalScenarios() []Scenario {
	return []Scenario{{
		Name:    "terminal",
		Plugins: []Plugin{asker},
		Play: func(r *Run) {
			r.Terminal, r.Approve = true, true
			asked := strings.Join(r.Prompt("ask", "first prompt", e2e.Shell("echo x >draft")).Asked, "")
			r.Note("the prompt gives the reason", strings.Contains(asked, "It is rewritten"))
			r.Note("the prompt shows what will run", strings.Contains(asked, ">final"))
			r.Continue("deny", "second prompt", e2e.Shell("echo x >denied"), e2e.Shell("echo ok >fine"))
		},
		Want: map[string]string{
			"ask/model/TOLD-start": "yes", "deny/user/SHOWN-denial": "yes", "deny/file/denied": "", "deny/file/fine": "ok",
			"ask/file/final": "x", "the prompt gives the reason": "true", "the prompt shows what will run": "true",
		},
		Excuses: map[string][]string{"hook-answers": {"ask/file/final", "the prompt *"}},
	}, {
		Name:    "terminal-that-approves-by-itself",
		Plugins: []Plugin{asker},
		Clients: func() []e2e.Client { return []e2e.Client{"opencode"} },
		Play: func(r *Run) {
			r.Terminal, r.Auto = true, true
			result := r.Prompt("ask", "first prompt", e2e.Shell("echo ok >fine"), e2e.Shell("echo x >asked"))
			r.Note("the user is asked", len(result.Asked) > 0)
			r.Note("the user sees the reason", strings.Contains(result.Printed, "Are you sure"))
		},
		Want:    map[string]string{"ask/file/fine": "ok", "ask/file/asked": "", "the user is asked": "true", "the user sees the reason": "true"},
		Excuses: map[string][]string{"hook-auto": {"the user is asked"}},
	}}
}
