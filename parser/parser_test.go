package parser_test

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

const (
	manifest    = ".claude-plugin/plugin.json"
	marketplace = ".claude-plugin/marketplace.json"
	stopHook    = `{"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]}`
)

// files maps names to contents. "-> target" is a symbolic link, and "|" a pipe.
type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		} else if text == "|" {
			fsys[name].Mode = fs.ModeNamedPipe
		}
	}
	return fsys
}

func named(name string) string { return "---\nname: " + name + "\n---\nBody.\n" }

func load(t testing.TB, fsys fs.FS, opts parser.Options) *model.Source {
	t.Helper()
	src, err := parser.Load(fsys, opts)
	if err != nil {
		t.Fatal(err)
	}
	return src
}

// summary puts all that was loaded on one line.
func summary(src *model.Source) string {
	var words []string
	for _, p := range src.Plugins {
		words = append(words, "["+p.Name+"]")
		for _, a := range p.Agents {
			words = append(words, a.Ref().String())
		}
		for _, c := range append(p.Commands, p.Skills...) {
			words = append(words, strings.Join(append([]string{c.Ref().String()}, c.Aliases...), "="))
		}
		for _, h := range p.Hooks {
			words = append(words, "hook/"+h.Event)
		}
		for _, s := range p.MCPServers {
			words = append(words, s.Type+"/"+s.Name+"="+cmp.Or(s.Command, s.URL))
		}
		for _, e := range p.Extras {
			words = append(words, "("+e.Kind+" "+e.Name+")")
		}
	}
	for _, d := range src.Diagnostics {
		words = append(words, fmt.Sprintf("%s:%s@%s", d.Severity, d.Rule, d.Pos))
	}
	return strings.Join(words, " ")
}

func TestLoad(t *testing.T) {
	for _, c := range []struct {
		name  string
		files files
		opts  parser.Options
		want  string
	}{
		{name: "names", files: files{
			"agents/x/f.md": named("g"), "agents/README.md": "", "commands/x/f.md": named("g"), "commands/h.md": named("a:b"),
			"commands/s/SKILL.md": "", "commands/s/notes.md": "", "skills/d/SKILL.md": named("e"),
			"skills/a/b/SKILL.md": "", "skills/a.md": "", "skills/l/skill.md": "", "SKILL.md": "",
		}, want: "[folder] agent/README agent/x:g command/h=a:b command/x:f=x:g=g skill/s skill/d=e"},
		{name: "carriage returns", files: files{"agents/a.md": "---\rname: b\r---\rBody"}, want: "[folder] agent/b warning:line-ends@agents/a.md:1"},
		{name: "no-break spaces", files: files{"workflows/a.js": "export\u00a0const\u00a0meta\u00a0= {name:\u00a0'b'}"}, want: "[folder] (workflow b)"},
		{name: "root skill", files: files{"SKILL.md": named("top")}, want: "[folder] skill/top"},
		{name: "a SKILL.md hides its siblings", files: files{"skills/SKILL.md": "", "skills/a/SKILL.md": ""}, want: "[folder] skill/skills"},
		{name: "paths replace or add", files: files{
			manifest:      "\ufeff" + `{"name": "p", "agents": [], "commands": ["./x/one.md", "./more"], "skills": ["./own", "./skills/a"]}`,
			"agents/a.md": "", "commands/c.md": "", "x/one.md": named("uno"), "more/y/z.md": "", "skills/a/SKILL.md": "", "own/SKILL.md": named("mine"),
		}, want: "[p] command/one=uno command/y:z skill/a skill/mine"},
		{name: "map of commands", files: files{
			manifest: `{"name": "p", "commands": {"a": {"source": "./x.md"}, "b": {"content": "Hi"}}}`, "x.md": "",
		}, want: "[p] command/a command/b"},
		{name: "hooks add and servers override", files: files{
			manifest:           `{"name": "p", "hooks": ["./hooks/hooks.json", ` + stopHook + `], "mcpServers": {"a": {"command": "new"}}}`,
			"hooks/hooks.json": `{"hooks": ` + stopHook + `}`, ".mcp.json": `{"a": {"command": "old"}, "b": {"type": "sse", "url": "u"}}`,
		}, want: "[p] hook/Stop hook/Stop stdio/a=new sse/b=u"},
		{name: "extras", files: files{
			manifest:  `{"name": "p", "dependencies": ["q"], "channels": [{"server": "c"}]}`,
			"bin/run": "", "output-styles/terse.md": "", ".lsp.json": `{"go": {"command": "gopls", "extensionToLanguage": {".go": "go"}}}`, "settings.json": `{"agent": "a"}`,
			"monitors/monitors.json": `[{"name": "m"}]`,
		}, want: "[p] (output style terse) (program in bin/ run) (language server go) (setting agent) (channel c) (dependency q) (monitor m)"},
		{name: "code that only Claude Code runs", files: files{
			"hooks/hooks.json": `{"modules": ["./m.js"]}`, "themes/dark.json": "{}", "workflows/a.js": "export const meta = {name: 'b'}",
		}, want: "[folder] (hooks module ./m.js) (theme dark) (workflow b)"},
		{name: "recoveries", files: files{
			manifest:      "{\"name\": \"my kit\",\n\"agents\": \"./agents\",\n\"commands\": \"c.md\",\n\"skills\": [\"./gone\",\n\"../out\"],\n}",
			"agents/a.md": "---\ndescription: \"a\"b\"\n---\n", "c.md": "", ".mcp.json": `{"s": {"url": "https://a/sse"}}`,
		}, want: "[my-kit] agent/a command/c sse/s=https://a/sse" + strings.ReplaceAll(
			" warning:manifest-refused@M:1 warning:manifest-refused@M:2 warning:manifest-refused@M:3"+
				" warning:manifest-path@M:4 warning:json-loose@M:5 warning:manifest-path@M:5", "M", manifest) +
			" warning:server-type@.mcp.json:1 warning:header-lost@agents/a.md:2"},
		{name: "a bad file costs only itself", files: files{
			"agents/a.md": named("a"), "agents/b.md": named("a"), "agents/big.md": strings.Repeat("x", 4<<20+1), "agents/wide.md": "\xff\xfe-\x00",
			"hooks/hooks.json": "{\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"x\"},\n{\"type\": \"command\", \"command\": \"x\", \"async\": \"true\"}]}]}}",
			".mcp.json":        "{\n\n\"a\" 1}",
		}, want: "[folder] agent/a hook/Stop error:json-invalid@.mcp.json:3 warning:name-duplicate@agents/b.md:2 " +
			"error:limit@agents/big.md error:file-encoding@agents/wide.md:1 warning:hook-invalid@hooks/hooks.json:2"},
		{name: "links", files: files{
			"lib/s/SKILL.md": "", "skills/in": "-> ../lib/s", "skills/abs": "-> /src/lib/s", "skills/out": "-> ../../x", "etc": "-> /etc",
			"a": "-> b", "b": "-> a", "lib/up": "-> ..", "pipe": "|", "secret": "-> .git/config", ".git/config": "", "commands/c.md": "-> ../lib/s/SKILL.md",
		}, opts: parser.Options{Root: "/src"}, want: "[folder] command/c skill/abs skill/in warning:symlink-refused@a warning:symlink-refused@b " +
			"warning:symlink-component@commands/c.md warning:symlink-refused@etc warning:symlink-refused@lib/up " +
			"warning:symlink-refused@pipe warning:symlink-refused@secret error:symlink-refused@skills/out"},
		{name: "a bad plugin costs only itself", files: files{
			marketplace: `{"metadata": {"pluginRoot": "./p"}, "plugins": [{"name": "a", "source": "a"}, {"name": "r", "source": {"source": "github"}},
				{"name": "gone", "source": "./gone"},
				{"name": "out", "source": "../out"}, {"name": "bad", "source": "./p/bad"}]}`,
			"p/a/" + manifest: `{"name": "own"}`, "p/bad/" + manifest: "{", manifest: `{"name": "root"}`,
		}, want: "[own] [root] error:plugin-missing@" + marketplace + ":2 error:plugin-missing@" + marketplace + ":3 error:json-invalid@p/bad/" + manifest + ":1"},
		{name: "entries pick skills", files: files{
			marketplace:         `{"plugins": [{"name": "a", "source": "./", "skills": ["./skills/x"]}, {"name": "b", "source": "./"}, {"name": "c"}]}`,
			"skills/x/SKILL.md": "", "skills/y/SKILL.md": "",
		}, opts: parser.Options{Plugins: []string{"a", "b"}}, want: "[a] skill/x [b] skill/x skill/y"},
		{name: "one folder of a marketplace", files: files{
			marketplace:    `{"plugins": [{"name": "e", "source": "./a", "strict": false, "commands": "./x.md"}, {"name": "b"}]}`,
			"a/skills/s":   "-> ../../lib",
			"lib/SKILL.md": "", "a/x.md": "", "a/commands/c.md": "",
		}, opts: parser.Options{Dir: "a"}, want: "[e] command/c command/x skill/s"},
		{name: "fetched entry", files: files{"one/SKILL.md": ""}, opts: parser.Options{Entry: &model.Entry{
			Name: "far", Fields: model.Fields{{Key: "name", Value: "far"}, {Key: "skills", Value: []any{"./one"}}},
		}}, want: "[far] skill/one"},
		{name: "project folder", files: files{
			".claude/agents/x/f.md": named("g"), ".claude/commands/x/f.md": named("g"), ".claude/settings.json": `{"hooks": ` + stopHook + `}`,
			".mcp.json": `{"mcpServers": {"s": {"command": "c"}}}`, ".claude/skills/p/" + manifest: `{"name": "p"}`, ".claude/skills/p/agents/a.md": "",
		}, opts: parser.Options{Scope: parser.ProjectScope}, want: "[folder] agent/g command/x:f=x:g hook/Stop stdio/s=c [p] agent/a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.opts.Name = "folder"
			if got := summary(load(t, c.files.fs(), c.opts)); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func paths(p *model.Plugin) string {
	var list []string
	for _, f := range p.Files {
		if f.Text != nil {
			f.Path += "+text"
		}
		list = append(list, f.Path)
	}
	return strings.Join(list, " ")
}

func TestCarriageReturnsKeepAStyleForced(t *testing.T) {
	p := load(t, files{manifest: `{"name": "p"}`, "output-styles/s.md": "---\rforce-for-plugin: true\r---\rShort."}.fs(), parser.Options{}).Plugins[0]
	if s := p.OutputStyles[0]; !s.Forced || s.Text != "Short." {
		t.Errorf("style = %+v", s)
	}
}

func TestFilesAndFields(t *testing.T) {
	p := load(t, files{
		manifest:   `{"name": "p", "userConfig": {"port": {"default": 80, "required": true}}}`,
		".git/a":   "",
		".codex/a": "", "x/.opencode/a": "", ".claude/a": "", "x/.claude/a": "", "README.md": "", "skills/s/ref/a.md": "A",
		"skills/s/SKILL.md": "---\nuser-invocable: no\nallowed-tools: Bash(a b) Read\nhooks: " + stopHook + "\n---\n\nBody",
		"agents/all.md":     "---\ntools: *\n---\n", "agents/none.md": "---\ntools: []\n---\n",
	}.fs(), parser.Options{}).Plugins[0]
	if got, want := paths(p), manifest+" README.md agents/all.md agents/none.md skills/s/SKILL.md skills/s/ref/a.md+text x/.claude/a"; got != want {
		t.Errorf("files = %s", got)
	}
	s := p.Skills[0]
	if !s.ModelOnly || len(s.AllowedTools) != 2 || len(s.Hooks) != 1 || s.Dir != "skills/s" || s.Body.Content != "Body" || s.Body.At.Line != 7 {
		t.Errorf("skill = %+v", s)
	}
	if all, none := p.Agents[0].Tools, p.Agents[1].Tools; all != nil || none == nil || len(none) > 0 {
		t.Errorf("tools = %#v and %#v", all, none)
	}
	if s := p.Settings[0]; *s.Default != "80" || !s.Required {
		t.Errorf("setting = %+v", s)
	}
}

func TestUserFolderKeepsPrivateStateOut(t *testing.T) {
	src := load(t, files{
		".claude/skills/s/SKILL.md": "", ".claude/skills/s/key": "-> ../../.credentials.json", ".claude/.credentials.json": "{}",
		".claude/history.jsonl": "", ".claude/projects/a/b.jsonl": "", ".claude/settings.json": "{}", ".claude/commands": "-> ../dotfiles",
		"dotfiles/c.md": "", ".claude.json": `{"mcpServers": {"s": {"command": "c"}}, "x": "` + strings.Repeat("x", 5<<20) + `"}`,
	}.fs(), parser.Options{Scope: parser.UserScope})
	if got := summary(src); got != "[user] command/c skill/s stdio/s=c warning:symlink-refused@.claude/skills/s/key" {
		t.Error(got)
	}
	if got := paths(src.Plugins[0]); got != "commands/c.md skills/s/SKILL.md" {
		t.Error(got)
	}
}

func TestFailures(t *testing.T) {
	many, bomb := files{}, files{manifest: "{}"}
	for i := range 5001 {
		many[fmt.Sprintf("agents/%d.md", i)] = ""
	}
	heavy, text := files{}, strings.Repeat("x", 4<<20)
	for i := range 17 {
		heavy[fmt.Sprintf("agents/%d.md", i)] = text
	}
	for i := range 30 {
		bomb[fmt.Sprintf("%d/a", i)] = fmt.Sprintf("-> ../%d", i+1)
		bomb[fmt.Sprintf("%d/b", i)] = fmt.Sprintf("-> ../%d", i+1)
	}
	for _, c := range []struct {
		files files
		opts  parser.Options
		want  string
	}{
		{files: files{"README.md": ""}, want: "holds no plugin"},
		{files: files{"commands/main.go": ""}, want: "holds no plugin"},
		{files: files{manifest: "{\n\"name\": p}"}, want: manifest + ":2: the file is not valid JSON"},
		{files: files{manifest: "\n"}, want: "the file is empty"},
		{files: files{marketplace: "{}"}, want: "no list of plugins"},
		{files{marketplace: `{"plugins": [{"name": "review", "source": "./"}]}`}, parser.Options{Plugins: []string{"revieww"}}, `did you mean "review"?`},
		{files: files{manifest: `/* " */` + strings.Repeat("[", 1<<20)}, want: "64 levels"},
		{files: files{manifest: "{}", strings.Repeat("d/", 70) + "f": ""}, want: "64 levels"},
		{files: heavy, want: "64 MiB"},
		{files: many, want: "5,000 components"},
		{files: bomb, want: "50,000 files"},
	} {
		_, err := parser.Load(c.files.fs(), c.opts)
		if d, ok := errors.AsType[model.Diagnostic](err); !ok || !strings.Contains(d.Error(), c.want) || d.Why == "" || d.Fix == "" {
			t.Errorf("error %v, want %q", err, c.want)
		}
	}
}

func FuzzManifests(f *testing.F) {
	f.Add(`{"name": "p", "commands": {"a": {"content": "x"}}, "agents": ["./agents"], "skills": "./", "hooks": ` + stopHook + `}`)
	f.Add(`{"plugins": [{"name": "a", "source": "./", "skills": ["./skills/s"]}], /* c */ "userConfig": {"k": {"default": [1]}},}`)
	f.Add(`{"mcpServers": {"s": {"url": "u", "headers": {"a": "b"}}}, "hooks": ` + stopHook + `}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{manifest, marketplace, "hooks/hooks.json", ".mcp.json"} {
			fsys := files{"agents/a.md": "", "skills/s/SKILL.md": ""}.fs()
			fsys[name] = &fstest.MapFile{Data: []byte(text)}
			src, err := parser.Load(fsys, parser.Options{})
			if err != nil {
				if _, ok := errors.AsType[model.Diagnostic](err); !ok {
					t.Fatalf("%s: %#v is no diagnostic", name, err)
				}
				continue
			}
			for _, p := range src.Plugins {
				if p.Name == "" || !fs.ValidPath(p.Dir) {
					t.Fatalf("%s: plugin %q in %q", name, p.Name, p.Dir)
				}
			}
		}
	})
}
