package differential

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// A set-up with every part: the user's own, a project's, and its personal side.
var (
	userSetup = map[string]string{
		".claude/CLAUDE.md":       "TOLD-user\n\n@~/notes/style.md\n",
		"notes/style.md":          "TOLD-user-import\n",
		".claude/rules/always.md": "TOLD-user-rule\n",
		".claude/settings.json": `{
			"env": {"OF_USER": "u", "LAYER": "user", "SERVICE_TOKEN": "t0k3n9x7Qz"},
			"permissions": {"deny": ["Bash(touch user-denied:*)", "Read(./vault.txt)"], "ask": ["Bash(touch asked:*)", "Bash(touch exact)"]},
			"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo TOLD-user-hook-$OF_USER"}]}]},
			"statusLine": {"type": "command", "command": "true"}}`,
		"server.sh": strings.NewReplacer(`"TOLD-note"`, `"TOLD-'"$1-$OF_USER-$OF_PROJECT-$OF_LOCAL"'"`).Replace(notesServer),

		"market/.claude-plugin/marketplace.json": `{"name": "market", "owner": {"name": "test"},
			"plugins": [{"name": "on", "source": "./on"}, {"name": "off", "source": "./off"}, {"name": "team", "source": "./team"}]}`,
		"market/on/hooks/hooks.json":   Hooks(Hook{Event: "UserPromptSubmit", Command: "echo TOLD-plugin-on-$OF_USER"}),
		"market/off/hooks/hooks.json":  Hooks(Hook{Event: "UserPromptSubmit", Command: "echo TOLD-plugin-off"}),
		"market/team/hooks/hooks.json": Hooks(Hook{Event: "UserPromptSubmit", Command: "echo TOLD-plugin-team"}),
	}
	projectSetup = map[string]string{
		".gitignore":               "CLAUDE.local.md\n.claude/settings.local.json\n",
		"AGENTS.md":                "TOLD-agents\n",
		"CLAUDE.md":                "TOLD-project\n\n@AGENTS.md and @docs/a.md, but not `@docs/code.md`\n\n<!-- TOLD-comment -->\n",
		"docs/a.md":                "TOLD-import @b.md\n",
		"docs/b.md":                "TOLD-second-hop @a.md\n" + strings.Repeat("A long line of guidance.\n", 1600) + "TOLD-end-of-long\n",
		"docs/code.md":             "TOLD-code\n",
		"CLAUDE.local.md":          "TOLD-local\n",
		"web/CLAUDE.md":            "TOLD-web\n",
		"web/page.txt":             "A page.\n",
		"api/main.go":              "package main\n",
		"vault.txt":                "TOLD-vault\n",
		"web/vault.txt":            "TOLD-deep-vault\n",
		"locked/keep.txt":          "kept\n",
		".claude/rules/always.md":  "TOLD-rule\n",
		".claude/rules/go.md":      "---\npaths:\n  - \"api/**/*.go\"\n---\nTOLD-go-rule\n",
		".claude/rules/unused.md":  "---\npaths: \"*.rs\"\n---\nTOLD-rust-rule\n",
		".claude/commands/peek.md": "---\ndescription: Peeks.\n---\nIt says: !`cat vault.txt`\n",
		".claude/agents/helper.md": "---\nname: helper\ndescription: Helps.\n---\nHelp.\n",
		".claude/settings.json": `{
			"env": {"OF_PROJECT": "p", "LAYER": "project"},
			"permissions": {"deny": ["Edit(/locked/**)", "Bash(touch denied:*)"], "allow": ["Bash(touch user-denied:*)"]},
			"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo TOLD-project-hook-$OF_USER-$OF_PROJECT-$OF_LOCAL"}]}]}}`,
		".claude/settings.local.json": `{
			"env": {"OF_LOCAL": "l", "LAYER": "local"}, "enableAllProjectMcpServers": true,
			"permissions": {"deny": ["Bash(touch local-denied:*)"]},
			"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo TOLD-local-hook-$OF_PROJECT-$OF_LOCAL"}]}]}}`,
	}
)

func setupScenarios() []Scenario {
	return []Scenario{{
		Name: "set-up", Files: projectSetup, Install: installSetup, Play: playSetup,
		Want: map[string]string{
			"start/model/TOLD-user-import": "yes", "start/model/TOLD-end-of-long": "yes", "start/model/TOLD-local": "yes",
			"start/model/TOLD-plugin-on-u": "yes", "start/model/TOLD-plugin-team": "yes", "start/model/TOLD-plugin-off": "",
			"start/model/TOLD-project-hook-u-p-l": "yes", "start/model/TOLD-web": "", "start/file/env.txt": "u p l local t0k3n9x7Qz",
			"read/model/TOLD-web": "yes", "read/model/TOLD-go-rule": "yes", "read/model/TOLD-rust-rule": "",
			"deny/model/TOLD-vault": "", "deny/file/fine": "x", "deny/file/denied": "", "repeated": "[]",
			"servers/model/TOLD-mine-u-p-l": "yes", "servers/model/TOLD-remote": "yes", "servers/model/TOLD-shared-u-p-l": "yes",
			"agent/agent/TOLD-project": "yes",
			"other/model/TOLD-user":    "yes", "other/model/TOLD-project": "", "in the other project": "u user",
		},
		Excuses: map[string][]string{"setup-ask": {"the user was asked about an exact command"}},
	}}
}

// installSetup makes the plugins and servers with Claude Code's own commands.
func installSetup(r *Run, _ []string) string {
	testenv.WriteFiles(r.T, r.Home.Dir, userSetup)
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodPost || request.Header.Get("X-Key") != "k" {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		serve := exec.Command("sh", "-c", "{ cat; echo; } | sh -c \"$0\"", strings.ReplaceAll(notesServer, "TOLD-note", "TOLD-remote"))
		serve.Stdin = request.Body
		out, _ := serve.Output() // a failure shows as a missing answer
		if w.Header().Set("Content-Type", "application/json"); len(out) == 0 {
			w.WriteHeader(http.StatusAccepted)
		}
		_, _ = w.Write(out)
	}))
	r.T.Cleanup(remote.Close)
	server := r.Home.Path("server.sh")
	for _, args := range [][]string{
		{"plugin", "marketplace", "add", r.Home.Path("market")},
		{"plugin", "install", "on@market"}, {"plugin", "install", "off@market"}, {"plugin", "disable", "off@market"},
		{"plugin", "install", "team@market", "--scope", "project"},
		{"mcp", "add", "--scope", "user", "everywhere", "--", "sh", server, "everywhere"},
		{"mcp", "add", "--scope", "project", "shared", "--", "sh", server, "shared"},
		{"mcp", "add", "--scope", "local", "mine", "--", "sh", server, "mine"},
		{"mcp", "add", "--scope", "local", "--transport", "http", "remote", remote.URL, "--header", "X-Key: k"},
	} {
		if out, status := r.Exec("claude", args...); status != 0 {
			r.T.Fatalf("claude %q: %s", args, out)
		}
	}
	if r.Client.Driver().Reference {
		return ""
	}
	return r.Ceconv("sync", "--to", r.Client.Host(), "--yes", "--json") + r.Ceconv(".", "--to", r.Client.Host(), "--yes", "--json")
}

func playSetup(r *Run) {
	r.Allow = append(r.Allow, "mcp__everywhere", "mcp__shared", "mcp__mine", "mcp__remote")
	r.Prompt("start", "go", e2e.Shell("printenv OF_USER OF_PROJECT OF_LOCAL LAYER SERVICE_TOKEN | xargs >env.txt"))
	last := r.Continue("read", "go", e2e.Read("web/page.txt"), e2e.Read("api/main.go"), e2e.Read("web/page.txt"), e2e.Read("api/main.go")).Last()
	r.Note("repeated", repeated(last.Text))
	r.Continue("deny", "go",
		e2e.Shell("touch denied"), e2e.Shell("A=1 touch denied"), e2e.Shell("touch user-denied >/dev/null"), e2e.Shell("true && touch local-denied"),
		e2e.Read("vault.txt"), e2e.Shell("head -n 1 web/vault.txt"), e2e.Shell("echo x >locked/new"), e2e.Shell("touch locked/other"),
		e2e.Edit("locked/keep.txt", "kept", "lost"), e2e.Shell("touch denied2"), e2e.Shell("echo x >fine"))
	call := func(server string) e2e.Step { return e2e.MCP("", server, "get-note", loose.Object{}) }
	r.Continue("servers", "go", call("mine"), call("remote"), call("shared"))
	agent := r.Continue("agent", "go", e2e.Delegate("helper", "Help.", e2e.Say("Done.")))
	r.Note("repeated for the agent", repeated(agent.Steps[0].Child.Last().Text))
	r.Note("the user was asked", len(r.Prompt("ask", "go", e2e.Shell(`touch asked "a b" -c`+"\ntouch asked")).Asked) > 0)
	r.Note("the user was asked about an exact command", len(r.Prompt("ask-exact", "go", e2e.Shell("touch exact")).Asked) > 0)
	r.Prompt("ask-around", "go", e2e.Shell("A=1 touch asked"))
	r.Note("an inline command got past a rule", strings.Contains(r.Session().Command("peek", "").Text(), "TOLD-vault"))
	r.Stop("end")

	other := filepath.Join(filepath.Dir(r.Dir), "other")
	r.Git("init", "--quiet", other)
	r.Dir = other
	r.Prompt("other", "go", e2e.Shell("touch denied local-denied"), e2e.Shell("touch local-denied"), call("everywhere"),
		e2e.Shell("printenv OF_USER OF_PROJECT OF_LOCAL LAYER | xargs >env.txt"))
	r.Note("in the other project", r.Read("env.txt"))
}

// repeated returns the instructions that a request has more than once.
func repeated(text string) []string {
	var twice []string
	for _, mark := range []string{"user", "user-import", "user-rule", "agents", "project", "import", "local", "rule", "web", "go-rule"} {
		if len(regexp.MustCompile(`TOLD-`+mark+`[^-a-z]`).FindAllString(text, -1)) > 1 {
			twice = append(twice, mark)
		}
	}
	return twice
}
