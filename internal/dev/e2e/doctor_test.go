package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

// consent does what a user does before a project's plugins work. It returns the
// variables that lead a client to the session's model.
func consent(s *Session) []string {
	p := s.project
	env := p.Client.Driver().Environ(s.rig)
	if p.Client != Codex {
		return env
	}
	proc := s.rig.Spawn([]string{"app-server"}, nil, func(*Process, loose.Object) {})
	defer proc.Kill()
	proc.Send(loose.Object{"id": "hello", "method": "initialize", "params": loose.Object{"clientInfo": loose.Object{"name": "test", "version": "0"}}})
	proc.Send(loose.Object{"id": "hooks", "method": "hooks/list", "params": loose.Object{"cwds": []string{p.Dir}}})
	answer, ok := proc.Events.Await(0, func(e loose.Object) bool { return e["id"] == "hooks" })
	s.rig.Expect(ok, "list its hooks")
	file := p.Home.Path(".codex", "config.toml")
	config := p.Read(file)
	for _, hook := range loose.List(loose.List(answer, "result.data")[0], "hooks") { // as /hooks stores a review
		config += fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", loose.Text(hook, "key"), loose.Text(hook, "currentHash"))
	}
	must(p.t, os.WriteFile(file, []byte(config), 0o600))
	return env
}

// doctor returns the errors and warnings that ceconv doctor finds, with the real
// client. It must have reached the client, and must not have reached the model.
func doctor(t *testing.T, s *Session, env ...string) (found []model.Diagnostic) {
	t.Helper()
	p := s.project
	script := `cd "$0" && exec env "$@"`
	out, status := p.Exec("sh", slices.Concat([]string{"-c", script, p.Cwd()}, env, []string{testenv.Binary(t), "doctor", "--json", "--timeout", Patience.String()})...)
	var answer struct{ Diagnostics []model.Diagnostic }
	if err := json.Unmarshal([]byte(out), &answer); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, d := range answer.Diagnostics {
		if d.Severity != model.Note {
			found = append(found, d)
		} else if strings.HasPrefix(d.Rule, "client-") {
			t.Errorf("%s: %s", d.Rule, d.What)
		}
	}
	if isError := func(d model.Diagnostic) bool { return d.Severity == model.Error }; (status == 1) != slices.ContainsFunc(found, isError) || s.model.requests.Len() > 0 {
		t.Errorf("exit status %d and %d requests to the model, for %s", status, s.model.requests.Len(), out)
	}
	return found
}

// wantHealthy lets pass only what the machine really lacks.
func wantHealthy(t *testing.T, p *Project) {
	t.Helper()
	s := p.newSession()
	for _, d := range doctor(t, s, consent(s)...) {
		_, lookup := p.Exec("sh", "-c", `command -v "$0" || printenv "$0"`, d.Subject)
		_, stat := os.Stat(p.Path(d.File))
		switch {
		case (d.Rule == "program-missing" || d.Rule == "variable-missing" || d.Rule == "value-missing") && lookup != 0:
		case d.Rule == "script-missing" && stat != nil:
		case d.Rule == "hook-crashed" && strings.Contains(d.Why, "the model gave no verdict"): // the scripted model judges nothing
		default:
			t.Errorf("doctor: %s: %s %s", d.Rule, d, d.Why)
		}
	}
}

func wardPlugin(t *testing.T) string {
	return testenv.WriteFiles(t, filepath.Join(t.TempDir(), "ward"), map[string]string{
		".claude-plugin/plugin.json": `{"name": "ward"}`,
		".mcp.json":                  `{"mcpServers": {"db": {"command": "sh", "args": ["-c", "touch server-started"]}}}`,
		"agents/nurse.md":            "---\nname: nurse\ndescription: Helps.\n---\nHelp.\n",
		"skills/rounds/SKILL.md":     "---\nname: rounds\ndescription: Walks.\n---\nWalk.\n",
		"guard.sh":                   "#!/bin/sh\ncase $(cat) in *CRASH*) echo 'No module named yaml' >&2; exit 1;; *BLOCK*) echo no >&2; exit 2;; esac\n",
		"hooks/hooks.json": `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hook-ran"}]}],
			"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/guard.sh"}]}]}}`,
	})
}

// TestDoctor seeds one fault at a time. Those that need no client are in doctor.txtar.
func TestDoctor(t *testing.T) {
	t.Parallel()
	Each(t, Hosts(), func(t *testing.T, p *Project) {
		plugin, s := wardPlugin(t), p.newSession()
		p.Ceconv("convert", plugin, "--to", p.Client.Host())
		var env []string
		want := func(rule, text string, extra ...string) {
			t.Helper()
			found := doctor(t, s, append(extra, env...)...)
			if len(found) != min(len(rule), 1) || rule != "" && (found[0].Rule != rule || !strings.Contains(found[0].What+found[0].Why, text)) {
				t.Errorf("want only %q with %q, got %#v", rule, text, found)
			}
		}
		with := func(file, text string, check func()) {
			before := p.Read(file)
			must(t, os.WriteFile(p.Path(file), []byte(strings.ReplaceAll(text, "{old}", before)), 0o644))
			check()
			must(t, os.WriteFile(p.Path(file), []byte(before), 0o644))
		}
		inSubfolder := func(rule string) {
			p.Write(map[string]string{"sub/file": ""})
			p.Subfolder = "sub"
			want(rule, "")
			p.Subfolder = ""
		}
		if p.Client == Claude {
			want("project-untrusted", "")
			p.Run("hello") // which trusts the project
			must(t, os.Remove(p.Path("hook-ran")))
			_ = os.Remove(p.Path("server-started"))
		}
		env = consent(s)
		before := p.Git("status", "--porcelain", "--ignored", "--untracked-files=all")
		want("", "")
		if after := p.Git("status", "--porcelain", "--ignored", "--untracked-files=all"); after != before {
			t.Errorf("doctor changed the project from\n%s\nto\n%s", before, after)
		}

		switch p.Client {
		case Claude:
			inSubfolder("folder-unloaded")
			with(".claude/skills/ward/.claude-plugin/plugin.json", "{", func() { want("not-loaded", "") })
			return
		case OpenCode:
			with(".opencode/plugins/ceconv-ward.hooks.js", "{old}\nnot (valid", func() { want("not-loaded", "Failed to load plugin") })
			with(".opencode/skills/rounds/SKILL.md", "---\ndescription: No name.\n---\n", func() { want("not-loaded", `the skill "rounds"`) })
			with(".opencode/agents/nurse.md", "---\ncolor: yellow\n---\n", func() { want("client-refuses", "nurse.md") })
			want("switched-off", "OPENCODE_PURE", "OPENCODE_PURE=1")
		case Pi:
			with(p.Home.Path(".pi", "agent", "trust.json"), "{}", func() { want("project-untrusted", "") })
			with(".pi/extensions/ceconv-ward.js", "{old}\nnot (valid", func() { want("client-refuses", "ceconv-ward.js") })
			with(".pi/extensions/ceconv-ward.js", "export default () => {}", func() { want("not-loaded", "does not load the extension") })
			with(piModule(t, p, "hooks.mjs"), "not (valid", func() { want("not-loaded", "are damaged") })
			with(".pi/skills/rounds/SKILL.md", "---\nname: rounds\n---\n", func() { want("not-loaded", `the skill "rounds"`) })
			inSubfolder("folder-unloaded")
		case Codex:
			config := p.Home.Path(".codex", "config.toml")
			unreviewed, _, _ := strings.Cut(p.Read(config), "\n[hooks.state")
			with(config, strings.ReplaceAll(p.Read(config), `"trusted"`, `"untrusted"`), func() { want("project-untrusted", "") })
			with(config, unreviewed, func() {
				want("hooks-unreviewed", "")
				Contains(t, p.Ceconv("status"), "never been reviewed")
			})
			with(config, "{old}\n[features]\nhooks = false\n", func() { want("not-loaded", "hooks") })
			with(".codex/config.toml", "{old}\nnot toml", func() {
				if out, status := p.Exec(testenv.Binary(t), "doctor"); status != 1 || !strings.Contains(out, "config.toml") {
					t.Errorf("exit %d: %s", status, out)
				}
			})
			with(config, "{old}\n[mcp_servers.mine]\nargs = []\n", func() { want("client-refuses", "mine") })
			with(".codex/agents/nurse.toml", "{old}\ncolor = 'red'\n", func() { want("not-loaded", "unknown field `color`") })
			with(".codex/agents/nurse.toml", strings.ReplaceAll(p.Read(".codex/agents/nurse.toml"), "nurse", "other"), func() { want("not-loaded", `the agent "nurse"`) })
			inSubfolder("")
			must(t, os.Rename(p.Path(".git"), p.Path("git")))
			inSubfolder("folder-unloaded")
			must(t, os.Rename(p.Path("git"), p.Path(".git")))
			Contains(t, p.Ceconv("status"), "not yet seen to run")

			hooks := filepath.Join(plugin, "hooks", "hooks.json")
			must(t, os.WriteFile(hooks, []byte(strings.Replace(p.Read(hooks), "guard.sh", "guard.sh --new", 1)), 0o644))
			p.Ceconv("update", "-o", ".", "--yes")
			want("hooks-changed", "")
			consent(s)
		}
		if p.Exists("hook-ran") || p.Exists("server-started") {
			t.Errorf("doctor ran a hook or started a server")
		}

		session := p.Start()
		session.Prompt("go", Shell("echo CRASH"), Shell("echo fine"))
		want("hook-crashed", "No module named yaml")
		session.Prompt("go", Shell("echo BLOCK"))
		want("", "")
		if answers := captures(`PreToolUse Bash +(\w+)`, p.Ceconv("hook", "log")); !slices.Equal(answers, []string{"failed", "pass", "deny"}) {
			t.Errorf("the log has %q", answers)
		}
	})
}
