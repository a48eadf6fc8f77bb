package install

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

type files = map[string]string

func TestLifeCycle(t *testing.T) {
	s := newSite(t, "opencode", nil)
	v1 := plugin("p", files{"agents/a.md": "1", "skills/s/x/run.sh": "#!1", "ceconv/p/files/f": "1", "ceconv/p/files/d/f": "1"}, server(s.Host.Name, "docs", "1"))
	v1.Bundle.Effects = []emit.Effect{{Kind: "server", Name: "docs", Detail: "1"}}
	plan := s.install(v1)
	equal(t, plan.Configs[0].Action, Create)
	equal(t, strings.Contains(plan.Configs[0].Diff(), "+    \"docs\": {\n"), true)
	equal(t, s.snapshot()[".opencode/skills/s/x/run.sh"][:4], "-rwx")

	s.fault = func() error { return errors.New("a second run must not write") }
	equal(t, s.install(v1).Drift(), false)
	s.fault = nil

	// A file becomes a folder, a folder a file, and a skill goes.
	v2 := plugin("p", files{"agents/a.md": "2", "ceconv/p/files/f/g": "2", "ceconv/p/files/d": "2"}, server(s.Host.Name, "wiki", "2"))
	v2.Bundle.Effects = []emit.Effect{v1.Bundle.Effects[0], {Kind: "hook", Name: "Stop", Detail: "x"}}
	equal(t, s.install(v2).Plugins[0].NewEffects, "[{hook Stop x }]")
	fresh := anotherSite(t, s.Host.Name, nil)
	fresh.install(v2)
	sameTree(t, fresh.snapshot(), s.snapshot())

	s.remove("p")
	sameTree(t, files{}, s.snapshot())
	s.refuses("not-installed", Request{Remove: []string{"p"}})
}

func TestEditsAreKeptUntilForced(t *testing.T) {
	s := newSite(t, "codex", nil)
	version := func(v string, timeout int) Install {
		return plugin("p", files{"agents/a.toml": v, "agents/b.toml": v}, server(s.Host.Name, "docs", v), hook("Stop", "check", timeout))
	}
	s.install(version("1", 1))
	s.write(files{"agents/a.toml": "mine"})
	must(t, os.Remove(s.path("agents/b.toml")))
	s.replace(codexConfig, "'1'", "'1' # mine")
	s.replace(codexHooks, `"timeout": 1`, `"timeout": 99`)
	status, err := s.open().Status()
	must(t, err)
	equal(t, status[0].Edited, "[agents/a.toml config.toml#/mcp_servers/docs hooks.json#/hooks/Stop]")
	equal(t, status[0].Missing, "[agents/b.toml]")

	for range 2 {
		plan := s.install(version("2", 2))
		equal(t, rules(plan), "edit-kept agents/a.toml, edit-kept mcp_servers.docs, edit-kept hooks.Stop")
		equal(t, plan.Drift(), true)
	}
	equal(t, s.read("agents/a.toml")+s.read("agents/b.toml"), "mine2")
	equal(t, s.hookOrder(), "[check]")

	s.Force = true
	backup := s.install(version("2", 2)).Backup
	equal(t, testenv.ReadFile(t, backup, "agents/a.toml"), "mine")
	equal(t, strings.Contains(testenv.ReadFile(t, backup, codexConfig), "# mine"), true)
	equal(t, strings.Contains(testenv.ReadFile(t, backup, codexHooks), "99"), true)
	fresh := anotherSite(t, s.Host.Name, nil)
	fresh.install(version("2", 2))
	sameTree(t, fresh.snapshot(), s.snapshot())
}

func TestClashes(t *testing.T) {
	s := newSite(t, "opencode", files{"plugins/p.js": "mine", "skills/s": "a file"})
	text := s.refuses("foreign-file", installing(plugin("p", files{"plugins/p.js": "x", "agents/a.md": "x"})))
	equal(t, strings.Contains(text, "--force") && strings.Contains(text, "Bun CLI"), true)
	s.refuses("foreign-file", installing(plugin("p", files{"skills/s/SKILL.md": "x"})))
	s.refuses("not-ownable", installing(plugin("p", files{"../x": "x"})))
	s.refuses("plugin-name-taken", installing(plugin("p", nil), plugin("P", nil)))

	s.install(plugin("p", files{"agents/a.md": "p"}))
	other := plugin("p", files{"agents/a.md": "other"})
	other.Source = "https://example.test/other"
	s.refuses("other-source", installing(other))
	s.Force = true
	s.refuses("contested-file", installing(plugin("q", files{"agents/a.md": "q"})))
	equal(t, rules(s.install(other)), "other-source ")
}

func TestWhatTheUserHadAlreadyStaysTheirs(t *testing.T) {
	s := newSite(t, "opencode", files{
		"agents/a.md": "same", openCodeConfig: `{"mcp": {}, "permission": {"read": "allow", "edit": "ask", "bash": {"git push *": "deny"}}}`,
	})
	must(t, os.Mkdir(s.path("skills"), 0o755))
	before := s.snapshot()
	p := plugin("p", files{"agents/a.md": "same", "skills/s/SKILL.md": "x"},
		server(s.Host.Name, "docs", "1"), allow("read"), allow("edit"), allow("edit", "*.md"), allow("bash", "git *"), allow("bash", "ls *"))
	equal(t, rules(s.install(p)), "entry-skipped permission.edit, entry-skipped permission.edit.*.md, entry-skipped permission.bash.git *")
	equal(t, strings.Contains(s.read(openCodeConfig), `"ls *"`), true)
	equal(t, s.install(p).Drift(), false)
	s.remove("p")
	sameTree(t, before, s.snapshot())
}

func TestAPermissionChangesShape(t *testing.T) {
	s := newSite(t, "opencode", nil)
	for _, entry := range []emit.Entry{allow("bash", "git *"), allow("bash"), allow("bash", "ls *")} {
		equal(t, rules(s.install(plugin("p", nil, entry))), "")
		equal(t, s.install(plugin("p", nil, entry)).Drift(), false)
	}
	s.remove("p")
	sameTree(t, files{}, s.snapshot())
}

func TestASharedLineGoesWithItsLastOwner(t *testing.T) {
	s := newSite(t, "claude", files{gitIgnore: "mine"})
	line := emit.Entry{File: gitIgnore, Append: true, Value: json.RawMessage(`"*.local.*"`)}
	s.install(plugin("p", files{"skills/p/.claude-plugin/plugin.json": "{}"}, line))
	s.install(plugin("q", files{"skills/q/.mcp.json": "{}"}, line))
	s.remove("p")
	equal(t, s.read(gitIgnore), "mine\n*.local.*")
	s.remove("q")
	equal(t, sortedKeys(s.snapshot()), "[.claude .claude/.gitignore]")
	equal(t, s.read(gitIgnore), "mine")
}

func TestHooksNeverMove(t *testing.T) {
	s := newSite(t, "codex", handWritten("codex"))
	before := s.snapshot()
	s.install(plugin("p", nil, hook("Stop", "p1", 1), hook("Stop", "p2", 1)), plugin("q", nil, hook("Stop", "q", 1)))
	equal(t, s.hookOrder(), "[mine p1 p2 q]")
	s.install(plugin("p", nil, hook("Stop", "p0", 1), hook("Stop", "p2", 1), hook("Stop", "p3", 1)))
	equal(t, s.hookOrder(), "[mine p0 p2 q p3]")
	s.remove("p")
	equal(t, s.hookOrder(), "[mine   q]")
	s.install(plugin("r", nil, hook("Stop", "r", 1)))
	equal(t, s.hookOrder(), "[mine r  q]")
	s.remove("q", "r")
	sameTree(t, before, s.snapshot())
}

func TestAHooksFileThatCodexIgnoresIsNamed(t *testing.T) {
	for _, text := range []string{`{"_managed": {}}`, "{} // mine", "\uFEFF{}"} {
		s := newSite(t, "codex", files{codexHooks: text})
		equal(t, rules(s.install(plugin("p", nil, hook("Stop", "p", 1)))), "hooks-file-ignored hooks.json")
		status, err := s.open().Status()
		must(t, err)
		equal(t, strings.HasPrefix(status[0].HooksProblem, "Codex ignores hooks.json"), true)
	}
}

func TestABrokenConfigStopsTheRun(t *testing.T) {
	for host, name := range map[string]string{"opencode": "../opencode.jsonc", "codex": codexConfig} {
		s := newSite(t, host, files{name: "\n\n{ = }"})
		text := s.refuses("bad-config", installing(plugin("p", files{"agents/a": "x"})))
		equal(t, strings.HasPrefix(text, s.path(name)+":3: "), true)
	}
}

func TestAConfigNeverOutgrowsWhatCanBeRead(t *testing.T) {
	for url, want := range map[string]string{strings.Repeat("x", maxParsed): "4 MiB", strings.Repeat(".", 200000): "100,000 keys"} {
		text := newSite(t, "codex", nil).refuses("limit", installing(plugin("p", nil, server("codex", "docs", url))))
		equal(t, strings.Contains(text, want), true)
	}
}

func TestAConfigChangedDuringTheRunIsNotOverwritten(t *testing.T) {
	s := newSite(t, "codex", files{codexConfig: "a = 1\n"})
	s.fault = func() error { return os.WriteFile(s.path(codexConfig), []byte("a = 2\n"), 0o644) }
	if _, err := s.try(installing(plugin("p", nil, server(s.Host.Name, "docs", "1")))); err == nil {
		t.Error("no error")
	}
	equal(t, s.read(codexConfig), "a = 2\n")
}

func TestConfigModes(t *testing.T) {
	s := newSite(t, "codex", files{codexHooks: "{}"})
	must(t, os.Chmod(s.path(codexHooks), 0o660))
	s.run(Request{Private: true, Install: []Install{plugin("p", nil, server(s.Host.Name, "docs", "SECRET"), hook("Stop", "p", 1))}})
	tree := s.snapshot()
	equal(t, tree[".codex/config.toml"][:10]+tree[".codex/hooks.json"][:10], "-rw--------rw-rw----")
	equal(t, strings.Contains(s.read("ceconv/p/record.json"), "SECRET"), false)
}

func TestAFreshCloneHasNoDrift(t *testing.T) {
	s := newSite(t, "opencode", handWritten("opencode"))
	p := plugin("p", files{"agents/a.md": "one\ntwo\n", "skills/s/run.sh": "#!x"}, server(s.Host.Name, "docs", "1"))
	p.Options = json.RawMessage(`{"only":["a"]}`)
	s.install(p)

	home := testenv.SetHome(t)
	s.Project = testenv.Copy(t, s.Project)
	s.Root, s.ReadOnly = filepath.Join(s.Project, ".opencode"), true
	// What OpenCode adds, and what git does on Windows.
	s.write(files{gitIgnore: "x", "package.json": "{}", "node_modules/x/SKILL.md": "x", "agents/a.md": "one\r\ntwo\r\n"})
	s.replace("opencode.jsonc", "{", `{"$schema": "s",`)
	equal(t, s.install(p).Drift(), false)
	must(t, os.Chmod(s.path("skills/s/run.sh"), 0o644))
	equal(t, s.install(p).Drift(), true)
	sameTree(t, files{}, snapshot(t, home.Dir))
}

func TestEntriesStayInTheFileThatHasThem(t *testing.T) {
	s := newSite(t, "opencode", files{"opencode.jsonc": "{}"})
	s.install(plugin("p", nil, server(s.Host.Name, "docs", "1")))
	s.write(files{openCodeConfig: "{ }"})
	s.remove("p")
	equal(t, s.read("opencode.jsonc")+s.read(openCodeConfig), "{}{ }")
}

func TestCopiedFiles(t *testing.T) {
	s := newSite(t, "codex", nil)
	source := fstest.MapFS{"large": {Data: []byte(strings.Repeat("x", 3*bufferSize))}, "small": {Data: []byte("x")}, "empty": {}}
	p := plugin("p", nil)
	for name := range source {
		p.Bundle.Files = append(p.Bundle.Files, emit.File{Path: "ceconv/p/files/" + name, FS: source, Source: name})
	}
	s.install(p)
	for name, f := range source {
		equal(t, s.read("ceconv/p/files/"+name) == string(f.Data), true)
	}
	equal(t, s.install(p).Drift(), false)
	delete(source, "small")
	s.refuses("unreadable-source", installing(p))
}
