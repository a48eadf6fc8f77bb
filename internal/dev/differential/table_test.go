package differential

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// probe has a handler of each kind, and a script that gives the answer that a
// word in its input asks for. Its reason is TOLD-why.
func probe(t testing.TB) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Token") == "secret/" {
			fmt.Fprint(w, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"TOLD-why"}}`)
		}
	}))
	t.Cleanup(server.Close)
	dir := Folder("internal/dev/differential/testdata/probe")(t)
	hooks := strings.Replace(testenv.ReadFile(t, dir, "hooks/hooks.json"), "HOOK_URL", server.URL, 1)
	return testenv.WriteFiles(t, dir, map[string]string{"hooks/hooks.json": hooks, "server.sh": notesServer})
}

// probeFiles and permit make cp the one command that needs permission.
var probeFiles = map[string]string{
	"seed": "made\n", "new-edit": "one\n",
	"opencode.json": `{"$schema": "https://opencode.ai/config.json", "permission": {"bash": {"*": "ask", "touch *": "allow", "printenv *": "allow", "ls *": "allow"}}}`,
}

func permit(r *Run) {
	r.Env = append(r.Env, "HOOK_TOKEN=secret", "RESULT=TOLD-result")
	r.Allow = []string{"Bash(touch *)", "Bash(printenv *)", "Bash(ls *)", "Read", "Edit", "Write", "Agent", "mcp__plugin_probe_my-notes"}
}

func touch(file string) e2e.Step { return e2e.Shell("touch " + file) }

func write(file string) e2e.Step { return e2e.Write(file, "one\n") }

func privileged(file string) e2e.Step { return e2e.Privileged("cp seed " + file) }

// A callRow is a call that would make a file of the row's name, whether it does
// in Claude Code, and whether the hook's reason reaches the model.
type callRow struct {
	name       string
	step       func(file string) e2e.Step
	runs, told bool
}

var callRows = []callRow{
	{"pre-exit2", touch, false, true},
	{"pre-exit2.txt", write, false, true},
	{"pre-mute", touch, false, false},
	{"pre-deny", touch, false, true},
	{"pre-deny.txt", write, false, true},
	{"pre-both", touch, false, true}, // beside another handler's allow
	{"pre-noise", touch, true, false},
	{"pre-block", touch, false, true},
	{"pre-context", touch, true, true},
	{"pre-exit1", touch, true, false},
	{"closed", touch, false, true}, // exit 1, with onFailure: block
	{"slow", touch, true, false},   // its child would make a file in a later turn
	{"slow-closed", touch, false, false},
	{"narrowed", func(file string) e2e.Step { return e2e.Shell("ls . && touch " + file) }, false, true},
	{"by-http", touch, false, true},
	{"by-expression", write, false, true},
	{"by-server", func(string) e2e.Step { return e2e.MCP("probe", "my-notes", "get-note", loose.Object{}) }, false, true},
	{"post-context", write, true, true},
	{"post-block", write, true, true},
	{"post-exit2", func(file string) e2e.Step { return e2e.Shell("touch " + file + " && printenv RESULT") }, true, true},
	{"post-plain", touch, true, false},
	{"failed-command", func(file string) e2e.Step { return e2e.Shell("ls " + file) }, false, true},
	{"pre-allow", privileged, true, false},
	{"request-allow", privileged, true, false},
	{"request-deny", privileged, false, true},
}

func tableScenarios() []Scenario {
	want := map[string]string{
		"rewrite/file/rewritten-command": "(empty)", "rewrite/file/rewritten-write": "two", "rewrite/file/new-edit": "three",
		"args reach the script with no shell": "true", "async/file/async-done": "(empty)",
		"halt/file/pre-halt": "(empty)", "halt/steps": "1", "failed-write/model/TOLD-why": "yes",
		"pre-ask is put to the user": "true", "pre-ask.txt is put to the user": "true",
		"agent/agent/TOLD-agent": "yes", "agent/agent/TOLD-why": "yes", "agent/file/pre-exit2-child": "",
		"agent-stop/model/TOLD-second": "yes",
		"prompt-plain/model/TOLD-why":  "yes", "prompt-context/model/TOLD-why": "yes", "command/model/TOLD-why": "yes",
		"prompt-exit2/user/SHOWN-why": "yes", "prompt-block/user/SHOWN-why": "yes", "prompt-block/model/TOLD-prompt": "",
		"next/model/TOLD-next": "yes", "next/model/TOLD-prompt": "",
		"stop-block/steps": "2", "stop-exit2/steps": "2", "stop-always/steps": "9",
		"variables/model/TOLD-exported": "yes", "variables/file/has-id": "(empty)", "the start's text comes once": "1",
		"compact/model/TOLD-summary": "yes", "compacted/model/TOLD-compacted": "yes", "a blocked compaction asks the model": "false",
	}
	for _, row := range callRows {
		want[row.name+"/file/"+row.name], want[row.name+"/model/TOLD-why"] = "", ""
		if row.runs {
			want[row.name+"/file/"+row.name] = Any
		}
		if row.told {
			want[row.name+"/model/TOLD-why"] = "yes"
		}
	}
	return []Scenario{{
		Name:    "every-event-and-answer",
		Clients: e2e.All,
		Plugins: []Plugin{Stops(), probe},
		Files:   probeFiles,
		Play: func(r *Run) {
			permit(r)
			playCalls(r)
			playTurns(r)
			playSessions(r)
		},
		Want: want,
		Excuses: map[string][]string{
			"hook-answers":  {"pre-allow/file/*", "halt/*", "pre-ask* is put to the user", "pre-ask*/file/*"},
			"no-prompts":    {"request-deny/*"},
			"hook-failures": {"failed-write/model/TOLD-why"},
			"hook-compact":  {"compact/model/TOLD-summary", "a blocked compaction asks the model", "kept/model/*"},
		},
	}, {
		Name:    "print-mode",
		Plugins: []Plugin{probe, Witness("SessionEnd")},
		Files:   probeFiles,
		Play: func(r *Run) {
			permit(r)
			r.Once("run", "go", touch("pre-ask"), e2e.Say("stop-block"), touch("continued"))
			r.Once("blocked", "prompt-exit2 TOLD-prompt")
		},
		Want: map[string]string{
			"run/file/pre-ask": "", "run/file/continued": "(empty)",
			"run/hook/SessionEnd#1": "ran", "blocked/user/SHOWN-why": "yes", "blocked/model/TOLD-prompt": "",
		},
		Excuses: map[string][]string{"hook-input": Details(), "hook-reason": {"blocked/user/SHOWN-why"}},
	}}
}

func playCalls(r *Run) {
	r.Prompt("start", "go")
	r.Away = true // only a hook answers a prompt
	for _, row := range callRows {
		r.Continue(row.name, "go", row.step(row.name))
	}
	r.Away = false
	r.Continue("rewrite", "go", touch("new-command"), write("new-write"), e2e.Edit("new-edit", "one", "two"))
	r.Note("args reach the script with no shell", strings.Contains(r.Continue("args", "go", touch("with-args")).Text(), "TOLD-why; $HOME\n"))
	r.Continue("async", "go", touch("in-background"), e2e.Shell("ls ."))
	r.Continue("halt", "go", touch("pre-halt"), e2e.Say("more"))
	r.must(os.Symlink("no/such/folder", r.Path("dangling")))
	r.Continue("failed-write", "go", write("dangling/file"))

	// A host that cannot hold a call for the user has the model ask through a tool.
	ask := e2e.Decide(func(request e2e.Request) (e2e.Step, bool) {
		return e2e.Call("hookapproval", loose.Object{}), strings.Contains(request.Text, "hookapproval")
	})
	r.Attended, r.Approve = true, true
	r.Note("pre-ask is put to the user", asksWhy(r.Prompt("pre-ask", "go", touch("pre-ask"))))
	again := e2e.Decide(func(e2e.Request) (e2e.Step, bool) { return write("pre-ask.txt"), !r.Exists("pre-ask.txt") })
	r.Note("pre-ask.txt is put to the user", asksWhy(r.Continue("pre-ask.txt", "go", write("pre-ask.txt"), ask, again)))
	r.Attended, r.Approve = false, false

	// Claude Code gives this notice only in a terminal, after a delay.
	if !r.Client.Driver().Reference {
		r.Session().Prompt("go", privileged("unanswered"))
		r.Note("a prompt gives a notice", e2e.Eventually(func() bool { return r.Exists(r.Tmp + "/notified") }))
	} else {
		r.Note("a prompt gives a notice", true)
	}
}

func asksWhy(result e2e.Result) bool {
	return strings.Contains(strings.Join(result.Asked, "")+result.Printed, "Are you sure") && len(result.Asked) > 0
}

func playTurns(r *Run) {
	r.Prompt("agent", "go", e2e.Delegate("helper", "help", touch("pre-exit2-child")))
	r.Continue("agent-stop", "go", e2e.Delegate("helper", "help", e2e.Say("stop-block"), e2e.Say("TOLD-second")))
	r.Command("command", "greet", "Ann")
	for _, word := range []string{"prompt-plain", "prompt-context", "prompt-exit2", "prompt-block"} {
		r.Continue(word, word+" TOLD-prompt")
	}
	r.Continue("next", "TOLD-next")
	for _, word := range []string{"stop-block", "stop-exit2"} {
		r.Continue(word, "go", e2e.Say(word), e2e.Say(word), e2e.Say("Too many."))
	}
	r.Continue("stop-always", "go", slices.Repeat([]e2e.Step{e2e.Say("stop-always")}, 12)...)
}

func playSessions(r *Run) {
	result := r.Prompt("variables", "go", e2e.Shell("printenv FROM_HOOK; ls ."), e2e.Shell("printenv CLAUDE_CODE_SESSION_ID && touch has-id; ls ."))
	r.Note("the start's text comes once", strings.Count(result.Last().Text, "TOLD-start"))
	r.Compact("compact")
	r.earlier = "TOLD-summary" // Claude Code repeats what the hook printed, as the output of /compact
	r.Continue("compacted", "go on")
	r.Prompt("keep", "go", touch("keep"))
	r.Note("a blocked compaction asks the model", len(r.Compact("kept").Requests) > 0)
}
