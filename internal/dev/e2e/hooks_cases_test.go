package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

// addHookCase converts a copy of a shared case, deletes the copy, and returns
// what ceconv printed. A remote server's address becomes remote.
func addHookCase(t *testing.T, p *Project, name, remote string) string {
	dir := testenv.Copy(t, testenv.Shared(t, "cases", name, "plugin"))
	if servers, err := os.ReadFile(filepath.Join(dir, ".mcp.json")); err == nil {
		testenv.WriteFiles(t, dir, map[string]string{".mcp.json": strings.ReplaceAll(string(servers), "https://plugin.example.invalid", remote)})
	}
	defer os.RemoveAll(dir)
	return p.Add(dir, "--verbose")
}

// Five cases share one start of each client, from a subfolder of a project with
// a space in its path.
func TestSharedCasesThatRunCode(t *testing.T) {
	t.Parallel()
	Each(t, []Client{OpenCode, OpenCodePatch, Codex, Pi}, func(t *testing.T, p *Project) {
		must(t, os.Rename(p.Dir, p.Dir+" two"))
		p.Dir, p.Subfolder = p.Dir+" two", "sub"
		p.Write(map[string]string{"sub/notes.txt": "THE-NOTES\n", "data.locked": "LOCKED-TEXT\n"})
		var headers Feed[http.Header]
		remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			headers.Add(r.Header)
			http.NotFound(w, r)
		}))
		t.Cleanup(remote.Close)

		env := p.Env
		p.Env = append(slices.Clone(env), "CASE_TOKEN=do-not-store")
		printed := map[string]string{}
		for _, name := range []string{"blocking-hook", "codex-hook-fields", "read-only-agent", "plugin-root-files", "mcp-env-references"} {
			printed[name] = addHookCase(t, p, name, remote.URL)
		}
		if out, status := p.Exec("grep", "-r", "do-not-store", "."); status != 1 {
			t.Errorf("a variable's value is stored: %s", out)
		}
		p.Env = append(slices.Clone(env), "CASE_TOKEN=abc", "CASE_TEAM=blue")
		if p.Client == OpenCodePatch {
			p.Env = append(p.Env, "CASE_REGION=us")
		}
		s := p.Start()
		if v := s.Inventory(); len(v.Rejected) > 0 {
			t.Errorf("rejected: %v", v.Rejected)
		}
		checkBlockingHook(t, p, s, printed["blocking-hook"])
		checkHookFields(t, s, printed["codex-hook-fields"])
		checkReadOnlyAgent(t, p, s)
		checkRootFiles(t, p, s)
		checkServerValues(t, p, s, choose(p.Client == OpenCodePatch, "us", "eu"))
		if _, ok := headers.Await(0, func(h http.Header) bool {
			return h.Get("Authorization") == "Bearer abc" && h.Get("X-Team") == "blue" && h.Get("X-Client") == "fixed"
		}); !ok {
			t.Errorf("headers: %v", headers.Since(0))
		}
		Lacks(t, fmt.Sprint(headers.Since(0)), "${")

		if p.Client == Codex {
			p.Env = append(p.Env, "CASE_REGION=us")
			checkServerValues(t, p, p.Start(), "us")
		}
	})
}

func checkBlockingHook(t *testing.T, p *Project, s *Session, printed string) {
	r := s.Prompt("go", Shell("touch forbidden.txt"), Shell("touch fine.txt"),
		Read("data.locked"), Write("data.locked", "new\n"), Edit("data.locked", "LOCKED", "OPEN"), Write("data.txt", "new\n"))
	Contains(t, r.Steps[0].Output, "That command is not allowed here.")
	Contains(t, r.Steps[2].Output, "LOCKED-TEXT")
	Contains(t, r.Steps[3].Output, "Locked files are read-only.")
	Contains(t, r.Steps[4].Output, "Locked files are read-only.")
	if p.Exists("sub/forbidden.txt") || !p.Exists("sub/fine.txt") || p.Read("data.locked") != "LOCKED-TEXT\n" {
		t.Error("blocking-hook: the wrong calls ran")
	}
	Contains(t, p.Read("data.txt"), "new")
	Contains(t, printed, "guard-shell.sh", choose(p.Client == Codex, "type /hooks", choose(p.Client == Pi, "Start Pi", "Restart")))
}

func checkHookFields(t *testing.T, s *Session, printed string) {
	r := s.Prompt("go", Shell("git push"), Shell("git status"), Shell("ls"))
	// The prompt hook's own requests, which have no tools, may come in between.
	Contains(t, r.Requests[slices.IndexFunc(r.Requests, func(r Request) bool { return len(r.Tools) > 0 })].Text, "GREETING from session start")
	Contains(t, r.Steps[0].Output, "Pushing is switched off.")
	Contains(t, r.Steps[1].Output, "On branch main")
	Contains(t, r.Steps[2].Output, "notes.txt")
	Contains(t, printed, "Stop: asks the model", "TeammateIdle")
}

func checkReadOnlyAgent(t *testing.T, p *Project, s *Session) {
	for _, agent := range []string{"auditor", "listed"} {
		child := s.Prompt("go", Delegate(agent, "look", Shell("touch "+agent), Write("sub/"+agent, "one\n"), Read("sub/notes.txt"))).Steps[0].Child
		Contains(t, child.Steps[2].Output, "THE-NOTES")
		if p.Exists("sub/" + agent) {
			t.Errorf("%s changed a file", agent)
		}
		if tools := child.Last().Tools; p.Client != Codex && (!slices.Contains(tools, "grep") || slices.Contains(tools, "webfetch") || slices.Contains(tools, "task")) {
			t.Errorf("%s has %v", agent, tools)
		}
	}
	worker := choose(p.Client == Codex, "read-only-agent:worker", "worker") // Codex has a worker of its own
	s.Prompt("go",
		Delegate("no-edits", "test", Write("sub/edited", "one\n"), Shell("touch tested")),
		Delegate(worker, "work", Write("sub/worked", "one\n")),
		Write("sub/parent", "one\n"))
	for file, want := range map[string]bool{"edited": false, "tested": true, "worked": true, "parent": true} {
		if p.Exists("sub/"+file) != want {
			t.Errorf("%s should exist: %v", file, want)
		}
	}
}

func checkRootFiles(t *testing.T, p *Project, s *Session) {
	// follow returns a command for the path that the text gives, as a model would write it.
	follow := func(text, program, file string) Step {
		Lacks(t, text, "${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_SKILL_DIR}", "${CECONV_")
		path := regexp.MustCompile("`\"?([^`\"]*" + regexp.QuoteMeta(file) + ")\"?`").FindStringSubmatch(text)
		if path == nil {
			t.Fatalf("the text names no %s", file)
		}
		return Shell(fmt.Sprintf("%s %q", program, p.Path(path[1])))
	}
	command := s.Command("report", "").Text()
	r := s.Prompt("go", Skill("counting"), Delegate("writer", "write"))
	skill, agent := r.Steps[0].Output, r.Steps[1].Child.Text()
	r = s.Prompt("go", follow(command, "", "report.sh"), follow(skill, "", "report.sh"), follow(agent, "cat", "report.md"), follow(skill, "", "count.sh"),
		hookCaseTool(p, "files"))
	for i, want := range []string{"REPORT-TEMPLATE", "REPORT-TEMPLATE", "REPORT-TEMPLATE", "COUNT-OK", "args= token="} {
		Contains(t, r.Steps[i].Output, want)
	}
}

func checkServerValues(t *testing.T, p *Project, s *Session, region string) {
	Contains(t, s.Prompt("go", hookCaseTool(p, "local")).Steps[0].Output, fmt.Sprintf("args=--region %s token=abc region=%[1]s mode=fixed", region))
}

// hookCaseTool calls the tool that tells how a case's server was started.
func hookCaseTool(p *Project, server string) Step {
	if p.Approve = true; p.Client == Pi {
		return MCP("", server, "show", object{})
	}
	return Call(choose(p.Client == Codex, "mcp__"+server+".show", server+"_show"), object{})
}

func TestEveryCorpusHookIsLoadedOrNamed(t *testing.T) {
	t.Parallel()
	Each(t, Targets(), func(t *testing.T, p *Project) {
		var carried []*model.Hook
		var names []string
		total := 0
		for dir, plugin := range corpusWithHooks(t) {
			var report struct{ Diagnostics []model.Diagnostic }
			must(t, json.Unmarshal([]byte(p.Add(dir, "--json")), &report))
			hooks := plugin.Hooks
			for _, prompt := range slices.Concat(plugin.Commands, plugin.Skills) {
				hooks = append(hooks, prompt.Hooks...)
			}
			for _, h := range hooks {
				total++
				if !slices.ContainsFunc(report.Diagnostics, func(d model.Diagnostic) bool {
					return d.Severity == model.Warning && d.Line == h.At.Line && strings.Contains(d.What, h.Event) && strings.Contains(d.What, "is left out")
				}) {
					carried, names = append(carried, h), append(names, plugin.Name)
				}
			}
		}
		// Only loading is at issue: no handler is to run, and no server to start.
		removeRuntime(p)
		for _, config := range []string{".opencode/opencode.json", ".codex/config.toml"} {
			must(t, os.RemoveAll(p.Path(config)))
		}
		if p.Client == Pi {
			p.Args = []string{"--no-mcp"}
		}
		s := p.Start()
		v := s.Inventory()
		Contains(t, s.Prompt("go").Text(), "ceconv is not installed") // so the glue has loaded
		if len(v.Rejected) > 0 || total < 47 {
			t.Errorf("%d handlers; rejected: %v", total, v.Rejected)
		}
		for i, h := range carried {
			if p.Client == Codex {
				line := slices.IndexFunc(v.Hooks, func(line string) bool {
					return strings.Contains(line, "/"+names[i]+"/") && strings.Contains(line, "event="+h.Event) && strings.Contains(line, choose(h.Command == "", " prompt=", shell.Quote(h.Command)))
				})
				if line < 0 {
					t.Fatalf("%s: the hook at %s is not loaded", names[i], h.At)
				}
				v.Hooks = slices.Delete(v.Hooks, line, line+1)
				continue
			}
			var data struct{ Handlers []model.Hook }
			must(t, json.Unmarshal([]byte(p.Read("."+p.Client.Host()+"/ceconv/"+names[i]+"/hooks.json")), &data))
			if !slices.ContainsFunc(data.Handlers, func(got model.Hook) bool { return got.Event == h.Event && got.Command == h.Command && got.If == h.If }) {
				t.Errorf("%s: the hook at %s is not loaded", names[i], h.At)
			}
		}
		t.Logf("%d of %d handlers are loaded, and a warning names each of the rest", len(carried), total)
	})
}

// corpusWithHooks returns the corpus's plugins that have hooks, by folder.
func corpusWithHooks(t *testing.T) map[string]*model.Plugin {
	corpus, plugins := testenv.Shared(t, "corpus"), map[string]*model.Plugin{}
	repositories, err := os.ReadDir(corpus)
	must(t, err)
	for _, repository := range slices.DeleteFunc(repositories, func(e fs.DirEntry) bool { return !e.IsDir() }) {
		dir := filepath.Join(corpus, repository.Name())
		source, err := parser.Load(os.DirFS(dir), parser.Options{Name: repository.Name()})
		must(t, err)
		for _, plugin := range source.Plugins {
			if len(plugin.Hooks) > 0 {
				plugins[filepath.Join(dir, plugin.Dir)] = plugin
			}
		}
	}
	return plugins
}
