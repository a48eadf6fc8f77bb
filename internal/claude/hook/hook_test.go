package hook

import (
	"reflect"
	"strings"
	"testing"
)

func TestOutputIsReadAsClaudeCodeDoes(t *testing.T) {
	pre := func(fields string) string {
		return `{"hookSpecificOutput":{"hookEventName":"PreToolUse",` + fields + `}}`
	}
	deny := pre(`"permissionDecision":"deny","permissionDecisionReason":"why"`)
	for _, c := range []struct {
		name, event, stdout string
		exit                int
		want                Result
		fails               bool
	}{
		{"silence", PreToolUse, "", 0, Result{}, false},
		{"exit 2 beats allow", PreToolUse, pre(`"permissionDecision":"allow","updatedInput":{}`), 2, Result{Decision: Deny, Reason: "stderr"}, false},
		{"exit 1", PreToolUse, "", 1, Result{}, true},
		{"deny with exit 1", PreToolUse, deny, 1, Result{Decision: Deny, Reason: "why"}, false},
		{"text before the JSON", PreToolUse, "hello\n" + deny, 0, Result{}, false},
		{"no event name", PreToolUse, `{"hookSpecificOutput":{"permissionDecision":"deny"}}`, 0, Result{}, true},
		{"unknown decision", PreToolUse, pre(`"permissionDecision":"block"`), 0, Result{}, true},
		{"top-level decision", PreToolUse, `{"permissionDecision":"deny"}`, 0, Result{}, false},
		{"old approval", PreToolUse, `{"decision":"approve"}`, 0, Result{Decision: Allow}, false},
		{"input that is no object", PreToolUse, pre(`"updatedInput":null`), 0, Result{}, false},
		{"halt", PreToolUse, `{"continue":false,"stopReason":"why"}`, 0, Result{Halt: true, HaltReason: "why"}, false},
		{"plain text at the start", SessionStart, "hello\r\n", 0, Result{Context: "hello"}, false},
		{"exit 2 at the start", SessionStart, "", 2, Result{}, true},
		{"plain text after a tool", PostToolUse, "hello", 0, Result{}, false},
		{"block on Stop", Stop, `{"decision":"block","reason":"why"}`, 0, Result{Decision: Deny, Reason: "why"}, false},
	} {
		got, err := Output{c.exit, []byte(c.stdout), []byte("stderr\n")}.Result(c.event)
		if !reflect.DeepEqual(got, c.want) || (err != nil) != c.fails {
			t.Errorf("%s: got %+v, %v", c.name, got, err)
		}
	}
}

func TestAResultSurvivesItsJSON(t *testing.T) {
	for event, want := range map[string]Result{
		PreToolUse:        {Decision: Ask, Reason: "a < b", UpdatedInput: []byte(`{"command":"ls"}`), Context: "c", Message: "m"},
		PermissionRequest: {Decision: Deny, Reason: "why"},
		PostToolUse:       {Decision: Deny, Reason: "why", Context: "c"},
		Stop:              {Halt: true, HaltReason: "why"},
	} {
		if got, err := (Output{Stdout: want.JSON(event)}).Result(event); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", event, got, err)
		}
	}
	if out := (Result{}).JSON(PreToolUse); out != nil {
		t.Errorf("a pass prints %s", out)
	}
}

func TestTheStrictestResultWins(t *testing.T) {
	got := Combine(
		Result{Decision: Allow, Reason: "fine", UpdatedInput: []byte("{}"), Context: "one"},
		Result{Decision: Deny, Reason: "no"},
		Result{Decision: Ask, Reason: "maybe", Context: "two"},
		Result{Decision: Deny, Reason: "never"})
	if want := (Result{Decision: Deny, Reason: "no\nnever", Context: "one\ntwo"}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestMatchers(t *testing.T) {
	for _, c := range []struct {
		matcher, subject string
		want             bool
	}{
		{"", "Bash", true}, {"*", "Bash", true},
		{"Edit, Write", "Write", true}, {"Edit|Write", "Edit", true},
		{"Bas", "Bash", false}, {"bash", "Bash", false}, {"mcp__my-server", "mcp__my-server__tool", false},
		{"Task", "Agent", true},
		{"Ed.t", "NotebookEdit", true}, {"^(?!Bash)", "Bash", false}, {"^(?!Bash)", "Read", true},
		{"Bash(git *)", "Bash", false}, {"p:a", "p:a", true},
	} {
		m, err := ParseMatcher(c.matcher)
		if got, _ := m.Match(c.subject); err != nil || got != c.want {
			t.Errorf("%q on %q: got %v, %v", c.matcher, c.subject, got, err)
		}
	}
	for _, invalid := range []string{"(?i)bash", "(?>a)", "(", "*.go"} {
		if _, err := ParseMatcher(invalid); err == nil {
			t.Errorf("%q is not JavaScript", invalid)
		}
	}
}

func TestARunawayMatcherEnds(t *testing.T) {
	m, err := ParseMatcher(`^(a|a?)+\1b$`)
	if err != nil {
		t.Fatal(err)
	}
	if ok, err := m.Match(strings.Repeat("a", 200) + "b!"); ok || err == nil {
		t.Errorf("got %v, %v", ok, err)
	}
}

func TestBuiltinAnswers(t *testing.T) {
	guard := Builtin{Name: "guard", Events: []string{PreToolUse}, Run: func(c Call) Result {
		return Result{Decision: Deny, Reason: c.Host() + " " + c.ProjectDir()}
	}}
	for input, want := range map[string]string{
		`{"cwd":"/app","new_key":1}`: `"permissionDecisionReason":"claude /app"`,
		`{"cwd":`:                    `"permissionDecision":"ask"`,
		`null`:                       `"permissionDecision":"ask"`,
		`{"hook_event_name":"Stop"}`: "",
	} {
		got := string(guard.Answer([]byte(input), nil, func(string) string { return "" }))
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %s", input, got)
		}
	}
}
