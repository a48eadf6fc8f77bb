package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// A hookRow is one event and answer, and what comes of it.
type hookRow struct {
	event, answer string
	play          func(*hookRun) string // tells what happened
	claude        string

	// What happens instead in a host, if anything. A row that must be the same
	// everywhere has neither.
	openCode, codex hookGap
}

// A hookGap is another outcome than Claude Code's, and the rule of the warning
// that a conversion gives of it. Only a prompt for the user needs none: the
// reference runs in print mode, which has nobody to ask.
type hookGap struct{ outcome, rule string }

func (row hookRow) in(client Client) hookGap {
	switch {
	case client == Codex && row.codex.outcome != "":
		return row.codex
	case client.Host() == "opencode" && row.openCode.outcome != "":
		return row.openCode
	}
	return hookGap{outcome: row.claude}
}

func TestHooksBehaveAsInClaudeCode(t *testing.T) {
	t.Parallel()
	Each(t, All(), func(t *testing.T, p *Project) {
		h, warned := startHookRun(t, p)
		for _, row := range hookRows {
			h.fromEvent = len(h.log())
			want := row.in(p.Client)
			if got := row.play(h); got != want.outcome {
				t.Errorf("%s, %s: got %q, want %q\n%s", row.event, row.answer, got, want.outcome, h.story())
			}
			if want.rule != "" && !warned[want.rule] {
				t.Errorf("%s, %s: the conversion gave no warning %s", row.event, row.answer, want.rule)
			}
		}
	})
}

// A hookRun is one client with the plugin in testdata/hooks, whose script logs
// each event and gives the answer that a word in it asks for.
type hookRun struct {
	*Project
	s         *Session
	last      Result
	fromEvent int // where the current row starts in the log
}

// startHookRun also returns the rules of the conversion's warnings.
func startHookRun(t *testing.T, p *Project) (*hookRun, map[string]bool) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct {
			Tool string `json:"tool_name"`
		}
		if json.NewDecoder(r.Body).Decode(&in) == nil && in.Tool == "Bash" && r.Header.Get("X-Token") == "secret/" {
			fmt.Fprint(w, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"WHY"}}`)
		}
	}))
	t.Cleanup(server.Close)
	plugin := testenv.Copy(t, "testdata/hooks")
	hooks := testenv.ReadFile(t, plugin, "hooks/hooks.json")
	testenv.WriteFiles(t, plugin, map[string]string{"hooks/hooks.json": strings.Replace(hooks, "HOOK_URL", server.URL, 1)})

	// mkdir is the command that needs permission.
	p.Env = append(p.Env, "HOOK_TOKEN=secret")
	p.Allow = []string{"Bash(touch *)", "Bash(printenv *)", "Bash(ls *)", "Read", "Edit", "Write", "Agent", "mcp__plugin_probe_my-notes"}
	p.Write(map[string]string{"opencode.json": `{"permission": {"bash": {"*": "ask", "touch *": "allow", "printenv *": "allow", "ls *": "allow"}}}`})

	warned := map[string]bool{}
	if out := p.Add(plugin, "--json"); out != "" {
		var report struct {
			Diagnostics []struct{ Rule, Severity string }
		}
		must(t, json.Unmarshal([]byte(out), &report))
		for _, d := range report.Diagnostics {
			warned[d.Rule] = warned[d.Rule] || d.Severity == "warning"
		}
	}
	return &hookRun{Project: p, s: p.Start()}, warned
}

func (h *hookRun) prompt(text string, steps ...Step) Result {
	h.last = h.s.Prompt(text, steps...)
	return h.last
}

func (h *hookRun) story() string {
	text := h.last.Last().Text
	return fmt.Sprintf("printed: %s\nasked: %v\nevents: %v\nthe last request ends: %s",
		h.last.Printed, h.last.Asked, h.log()[h.fromEvent:], text[max(0, len(text)-600):])
}

func (h *hookRun) log() []object {
	var events []object
	for line := range strings.Lines(h.Read("events.jsonl")) {
		var event object
		if json.Unmarshal([]byte(line), &event) == nil {
			events = append(events, event)
		}
	}
	return events
}

// events returns the inputs that the script got for an event in this row.
func (h *hookRun) events(name string) []object {
	var events []object
	for _, event := range h.log()[h.fromEvent:] {
		if event["hook_event_name"] == name {
			events = append(events, event)
		}
	}
	return events
}

// fields tells what the script got at these paths in the row's last such event.
func (h *hookRun) fields(name string, paths ...string) string {
	eventually(func() bool { return len(h.events(name)) > 0 })
	events := h.events(name)
	if len(events) == 0 {
		return "does not run"
	}
	var values []string
	for _, path := range paths {
		value := strings.TrimSpace(fmt.Sprint(at(events[len(events)-1], path)))
		values = append(values, "`"+strings.ReplaceAll(value, h.Dir, "/project")+"`")
	}
	return "gets " + strings.Join(values, ", ")
}

// eventually waits for what a client does in the background, and gives up in
// time for a row in which it never happens.
func eventually(done func() bool) bool {
	for deadline := time.Now().Add(8 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// privileged returns a step that makes a folder, which the user must permit.
func (h *hookRun) privileged(folder string) Step {
	if h.Client == Codex {
		return Call("exec_command", object{"cmd": "mkdir " + folder, "sandbox_permissions": "require_escalated", "justification": "test"})
	}
	return Shell("mkdir " + folder)
}

// outcome tells whether a call that makes the file ran, and whether the hook's
// text reached the model.
func (h *hookRun) outcome(file string, steps ...Step) string {
	r := h.prompt("go", steps...)
	return choose(h.Exists(file), "runs", "blocked") + choose(strings.Contains(r.Text(), "WHY"), "; the model is told", "")
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
