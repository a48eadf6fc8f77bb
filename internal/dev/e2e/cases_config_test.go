package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestCaseCodexServerNameTaken(t *testing.T) {
	const name = "codex-server-name-taken"
	eachCase(t, name, func(t *testing.T, p *Project, printed string) {
		wantUserFilesKept(t, p, treeOf(t, caseFolder(t, name, "before")))
		wantNoChangeAgain(t, p, caseFolder(t, name, "plugin"))

		s := p.Start()
		if v := cleanInventory(t, s); p.Client == Pi { // the user's servers are in the other hosts' files
			wantNames(t, "servers", v.Servers, "docs", "tickets", "wiki")
			return
		}
		servers, users := effectiveServers(t, s), map[string]string{"docs": "my-docs-server"}
		if p.Client == Codex {
			users["wiki"] = "mine.example.invalid/wiki"
			Contains(t, servers["docs"], "DOCS_LANG")
		}
		Contains(t, servers["tickets"], "plugin.example.invalid/tickets")
		for server, value := range users {
			Contains(t, servers[server], value)
			Lacks(t, servers[server], "plugin.example")
			Contains(t, printed, nameWith(t, servers, "plugin.example.invalid/"+server))
		}
	})
}

func TestCaseCommentedOpenCodeConfig(t *testing.T) {
	t.Parallel()
	const name = "commented-opencode-config"
	config := treeOf(t, caseFolder(t, name, "before"))["opencode.jsonc"]
	for _, file := range []string{"opencode.jsonc", "opencode.json"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			Each(t, Targets(), func(t *testing.T, p *Project) {
				p.Write(map[string]string{file: config})
				p.Add(caseFolder(t, name, "plugin"))
				wantUserFilesKept(t, p, map[string]string{file: config})
				wantNoChangeAgain(t, p, caseFolder(t, name, "plugin"))

				s := p.Start()
				v := cleanInventory(t, s)
				if p.Client != OpenCode {
					wantNames(t, "servers", v.Servers, "tickets")
					return
				}
				wantNames(t, "servers", v.Servers, "notes", "tickets")
				Contains(t, effectiveServers(t, s)["notes"], "https://mine.example.invalid//notes", `"enabled":false`)
				settings := v.Config
				if got := encode([]any{at(settings, "permission"), at(settings, "share")}); got != `[{"bash":"ask"},"disabled"]` {
					t.Errorf("the user's permissions and sharing became %s", got)
				}
				if r := s.Command("triage", "", Shell("touch ran")); len(r.Asked) != 1 || p.Exists("ran") {
					t.Errorf("the shell did not ask first: %q", r.Asked)
				}
			})
		})
	}
}

// wantUserFilesKept checks that the user's files are whole. Only the host's own
// config may have gained lines.
func wantUserFilesKept(t *testing.T, p *Project, before map[string]string) {
	t.Helper()
	for file, text := range before {
		rest := p.Read(file)
		if !strings.Contains(file, p.Client.Host()) && rest != text {
			t.Errorf("%s, another host's file, became:\n%s", file, rest)
		}
		for line := range strings.Lines(text) {
			var found bool
			if _, rest, found = strings.Cut(rest, strings.TrimSuffix(line, "\n")); !found {
				t.Fatalf("%s has lost or moved %q:\n%s", file, line, p.Read(file))
			}
		}
	}
}

// wantNoChangeAgain checks the project, and the home, where backups would be.
func wantNoChangeAgain(t *testing.T, p *Project, source string) {
	t.Helper()
	project, home := treeOf(t, p.Dir), treeOf(t, p.Home.Dir)
	p.Add(source)
	if !maps.Equal(project, treeOf(t, p.Dir)) {
		t.Error("converting again changed the project")
	}
	wantNames(t, "files in the home", slices.Collect(maps.Keys(treeOf(t, p.Home.Dir))), slices.Collect(maps.Keys(home))...)
}

// effectiveServers returns each server's settings as the client has merged them.
func effectiveServers(t *testing.T, s *Session) map[string]string {
	t.Helper()
	servers, p := map[string]string{}, s.project
	if p.Client == OpenCode {
		for name, server := range s.Inventory().Config["mcp"].(object) {
			servers[name] = encode(server)
		}
		return servers
	}
	must(t, os.WriteFile(p.Home.Path(".codex", "config.toml"), fmt.Appendf(nil, "projects.%q.trust_level = 'trusted'\n", p.Dir), 0o600))
	var list []any
	out := p.succeed("codex", []string{"mcp", "list", "--json"})
	must(t, json.Unmarshal([]byte(out), &list))
	for _, server := range list {
		servers[textAt(server, "name")] = encode(server)
	}
	return servers
}
