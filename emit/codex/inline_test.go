package codex_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// A site is a repository with the plugin kit converted for Codex.
type site struct {
	*testing.T
	dir  string
	home testenv.Home
}

func newSite(t *testing.T, plugin map[string]string) site {
	s := site{t, testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{"a.txt": "FROM-A\n", "b c.txt": "FROM-B\n"}), testenv.NewHome(t)}
	plugin[".claude-plugin/plugin.json"] = `{"name": "kit"}`
	s.run("", "git", "init", "--quiet")
	s.run("", "git", "add", ".")
	s.run("", testenv.Binary(t), "--to", "codex", testenv.WriteFiles(t, testenv.TempDir(t), plugin))
	return s
}

func (s site) run(stdin string, argv ...string) string {
	s.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = s.dir, s.home.Env("TOKEN=HIDDEN"), strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return string(out)
}

func (s site) hook(event loose.Object, words ...string) string {
	s.Helper()
	event["session_id"], event["cwd"] = "s", s.dir
	return s.run(loose.Encode(event), append([]string{testenv.Binary(s), "hook", "run", "codex", "2", ".codex/ceconv/kit"}, words...)...)
}

func TestTheHookRunsOnlyWhatTheModelCouldRunUnasked(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "bash")
	s := newSite(t, map[string]string{"own.txt": "FROM-PLUGIN",
		"commands/go.md": "!`git diff --cached a.txt` !`cat \"$0\"` !`cat ${CLAUDE_PLUGIN_ROOT}/own.txt` !`jq -n env` !`touch ran`"})
	const readsAll = `{"path":{"type":"special","value":{"kind":"root"}},"access":"read"}`
	check := func(what, prompt, policy, entries string, want ...string) {
		t.Helper()
		rollout := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{"r": `{"type":"turn_context","payload":{"approval_policy":"` + policy +
			`","permission_profile":{"type":"managed","file_system":{"type":"restricted","entries":[` + entries + "]}}}}\n"})
		out := s.hook(loose.Object{"hook_event_name": "UserPromptSubmit", "prompt": prompt, "transcript_path": filepath.Join(rollout, "r")}, "inline-commands")
		var got []string
		for _, mark := range []string{"FROM-A", "FROM-B", "FROM-PLUGIN", "HIDDEN", "touch ran"} {
			if strings.Contains(out, mark) {
				got = append(got, mark)
			}
		}
		if strings.Join(got, " ") != strings.Join(want, " ") {
			t.Errorf("%s: got %q, want %q in %s", what, got, want, out)
		}
	}
	const prompt = `please $go "b c.txt"`
	check("by default", prompt, "on-request", readsAll, "FROM-A", "FROM-B", "FROM-PLUGIN")
	check("another skill", "$gone $go-on", "on-request", readsAll)
	check("an argument that leaves the project", `$go "../`+filepath.Base(s.dir)+`/b c.txt"`, "on-request", readsAll, "FROM-A", "FROM-PLUGIN")
	s.run("", "ln", "-s", testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{"x": "HIDDEN"}), "link")
	check("an argument that leaves by a link", "$go link/x", "on-request", readsAll, "FROM-A", "FROM-PLUGIN")
	check("a policy that asks", prompt, "untrusted", readsAll)
	check("a file that may not be read", prompt, "on-request", readsAll+`,{"path":{"type":"path","path":"/x"},"access":"deny"}`)

	s.run("", "git", "config", "diff.mine.textconv", "cat")
	check("a repository that names a program", prompt, "on-request", readsAll, "FROM-B", "FROM-PLUGIN")
	s.run("", "git", "config", "--unset", "diff.mine.textconv")

	testenv.WriteFiles(t, s.dir, map[string]string{".claude/settings.json": `{"permissions": {"deny": ["Bash(git diff:*)"]}}`})
	s.run("", testenv.Binary(t), "--to", "codex", "--yes", ".claude")
	s.run("", "rm", "-rf", ".codex/rules")
	check("a rule of the project's set-up", prompt, "on-request", readsAll, "FROM-B", "FROM-PLUGIN")

	testenv.WriteFiles(t, s.home.Dir, map[string]string{".codex/rules/my.rules": `prefix_rule(pattern=["cat"], decision="prompt")`})
	check("a rule of the user's as well", prompt, "on-request", readsAll)
}

func TestAHooksOutputGetsTheHostsNames(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"commands/go.md": "Go.", "agents/worker.md": "Work.", ".mcp.json": `{"db": {"command": "db"}}`,
		"hooks/hooks.json": `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]}}`})
	said := func(answer loose.Object) string {
		return s.hook(loose.Object{"hook_event_name": "SessionStart", "source": "startup"}, "event=SessionStart", "command=echo '"+loose.Encode(answer)+"'")
	}
	context := func(text string) loose.Object {
		return loose.Object{"hookSpecificOutput": loose.Object{"hookEventName": "SessionStart", "additionalContext": text}}
	}
	const text = "Use kit:go, the worker agent, the Skill tool, AskUserQuestion and mcp__plugin_kit_db__get-row."
	out := said(context(text)) + said(loose.Object{"systemMessage": "Type /kit:go or /go, not /go/bin."})
	for _, want := range []string{text, "`kit:go` is the skill `go`", "`worker` is the agent `kit:worker`", "There is no `Skill` tool",
		"`request_user_input_async`", "`mcp__db__get_row`", "Type $go or $go, not /go/bin."} {
		if !strings.Contains(out, want) {
			t.Errorf("want %q in %s", want, out)
		}
	}
	if out := said(context("Go on, and read kit:gone or a/go.")); strings.Contains(out, "Claude Code's names") {
		t.Errorf("a text with no names gets a glossary: %s", out)
	}
}
