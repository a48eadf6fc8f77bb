package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hosts"
	"github.com/ceconv/ceconv/model"
)

const (
	openCodeConfig = "opencode.json"
	codexConfig    = "config.toml"
	codexHooks     = "hooks.json"
	gitIgnore      = ".gitignore"
)

// A site is a project with one host's root. Its paths are from that root.
type site struct {
	Options
	t     testing.TB
	fault func() error
}

// newSite gives the test a scratch home too.
func newSite(t testing.TB, host string, files map[string]string) *site {
	testenv.SetHome(t)
	return anotherSite(t, host, files)
}

func anotherSite(t testing.TB, host string, files map[string]string) *site {
	project := testenv.TempDir(t)
	s := &site{t: t, Options: Options{Host: hosts.All()[slices.IndexFunc(hosts.All(), func(h emit.Host) bool { return h.Name == host })], Project: project, Root: filepath.Join(project, "."+host)}}
	s.write(files)
	return s
}

func (s *site) destination() Options {
	s.Env = env.Process()
	return s.Options
}

func (s *site) write(files map[string]string) { testenv.WriteFiles(s.t, s.Root, files) }
func (s *site) path(name string) string       { return filepath.Join(s.Root, name) }
func (s *site) read(name string) string       { return testenv.ReadFile(s.t, s.Root, name) }
func (s *site) snapshot() map[string]string   { return snapshot(s.t, s.Project) }

func (s *site) replace(name, old, with string) {
	s.t.Helper()
	if !strings.Contains(s.read(name), old) {
		s.t.Fatalf("no %q in %s", old, s.read(name))
	}
	s.write(map[string]string{name: strings.Replace(s.read(name), old, with, 1)})
}

func (s *site) link(name, target string) {
	must(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	must(s.t, os.Symlink(target, s.path(name)))
}

func (s *site) try(request Request) (*Plan, error) {
	d, err := Open(s.t.Context(), s.destination())
	if err != nil {
		return nil, err
	}
	defer d.Close()
	d.fault = s.fault
	plan, err := d.Plan(request)
	if err != nil || s.ReadOnly {
		return plan, err
	}
	return plan, plan.Apply(s.t.Context())
}

func (s *site) run(request Request) *Plan {
	s.t.Helper()
	plan, err := s.try(request)
	must(s.t, err)
	return plan
}

func (s *site) install(plugins ...Install) *Plan {
	s.t.Helper()
	return s.run(Request{Install: plugins})
}

func (s *site) remove(plugins ...string) {
	s.t.Helper()
	s.run(Request{Remove: plugins})
}

// refuses checks that a request fails by that rule and changes nothing.
func (s *site) refuses(rule string, request Request) (text string) {
	s.t.Helper()
	before := s.snapshot()
	_, err := s.try(request)
	d, _ := errors.AsType[model.Diagnostic](err)
	if d.Rule != rule || d.Why == "" || d.Fix == "" {
		s.t.Errorf("want %s, got %#v", rule, err)
	}
	sameTree(s.t, before, s.snapshot())
	return d.Error() + " " + d.Fix
}

func (s *site) open() *Destination {
	s.t.Helper()
	to := s.destination()
	to.ReadOnly = true
	d, err := Open(s.t.Context(), to)
	must(s.t, err)
	return d
}

// plugin returns a bundle of files. One that starts with "#!" can be run.
func plugin(name string, files map[string]string, entries ...emit.Entry) Install {
	b := &emit.Bundle{Entries: entries}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		b.Files = append(b.Files, emit.File{Path: path, Content: files[path], Executable: strings.HasPrefix(files[path], "#!")})
	}
	return Install{Origin: Origin{Plugin: name, Source: "../" + name}, Bundle: b}
}

func installing(plugins ...Install) Request { return Request{Install: plugins} }

func server(host, name, url string) emit.Entry {
	value := json.RawMessage(fmt.Sprintf(`{"url": %q}`, url))
	if host == "codex" {
		return emit.Entry{File: codexConfig, Key: []string{"mcp_servers", name}, Value: value}
	}
	return emit.Entry{File: openCodeConfig, Key: []string{"mcp", name}, Value: value}
}

func hook(event, command string, timeout int) emit.Entry {
	value := fmt.Sprintf(`{"hooks": [{"type": "command", "command": %q, "timeout": %d}]}`, command, timeout)
	return emit.Entry{File: codexHooks, Key: []string{"hooks", event}, Append: true, Value: json.RawMessage(value)}
}

func allow(key ...string) emit.Entry {
	return emit.Entry{File: openCodeConfig, Key: append([]string{"permission"}, key...), Value: json.RawMessage(`"allow"`)}
}

// hookOrder returns the command of each Stop group, or "" for none.
func (s *site) hookOrder() []string {
	var file struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if data, err := os.ReadFile(s.path(codexHooks)); err == nil {
		must(s.t, json.Unmarshal(data, &file))
	}
	commands := make([]string, len(file.Hooks["Stop"]))
	for i, group := range file.Hooks["Stop"] {
		for _, h := range group.Hooks {
			commands[i] += h.Command
		}
	}
	return commands
}

// snapshot returns the mode and content of all that is under dir.
func snapshot(t testing.TB, dir string) map[string]string {
	t.Helper()
	tree := map[string]string{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = testenv.ReadFile(t, path)
		}
		tree[filepath.ToSlash(path[len(dir)+1:])] = info.Mode().String() + " " + content
		return nil
	}))
	return tree
}

func sameTree(t testing.TB, want, got map[string]string) {
	t.Helper()
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, path := range sortedKeys(all) {
		if want[path] != got[path] {
			t.Errorf("%s:\nwant %.2000s\ngot  %.2000s", path, want[path], got[path])
		}
	}
}

func rules(p *Plan) string {
	var list []string
	for _, d := range p.Diagnostics {
		list = append(list, d.Rule+" "+d.Subject)
	}
	return strings.Join(list, ", ")
}

func equal(t testing.TB, got, want any) {
	t.Helper()
	if g, w := fmt.Sprint(got), fmt.Sprint(want); g != w {
		t.Errorf("got  %s\nwant %s", g, w)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// handWritten is a root that a user has set up.
func handWritten(host string) map[string]string {
	if host == "codex" {
		return map[string]string{
			codexConfig:        "# Mine.\nmodel = \"m\"\n\n[mcp_servers.\"mine\"] # the mirror\ncommand = \"docs\"\n\n[tui]\nx = 1",
			codexHooks:         "{\n    \"hooks\": {\n        \"Stop\": [\n            {\"hooks\": [{\"type\": \"command\", \"command\": \"mine\"}]}\n        ]\n    }\n}\n",
			"agents/mine.toml": "name = 'mine'\n",
		}
	}
	return map[string]string{
		"opencode.jsonc": "// Mine.\r\n{\r\n\t\"mcp\": {\r\n\t\t\"mine\": {\"url\": \"https://a//b\"}, // two slashes\r\n\t},\r\n\t\"share\": \"disabled\" /* last */\r\n}\r\n",
		"agents/mine.md": "Mine.\n",
	}
}
