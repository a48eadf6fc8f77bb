package differential

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hosts"
	"github.com/ceconv/ceconv/parser"
)

// In these scenarios an author packs the plugins, and a user who has no ceconv installs
// them from git with the host's own command.
func packageScenarios() []Scenario {
	live := liveScenarios()[0]
	live.Name, live.Excuses = "packed-live-plugins", maps.Collect(maps.All(live.Excuses))
	// commit-commands has no hook, so its package has no runtime that could run inline commands.
	live.Excuses["package-inline"] = []string{"commit/model/*"}
	all := []Scenario{live, packedStarter(), packedCorpusPlugin()}
	for i := range all {
		all[i].Install, all[i].Clients = installPackage, packingClients
	}
	return all
}

func packingClients() []e2e.Client {
	return slices.DeleteFunc(e2e.Targets(), func(c e2e.Client) bool {
		return !slices.ContainsFunc(hosts.All(), func(h emit.Host) bool { return h.Name == c.Host() && h.Package != nil })
	})
}

// installPackage packs one plugin in its own folder, and several as a marketplace. The
// home has a space in its name, but not for Claude Code, which quotes no path for a hook.
func installPackage(r *Run, plugins []string) string {
	if r.Client.Driver().Reference {
		r.OnPath()
		return Convert(r, plugins)
	}
	home := r.beside("Ann's home")
	r.must(os.Rename(r.Home.Dir, home))
	r.Home.Dir = home
	repository := plugins[0]
	if len(plugins) > 1 {
		repository = testenv.TempDir(r.T)
		var entries []loose.Object
		for _, dir := range plugins {
			source, err := parser.Load(os.DirFS(dir), parser.Options{Dir: "."})
			r.must(err)
			name := source.Plugins[0].Name
			r.must(os.Rename(dir, filepath.Join(repository, name)))
			entries = append(entries, loose.Object{"name": name, "source": "./" + name})
		}
		testenv.WriteFiles(r.T, repository, map[string]string{".claude-plugin/marketplace.json": loose.Encode(loose.Object{"name": "shop", "plugins": entries})})
	}
	printed := r.InstallPackage(repository)
	if _, status := r.Exec("sh", "-c", `command -v ceconv || ls "$XDG_DATA_HOME/ceconv/bin"`); status == 0 {
		testenv.Missing(r.T, "needs a machine with no ceconv on PATH")
	}
	return printed
}

// tooled has what needs a path: a server, a skill's script, and a hook that does not quote its folder.
var tooled = Made("tooled", map[string]string{
	".claude-plugin/plugin.json": `{"name": "tooled", "userConfig": {"tone": {"type": "string", "title": "Tone", "description": "How.", "default": "TOLD-default"}}}`,
	"hooks/hooks.json":           Hooks(Hook{Event: "PreToolUse", Matcher: "Write", Command: `${CLAUDE_PLUGIN_ROOT}/hooks/bare.sh`}),
	"hooks/bare.sh":              "#!/bin/sh\nif grep -q 'file_path[^,]*bare'; then . \"$CLAUDE_PLUGIN_ROOT/lib/say.sh\"; exit 2; fi\n",
	"lib/say.sh":                 "echo TOLD-bare >&2\n",
	"commands/count.md":          "---\ndescription: Counts.\n---\nRun \"${CLAUDE_PLUGIN_ROOT}/scripts/count.sh\" for $ARGUMENTS.\n",
	"scripts/count.sh":           "#!/bin/sh\necho TOLD-counted\n",
	".mcp.json":                  `{"mcpServers": {"db": {"command": "${CLAUDE_PLUGIN_ROOT}/server.sh", "env": {"TONE": "${user_config.tone}"}}}}`,
	"server.sh": `#!/bin/sh
while read -r line; do
	id=$(printf %s "$line" | jq -c '.id // empty')
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"db","version":"1"}}' ;;
	*'"tools/list"'*) result='{"tools":[{"name":"ask","description":"Asks.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}' ;;
	*'"tools/call"'*) result="{\"content\":[{\"type\":\"text\",\"text\":\"$TONE $(cat notes.txt)\"}]}" ;;
	*) result='{}' ;;
	esac
	[ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
`,
})

func packedStarter() Scenario {
	const plan = "docs/plans/2026-03-01-feat-greeting-plan.md"
	return Scenario{
		Name:    "packed-starter",
		Plugins: []Plugin{warden, tooled, Folder("plugins/compound-engineering")},
		Files:   map[string]string{"notes.txt": "TOLD-notes\n", ".gitignore": "node_modules/\n.*.local.md*\n", plan: "# Greeting\n"},
		Play: func(r *Run) {
			testenv.Program(r.T, "jq")
			r.Allow = append(r.Allow, "mcp__plugin_tooled_db")
			r.Commit()
			playGuard(r)
			runScript := e2e.Decide(func(request e2e.Request) (e2e.Step, bool) {
				return e2e.Shell(loose.Captures(`Run ("[^"\n]*/count.sh")`, request.Text)[0]), true
			})
			r.Command("tools", "count", "TOLD-argument", runScript, e2e.Write("bare", "x\n"), e2e.MCP("tooled", "db", "ask", loose.Object{}))

			r.Approve = false
			// The starter's text and hooks both run ceconv, which only the package has.
			steps := r.Session().Command("lfg", "add a greeting", e2e.Skill("workflow-rules"),
				e2e.Shell("ceconv state start "+plan+" --mode yolo --scope small-enhancement"), e2e.Delegate("planner", "Plan it."),
				e2e.Shell("ceconv state set paused waiting"), e2e.Write(".env", "A=1\n")).Steps
			for name, fact := range map[string]bool{
				"the skill loads":             strings.Contains(steps[0].Output, "keeps the books"),
				"the model has ceconv":        strings.Contains(steps[1].Output, "Progress saved"),
				"secret-guard holds":          strings.Contains(steps[4].Output, "secret-guard") && !r.Exists(".env"),
				"spawn-check knows the agent": strings.Contains(steps[2].Output, "spawn-check refused"),
			} {
				r.Note(name, fact)
			}
		},
		Want: map[string]string{
			"guard/model/TOLD-command": "yes", "guard/model/TOLD-rule": "yes", "guard/model/TOLD-path": "yes",
			"limits/agent/TOLD-role": "yes", "limits/agent/TOLD-notes": "yes", "the agent changed something": "false",
			"tools/model/TOLD-argument": "yes", "tools/model/TOLD-counted": "yes", "tools/model/TOLD-bare": "yes", "tools/file/bare": "",
			"tools/model/TOLD-default": "yes", "tools/model/TOLD-notes": "yes",
			"the skill loads": "true", "the model has ceconv": "true", "secret-guard holds": "true", "spawn-check knows the agent": "true",
		},
	}
}

func packedCorpusPlugin() Scenario {
	folder := func(t testing.TB) string {
		return testenv.Shared(t, "corpus", "every-marketplace", "plugins", "compound-engineering")
	}
	return Scenario{
		Name:    "packed-compound-engineering",
		Plugins: []Plugin{func(t testing.TB) string { return testenv.Copy(t, folder(t)) }},
		Play: func(r *Run) {
			source, err := parser.Load(os.DirFS(folder(r.T)), parser.Options{})
			r.must(err)
			p, s := source.Plugins[0], r.Session()
			inventory := s.Inventory()
			has := func(names []string, name string) bool { return slices.Contains(names, p.Name+":"+name) }
			for _, prompt := range slices.Concat(p.Commands, p.Skills) {
				r.Note("the user has "+prompt.Name, prompt.ModelOnly || has(inventory.Commands, prompt.Name))
			}
			r.Note("servers", len(inventory.Servers))

			// A subagent that was not given its role is told where to read it.
			readRole := e2e.Decide(func(request e2e.Request) (e2e.Step, bool) {
				files := append(loose.Captures(`your role, read (.*\.md) and follow it`, request.Text), "")
				return e2e.Read(files[0]), files[0] != ""
			})
			var steps []e2e.Step
			agents := p.Agents[:3]
			for _, a := range agents {
				steps = append(steps, e2e.Delegate(a.Short, "THE-TASK", readRole, e2e.Say("THE-ANSWER")))
			}
			result := s.Command("workflows:plan", "THE-ARGUMENT", append(steps, e2e.Skill("brainstorming"))...)
			r.Note("the command arrives", strings.Contains(result.Requests[0].Text, "Transform feature descriptions") && strings.Contains(result.Requests[0].Text, "THE-ARGUMENT"))
			r.Note("the skill loads", strings.Contains(result.Steps[len(agents)].Output, "# Brainstorming"))
			for i, a := range agents {
				opening := loose.Captures(`(You are .{50})`, a.Body.Content)[0]
				r.Note("agent "+a.Short, strings.Contains(result.Steps[i].Child.Text(), opening) && strings.Contains(result.Steps[i].Output, "THE-ANSWER"))
			}
		},
		Want: map[string]string{
			"the user has workflows:review": "true", "servers": "1", "the command arrives": "true", "the skill loads": "true",
			"agent design-iterator": "true",
		},
	}
}
