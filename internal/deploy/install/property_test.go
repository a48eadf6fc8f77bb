package install

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// A player makes random changes to a site. Its twin gets the user's edits and
// nothing else, and so is what uninstalling everything must give.
type player struct {
	*site
	twin      *site
	random    *rand.Rand
	installed map[string]Install
	edited    map[string]bool // plugins' files that are now the user's
	marks     []string        // all that the user has typed
	turn      int
}

func TestRandomHistoriesLoseNothing(t *testing.T) {
	testenv.SetHome(t)
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			host := []string{"opencode", "codex"}[seed%2]
			start := handWritten(host)
			if seed%8 >= 6 {
				start = nil
			}
			p := &player{
				site: anotherSite(t, host, start), twin: anotherSite(t, host, start),
				random: rand.New(rand.NewPCG(seed, 1)), installed: map[string]Install{}, edited: map[string]bool{},
			}
			moves := []func(){p.installSome, p.installSome, p.installSome, p.uninstallOne, p.addFile, p.editFile}
			if start != nil {
				moves = append(moves, p.editConfig)
			}
			for p.turn = range 25 {
				moves[p.random.IntN(len(moves))]()
				p.checkMarks()
			}
			for len(p.installed) > 0 {
				p.uninstallOne()
			}
			sameTree(t, p.twin.snapshot(), p.snapshot())
		})
	}
}

func (p *player) pick(list []string) string { return list[p.random.IntN(len(list))] }

// version returns a plugin with some of its possible parts.
func (p *player) version(name string) Install {
	content := files{}
	for _, path := range []string{"agents/%s.md", "skills/%s/SKILL.md", "skills/%s/refs/a/b.md", "ceconv/%s/files/run.sh"} {
		path = fmt.Sprintf(path, name)
		// An edited file that was left behind would be a clash.
		if p.random.IntN(3) > 0 && (!p.edited[path] || p.owns(name, path)) {
			content[path] = p.pick([]string{"one", "two", "#!three"})
		}
	}
	parts := []emit.Entry{server(p.Host.Name, name, p.pick([]string{"1", "2"})), server(p.Host.Name, name+".b", "1"), server(p.Host.Name, "shared", "1")}
	if p.Host.Name == "codex" {
		parts = append(parts, hook("Stop", name+"1", p.random.IntN(2)), hook("Stop", name+"2", 1), hook("PreToolUse", name, 1), hook("Stop", "shared", 1))
	} else {
		parts = append(parts, allow("read"), allow("bash", name+" *"))
	}
	return plugin(name, content, slices.DeleteFunc(parts, func(emit.Entry) bool { return p.random.IntN(3) == 0 })...)
}

func (p *player) owns(name, path string) bool {
	in, ok := p.installed[name]
	return ok && slices.ContainsFunc(in.Bundle.Files, func(f emit.File) bool { return f.Path == path })
}

func (p *player) installSome() {
	var request Request
	for _, i := range p.random.Perm(4)[:1+p.random.IntN(2)] {
		request.Install = append(request.Install, p.version("abcd"[i:i+1]))
	}
	p.change(request)
	for _, in := range request.Install {
		p.installed[in.Plugin] = in
	}
	for _, plugin := range p.run(request).Plugins {
		equal(p.t, plugin.Changed, false)
	}
	statuses, err := p.open().Status()
	must(p.t, err)
	for _, status := range statuses {
		equal(p.t, slices.DeleteFunc(append(status.Missing, status.Edited...), func(path string) bool { return p.edited[path] }), "[]")
	}
}

func (p *player) uninstallOne() {
	if len(p.installed) > 0 {
		name := p.pick(slices.Sorted(maps.Keys(p.installed)))
		p.change(Request{Remove: []string{name}})
		delete(p.installed, name)
	}
}

// change runs a request and checks that no hook that stays has moved.
func (p *player) change(request Request) {
	before := p.hookOrder()
	plan := p.run(request)
	after := p.hookOrder()
	for i, command := range before {
		if at := slices.Index(after, command); command != "" && at >= 0 && at != i {
			p.t.Errorf("%q moved from %q to %q by %+v", command, before, after, plan.Plugins)
		}
	}
}

func (p *player) mark() string {
	p.marks = append(p.marks, fmt.Sprintf("typed-%d-", p.turn))
	return p.marks[len(p.marks)-1]
}

func (p *player) addFile() {
	added := files{p.pick([]string{"agents/", "skills/a/refs/", "ceconv/b/", ""}) + fmt.Sprint("note", p.turn): p.mark()}
	p.write(added)
	p.twin.write(added)
}

func (p *player) editFile() {
	if len(p.installed) == 0 {
		return
	}
	for _, f := range p.installed[p.pick(slices.Sorted(maps.Keys(p.installed)))].Bundle.Files {
		if !p.edited[f.Path] {
			p.edited[f.Path] = true
			must(p.t, os.Remove(p.path(f.Path)))
			edit := files{f.Path: p.mark()}
			p.write(edit)
			p.twin.write(edit)
			return
		}
	}
}

func (p *player) editConfig() {
	edits := [][3]string{
		{"opencode.jsonc", "// Mine.", "// Mine. %s"},
		{"opencode.jsonc", "// two slashes", "// two slashes %s"},
		{"opencode.jsonc", "\"mcp\": {", "\"mcp\": {\r\n\t\t\"%s\": {},"},
	}
	if p.Host.Name == "codex" {
		edits = [][3]string{
			{codexConfig, "# Mine.", "# Mine. %s"},
			{codexConfig, "[tui]", "[mcp_servers.%s]\nurl = 'u'\n[tui]"},
			{codexHooks, `"Stop": [`, `"Stop": [{"hooks": [{"command": "%s"}]},`},
		}
	}
	edit := edits[p.random.IntN(len(edits))]
	with := fmt.Sprintf(edit[2], p.mark())
	p.replace(edit[0], edit[1], with)
	p.twin.replace(edit[0], edit[1], with)
}

func (p *player) checkMarks() {
	all := strings.Join(slices.Collect(maps.Values(snapshot(p.t, filepath.Dir(p.Root)))), "")
	for _, mark := range p.marks {
		if !strings.Contains(all, mark) {
			p.t.Fatalf("%s is lost at turn %d", mark, p.turn)
		}
	}
}
