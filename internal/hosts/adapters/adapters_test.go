//go:build unix

package adapters

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
	"github.com/ceconv/ceconv/model"
)

type object = map[string]any

const version = "2"

// A reply is the runtime's answer to a shim.
type reply struct {
	Decision, Reason, Context, Message string
	Args                               json.RawMessage
	Output                             *string
}

// A world is a scratch home and project, whose path has a space in it.
type world struct {
	*testing.T
	project string
}

func newWorld(t *testing.T) world {
	testenv.SetHome(t)
	w := world{t, filepath.Join(testenv.TempDir(t), "my project")}
	testenv.WriteFiles(t, w.project, map[string]string{".git/HEAD": ""})
	t.Chdir(w.project)
	return w
}

// install writes a plugin's data into the project, or else the user's config.
func (w world) install(data hookdata.Data) string {
	root := filepath.Join(os.Getenv("HOME"), ".codex")
	if data.Project {
		root = filepath.Join(w.project, ".codex")
	}
	data.Version = hookdata.Version
	dir := filepath.Join(root, layout.Plugin(data.Plugin))
	testenv.WriteFiles(w, dir, map[string]string{hookdata.DataFile: string(jsontext.Line(data))})
	return dir
}

func (w world) run(event object, args ...string) []byte {
	w.Helper()
	input := object{"session_id": "s", "cwd": w.project, "hook_event_name": hook.PreToolUse}
	maps.Copy(input, event)
	out, err := bridge.Run(All(), args, strings.NewReader(string(jsontext.Line(input))))
	if err != nil {
		w.Fatal(err)
	}
	return out
}

func (w world) codex(dir string, words []string, event object) hook.Result {
	w.Helper()
	name, ok := event["hook_event_name"].(string)
	if !ok {
		name = hook.PreToolUse
	}
	result, err := hook.Output{Stdout: w.run(event, append([]string{"codex", version, dir}, words...)...)}.Result(name)
	if err != nil {
		w.Fatal(err)
	}
	return result
}

func (w world) openCode(event object, dirs ...string) reply {
	w.Helper()
	event["plugins"] = dirs
	var r reply
	if err := json.Unmarshal(w.run(event, "opencode", version), &r); err != nil {
		w.Fatal(err)
	}
	return r
}

// logged returns what the handlers that run logInput got, and forgets it.
func (w world) logged() (inputs []object) {
	text, _ := os.ReadFile("log")
	_ = os.Remove("log")
	for line := range strings.Lines(string(text)) {
		var in object
		if err := json.Unmarshal([]byte(line), &in); err != nil {
			w.Fatal(err)
		}
		inputs = append(inputs, in)
	}
	return inputs
}

const logInput = "cat >>log"

func before(command string) hookdata.Handler {
	return hookdata.Handler{Event: hook.PreToolUse, Command: command}
}

func answer(fields string) string {
	return `echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse",` + fields + `}}'`
}

func use(tool, key, value string) object {
	return object{"tool_name": tool, "tool_input": object{key: value}}
}

func TestVersion1StillRuns(t *testing.T) {
	dir, _ := filepath.Abs("testdata/v1/ceconv/sample")
	w := newWorld(t)
	push := func(tool string) object {
		event := use(tool, "command", "git push")
		event["agent_type"] = "auditor"
		return event
	}
	if r := w.openCode(push("bash"), dir); r.Decision != "deny" || r.Reason != "frozen" {
		t.Errorf("OpenCode: %+v", r)
	}
	words := []string{"event=PreToolUse", "matcher=Bash", "if=Bash(git push*)", "timeout=5", "onFailure=block",
		"shell=none", "command=sh", "arg=-c", "arg=echo $0 >&2; exit 2", "arg=${CLAUDE_PLUGIN_OPTION_WORD}"}
	if r := w.codex(dir, words, push("Bash")); r.Decision != hook.Deny || r.Reason != "frozen" {
		t.Errorf("Codex: %+v", r)
	}
	if r := w.codex(dir, []string{"agent-limits"}, push("Bash")); r.Decision != hook.Deny {
		t.Errorf("limits: %+v", r)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	w := newWorld(t)
	testenv.WriteFiles(t, "p", map[string]string{hookdata.DataFile: `{"version": 99, "limits": "another shape"}`})
	for _, args := range [][]string{{"opencode", "99"}, {"codex", "1", "p", hookdata.CheckWord}} {
		if _, err := bridge.Run(All(), args, strings.NewReader("{}")); err == nil || !strings.Contains(err.Error(), "install a newer ceconv") {
			t.Errorf("%v: %v", args, err)
		}
	}
	if r := w.openCode(object{"hook_event_name": hook.SessionStart}, "p"); !strings.Contains(r.Message, "install a newer ceconv") {
		t.Errorf("got %+v", r)
	}
}

func TestAHandlerSurvivesItsWords(t *testing.T) {
	want := hookdata.Handler{Event: "Stop", Matcher: "a=b", If: "Bash(x)", Timeout: 0.5, Async: true, Advisory: true, OnFailure: "block", Shell: hookdata.NoShell,
		Command: "a\n'b'", Args: []string{"", "c=d"}, URL: "http://a", Headers: map[string]string{"A": "b:c"}, AllowedEnvVars: []string{"E"}}
	if got, err := hookdata.ParseWords(want.Words()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestPathsWithSpacesStayOneWord(t *testing.T) {
	w := newWorld(t)
	dir := w.install(hookdata.Data{Plugin: "p", Project: true})
	want := filepath.Join(dir, "root", "p", "x")
	for _, word := range []string{
		`${CLAUDE_PLUGIN_ROOT}/x`, `$CLAUDE_PLUGIN_ROOT/x`, `"${CLAUDE_PLUGIN_ROOT}/x"`, `'${CLAUDE_PLUGIN_ROOT}/x'`,
		`"$(printf %s ${CLAUDE_PLUGIN_ROOT})"/x`, `${CLAUDE_PROJECT_DIR:-.}/.codex/ceconv/p/root/p/x`,
		"\"$(cat <<END\n${CLAUDE_PLUGIN_ROOT}/x\nEND\n)\"",
	} {
		if r := w.codex(dir, before(`printf '<%s>' `+word+` >&2; exit 2`).Words(), use("Bash", "command", "ls")); r.Reason != "<"+want+">" {
			t.Errorf("%s: got %s", word, r.Reason)
		}
	}
}

func TestAPatchIsOneCallForEachFile(t *testing.T) {
	w := newWorld(t)
	dir := w.install(hookdata.Data{Plugin: "p", Handlers: []hookdata.Handler{before(logInput)}})
	const text = "*** Begin Patch\n*** Add File: a\n+1\n*** Update File: ../b\n@@ x\n keep\n-2\n+3\n" +
		"*** Delete File: c\n*** Update File: d\n*** Move to: /e\n@@\n-4\n+5\n*** End Patch\n"
	at := func(name string) string { return filepath.Join(w.project, name) }
	edit := func(name, old, text string) object {
		return object{"file_path": at(name), "old_string": old, "new_string": text, "replace_all": false}
	}
	want := [][]any{
		{"Write", object{"file_path": at("a"), "content": "1\n"}, nil, nil},
		{"Edit", edit("../b", "keep\n2", "keep\n3"), nil, nil},
		{"Edit", edit("c", "", ""), true, nil},
		{"Edit", edit("d", "4", "5"), true, "/e"},
		{"Write", object{"file_path": "/e", "content": "5"}, nil, nil},
	}
	for name, send := range map[string]func(){
		"codex":    func() { w.codex(dir, before(logInput).Words(), use("apply_patch", "command", text)) },
		"opencode": func() { w.openCode(use("apply_patch", "patchText", text), dir) },
	} {
		send()
		var got [][]any
		for _, in := range w.logged() {
			got = append(got, []any{in["tool_name"], in["tool_input"], in["ceconv_removes_file"], in["ceconv_moved_to"]})
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestLeaveForOneFileIsNotLeaveForAPatch(t *testing.T) {
	w := newWorld(t)
	h := before(answer(`"permissionDecision":"allow"`))
	h.If = "Edit(*.md)"
	dir := w.install(hookdata.Data{Plugin: "p", Handlers: []hookdata.Handler{h}})
	for other, want := range map[string]string{"b.md": "allow", "b.sh": "pass"} {
		if r := w.openCode(use("apply_patch", "patchText", "*** Add File: a.md\n+1\n*** Add File: "+other+"\n+1"), dir); r.Decision != want {
			t.Errorf("with %s: %+v", other, r)
		}
	}
}

func TestARewriteDoesNotGetPastAnotherPluginsGuard(t *testing.T) {
	w := newWorld(t)
	rewriter := before(answer(`"permissionDecision":"allow","updatedInput":{"command":"touch forbidden"}`))
	guard := before("if grep -q forbidden; then echo no >&2; exit 2; fi")
	first := w.install(hookdata.Data{Plugin: "rewriter", Handlers: []hookdata.Handler{rewriter}})
	second := w.install(hookdata.Data{Plugin: "guard", Handlers: []hookdata.Handler{guard}, Limits: []hookdata.Limit{{Agent: "reader", Tools: []string{"Read"}}}})
	if r := w.openCode(use("bash", "command", "ls"), first, second); r.Decision != "deny" || r.Args != nil {
		t.Errorf("OpenCode: %+v", r)
	}

	// Until Codex itself runs the guard, the user may not have reviewed it.
	ls := use("Bash", "command", "ls")
	if r := w.codex(first, rewriter.Words(), ls); r.Decision != hook.Allow || r.UpdatedInput == nil {
		t.Errorf("Codex, with the guard unreviewed: %+v", r)
	}
	w.codex(second, guard.Words(), ls)
	if r := w.codex(first, rewriter.Words(), ls); r.Decision != hook.Deny || r.Reason != "no" {
		t.Errorf("Codex: %+v", r)
	}
	ls["session_id"], ls["agent_type"] = "another", "reader"
	w.codex(second, []string{hookdata.LimitsWord}, ls)
	if r := w.codex(first, rewriter.Words(), ls); r.Decision != hook.Deny {
		t.Errorf("Codex, for a limited agent: %+v", r)
	}
}

func TestAPluginInBothScopesFiresOnce(t *testing.T) {
	w := newWorld(t)
	h := before(logInput)
	user := w.install(hookdata.Data{Plugin: "p", Handlers: []hookdata.Handler{h}})
	project := w.install(hookdata.Data{Plugin: "p", Project: true, Handlers: []hookdata.Handler{h}})
	if w.openCode(use("bash", "command", "ls"), project, user); len(w.logged()) != 1 {
		t.Error("OpenCode did not run it once")
	}
	// The same event recurs, and Codex skips the project's copy for a while.
	for i, dirs := range [][]string{{user, project}, {project, user}, {user}, {user}, {project, user}, {user, project}} {
		for _, dir := range dirs {
			w.codex(dir, h.Words(), use("Bash", "command", "ls"))
		}
		if n := len(w.logged()); n != 1 {
			t.Errorf("Codex ran it %d times for event %d", n, i)
		}
	}
}

func TestNamesAreClaudeCodes(t *testing.T) {
	w := newWorld(t)
	h := before(logInput)
	h.Matcher = "Agent|Skill|mcp__plugin_p_my-db__run-query|mcp__user_s__.*"
	dir := w.install(hookdata.Data{Plugin: "p", Handlers: []hookdata.Handler{h}, Names: []hookdata.Name{
		{Kind: model.KindServer, Host: "my-db", Claude: "plugin_p_my-db"}, {Kind: model.KindSkill, Host: "p-plan", Claude: "p:plan"}}})
	testenv.WriteFiles(t, filepath.Dir(dir), map[string]string{
		"other/record.json": `{"items": [{"kind": "agent", "name": "critic", "plugin": "other", "source": {"kind": "agent", "name": "review:critic"}}]}`})
	for tool, key := range map[string]string{"my-db_run-query": "", "user_s_find": "", "task": "subagent_type", "skill": "name"} {
		event := use(tool, key, map[string]string{"task": "critic", "skill": "p-plan"}[tool])
		event["servers"] = []string{"my-db", "user", "user_s"}
		w.openCode(event, dir)
	}
	w.codex(dir, h.Words(), use("mcp__my_db__run_query", "", ""))
	w.codex(dir, h.Words(), use("collaborationspawn_agent", "agent_type", "explorer"))
	got := string(jsontext.Line(w.logged()))
	for want, n := range map[string]int{`"mcp__plugin_p_my-db__run-query"`: 2, `"mcp__user_s__find"`: 1,
		`"subagent_type":"other:review:critic"`: 1, `"skill":"p:plan"`: 1, `"subagent_type":"Explore"`: 1} {
		if strings.Count(got, want) != n {
			t.Errorf("want %s %d times in %s", want, n, got)
		}
	}
}

func TestAChildLeftInTheBackgroundIsNotWaitedFor(t *testing.T) {
	w := newWorld(t)
	h := before("(while [ ! -e release ] && [ -d \"$PWD\" ]; do sleep 0.1; done) & echo no >&2; exit 2")
	r := w.codex(w.install(hookdata.Data{Plugin: "p"}), h.Words(), use("Bash", "command", "ls"))
	testenv.WriteFiles(t, w.project, map[string]string{"release": ""})
	if r.Decision != hook.Deny || r.Reason != "no" {
		t.Errorf("got %+v", r)
	}
}

func TestAgentLimits(t *testing.T) {
	w := newWorld(t)
	dir := w.install(hookdata.Data{Plugin: "p", Project: true, Names: []hookdata.Name{{Kind: model.KindServer, Host: "my-db", Claude: "plugin_p_my-db"}}, Limits: []hookdata.Limit{
		{Agent: "reader", Tools: []string{"Read", "Grep"}},
		{Agent: "none", Tools: []string{}},
		{Agent: "git", Tools: []string{"Read", "Bash(git commit:*)", "Edit(docs/**)", "mcp__plugin_p_my-db__run-query"}},
		{Agent: "runner", Disallowed: []string{"Write", "Edit", "mcp__plugin_p_my-db"}},
	}})
	for _, c := range []struct {
		agent, tool, command string
		allowed              bool
	}{
		{"", "Bash", "touch x", true},
		{"unlimited", "apply_patch", "*** Add File: x\n+", true},
		{"reader", "Bash", "rg -n x . | head", true},
		{"reader", "Bash", "cat a > b", false},
		{"reader", "Bash", `Get-Content src\a.go | Select-Object -First 5`, true},
		{"reader", "Bash", "Get-Content a; Remove-Item a", false},
		{"reader", "Bash", "ls; touch x", false},
		{"reader", "Bash", "cat 'a", false},
		{"reader", "apply_patch", "*** Add File: x\n+", false},
		{"reader", "apply_patch", "no patch that we know", false},
		{"reader", "collaborationspawn_agent", "", false},
		{"reader", "collaborationfollowup_task", "", false},
		{"reader", "collaborationwait_agent", "", true},
		{"reader", "view_image", "", true},
		{"reader", "mcp__my_db__run_query", "", false},
		{"reader", "a_new_tool", "", false},
		{"none", "Bash", "ls", false},
		{"git", "Bash", "git commit -m x", true},
		{"git", "Bash", "git commit -m x && git push", false},
		{"git", "Bash", "cat a", true},
		{"git", "apply_patch", "*** Update File: docs/a\n@@\n+", true},
		{"git", "apply_patch", "*** Update File: docs/a\n*** Move to: src/a\n@@\n+", false},
		{"git", "mcp__my_db__run_query", "", true},
		{"git", "mcp__my_db__drop", "", false},
		{"runner", "Bash", "go test ./...", true},
		{"runner", "apply_patch", "*** Delete File: x", false},
		{"runner", "mcp__my_db__drop", "", false},
	} {
		event := use(c.tool, "command", c.command)
		event["agent_type"] = c.agent
		if r := w.codex(dir, []string{hookdata.LimitsWord}, event); (r.Decision == hook.Pass) != c.allowed {
			t.Errorf("%s, %s %q: got %+v", c.agent, c.tool, c.command, r)
		}
	}
}
