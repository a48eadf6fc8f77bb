package differential

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

func judgeScenario() Scenario {
	asks := func(event, kind, more string, fields loose.Object) Hook {
		fields["type"], fields["prompt"], fields["command"] = kind, "JUDGE-"+more+" $ARGUMENTS", nil
		return Hook{Event: event, More: fields}
	}
	return Scenario{
		Name: "hooks-that-ask-the-model",
		Plugins: []Plugin{Stops(), Made("kit", map[string]string{"hooks/hooks.json": strings.ReplaceAll(Hooks(
			asks("PreToolUse", "prompt", "name", loose.Object{"if": "Bash(touch named*)", "continueOnBlock": true}),
			asks("PreToolUse", "agent", "look", loose.Object{"if": "Bash(touch looked)"}),
			asks("PreToolUse", "prompt", "last", loose.Object{"if": "Bash(touch last-refused)"}),
			asks("Stop", "prompt", "stop", loose.Object{}),
		), `"command":null,`, "")})},
		Files: map[string]string{"notes.txt": "EVIDENCE\n"},
		Play: func(r *Run) {
			r.Session().Aside(func(q e2e.Request) (e2e.Reply, bool) { return playJudge(r, q) })
			r.Prompt("calls", "go", touch("named-well"), touch("named-refused"), touch("looked"), e2e.Say("unfinished"), e2e.Say("Thanks."))
			r.Continue("halt", "go", touch("last-refused"), touch("afterwards"))
		},
		Want: map[string]string{
			"calls/file/named-well": Any, "calls/file/named-refused": "", "calls/model/TOLD-name": "yes",
			"calls/file/looked": "", "calls/model/TOLD-look": "yes", "calls/model/TOLD-stop": "yes", "calls/steps": "5",
			"halt/file/last-refused": "", "halt/file/afterwards": "",
		},
		Excuses: map[string][]string{"hook-judge": {"halt/*"}},
	}
}

// playJudge refuses a call that says so, a turn that is unfinished, and what it finds
// evidence against in the project.
func playJudge(r *Run, q e2e.Request) (e2e.Reply, bool) {
	at := strings.LastIndex(q.Prompt, " {\"")
	if at < len("JUDGE-name") || !strings.HasPrefix(q.Prompt[at-len("JUDGE-name"):], "JUDGE-") {
		return e2e.Reply{}, false
	}
	kind, event := q.Prompt[at-len("name"):at], q.Prompt[at:]
	refuses := strings.Contains(event, `-refused"`) || strings.Contains(event, `"last_assistant_message":"unfinished"`)
	if kind == "look" {
		if len(q.Outputs) == 0 {
			return r.Client.Driver().Dialect.Calls(e2e.Read(r.Path("notes.txt")), q)[0], true
		}
		refuses = strings.Contains(q.Text, "EVIDENCE")
	}
	verdict := loose.Object{"ok": !refuses, "reason": "TOLD-" + kind}
	if slices.Contains(q.Tools, "StructuredOutput") {
		return e2e.Reply{Tool: "StructuredOutput", Input: verdict}, true
	}
	return e2e.Reply{Text: loose.Encode(verdict)}, true
}
