package emit_test

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.checks", "300") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		panic("rapid's flags have changed")
	}
	os.Exit(m.Run())
}

// hostile makes text from the pieces that mean something to some format or host.
var hostile = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(rapid.StringN(0, 3, -1), rapid.SampledFrom([]string{
		"a", "A", "b", "con", "..", ".", "/", `\`, ":", ": ", " ", "\n", "\r\n", "\r", "\t", "\x00", "\x1b", "\x7f", "\u0085", "\u2028", "\ufeff", "\xff",
		`"`, `'`, `"""`, `'''`, "`", "!", "!`", "```", "```!", "#", "*", "&", "|", ">", "[", "]", "](", "(", ")", "{", "}", "---", "\n---\n", "=", "~", "null", "<<",
		"$", "$0", "$1", "$10", "$ARGUMENTS", "$ARGUMENTS[1]", "${", "${A}", "${A:-", "${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_SKILL_DIR}", "${CLAUDE_PLUGIN_DATA}",
		"${user_config.a}", "{file:a}", "{env:a}", "../", "/a", "Task a(", "@agent-a", "subagent_type: ", "mcp__a__", "Bash(", "Read(", "<example>", "SKILL.md",
	}))
	return strings.Join(rapid.SliceOfN(piece, 0, 7).Draw(t, "pieces"), "")
})

func hostilePlugin(t *rapid.T) fstest.MapFS {
	text := func() string { return hostile.Draw(t, "text") }
	quoted := func(v any) string {
		data, err := json.Marshal(v)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	files := fstest.MapFS{}
	add := func(name, content string) {
		if fs.ValidPath(name) {
			files[name] = &fstest.MapFile{Data: []byte(content)}
		}
	}
	element := func() string {
		return rapid.SampledFrom([]string{"a", "A", strings.ReplaceAll(text(), "/", "") + "x"}).Draw(t, "name")
	}
	markdown := func(keys ...string) string {
		out := "---\n"
		for _, key := range keys {
			if rapid.Bool().Draw(t, key) {
				out += key + ": " + rapid.SampledFrom([]string{quoted(text()), text(), "true"}).Draw(t, "value") + "\n"
			}
		}
		return out + "---\n" + text() + text() + text()
	}
	type object = map[string]any
	add(".claude-plugin/plugin.json", quoted(object{"name": text() + "p", "userConfig": object{"a": object{"default": text()}}}))
	add(".mcp.json", quoted(object{"mcpServers": object{
		text(): object{"command": text() + "c", "args": []string{text()}, "env": object{text(): text()}},
		text(): object{"type": "http", "url": text(), "headers": object{text(): text()}},
	}}))
	add("hooks/hooks.json", quoted(object{"hooks": object{"PreToolUse": []object{{"matcher": text(), "hooks": []object{{"type": "command", "command": text() + "c"}}}}}}))
	for range 2 {
		prompt := []string{"name", "description", "argument-hint", "arguments", "disable-model-invocation", "disallowed-tools", "model", "agent"}
		add("agents/"+element()+".md", markdown("name", "description", "tools", "disallowedTools", "color", "model", "effort", "skills"))
		add("commands/"+element()+".md", markdown(prompt...))
		skill := "skills/" + element()
		add(skill+"/SKILL.md", markdown(prompt...))
		add(skill+"/"+element()+".md", text())
		add(skill+"/"+element()+"/"+rapid.SampledFrom([]string{"SKILL.md", "skill.md", "SKILL.md.txt", "end."}).Draw(t, "file"), text())
		add(skill+"/agents/openai.yaml", text())
	}
	return files
}

func TestNoPluginMakesInvalidOutput(t *testing.T) {
	converted := 0
	rapid.Check(t, func(t *rapid.T) {
		source, err := parser.Load(hostilePlugin(t), parser.Options{Name: "p"})
		if err != nil {
			return
		}
		options := emit.Options{UserRoot: rapid.SampledFrom([]string{"", "/home/a b"}).Draw(t, "root"), Prefix: rapid.Bool().Draw(t, "prefix")}
		for _, p := range source.Plugins {
			for _, target := range []emit.Target{opencode.Target{Permissions: "from-commands"}, codex.Target{}} {
				b := target.Emit(p, options)
				checkPaths(t, b)
				checkFormats(t, b, target.Name())
				if !reflect.DeepEqual(b, target.Emit(p, options)) || !reflect.DeepEqual(b.Items, target.Items(p, options)) {
					t.Fatal("the same input gave another output")
				}
				converted++
			}
		}
	})
	if converted < 200 {
		t.Errorf("only %d plugins reached an emitter", converted)
	}
}

var (
	notOnWindows = regexp.MustCompile(`[<>:"\\|?*\x00-\x1f]|[. ](/|$)|(?i:(^|/)(con|nul|aux|prn)(\.|/|$))`)
	ownFolders   = regexp.MustCompile(`^(agents|commands|skills|plugins|ceconv)/`)
)

func checkPaths(t *rapid.T, b *emit.Bundle) {
	seen := map[string]bool{}
	for _, f := range b.Files {
		if !fs.ValidPath(f.Path) || !ownFolders.MatchString(f.Path) || notOnWindows.MatchString(f.Path) || seen[strings.ToLower(f.Path)] {
			t.Fatalf("bad or repeated path %q", f.Path)
		}
		seen[strings.ToLower(f.Path)] = true
	}
	for name := range seen {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if seen[dir] {
				t.Fatalf("%q is both a file and a folder", dir)
			}
		}
	}
}

func checkFormats(t *rapid.T, b *emit.Bundle, host string) {
	content := map[string]string{}
	for _, f := range b.Files {
		content[f.Path] = f.Content
		var value any
		if f.FS == nil && (path.Ext(f.Path) == ".json" && !json.Valid([]byte(f.Content)) ||
			path.Ext(f.Path) == ".yaml" && yaml.Unmarshal([]byte(f.Content), &value) != nil) {
			t.Fatalf("%s is invalid:\n%s", f.Path, f.Content)
		}
	}
	for _, item := range b.Items {
		if item.Kind == model.KindServer {
			continue
		}
		var fields map[string]any
		var err error
		text := content[item.Path]
		head, body, _ := strings.Cut(strings.TrimPrefix(text, "---\n"), "\n---")
		if path.Ext(item.Path) == ".toml" {
			err = toml.Unmarshal([]byte(text), &fields)
		} else {
			err = yaml.Unmarshal([]byte(head), &fields)
		}
		if description, _ := fields["description"].(string); err != nil || fields["name"] != item.Name || strings.TrimSpace(description) == "" || !utf8.ValidString(text) {
			t.Fatalf("%s is invalid (%v):\n%q", item.Path, err, text)
		}
		// No plugin here grants a tool, so OpenCode must find nothing to run, with any arguments left empty.
		if host == "opencode" && item.Kind == model.KindCommand && strings.Contains(placeholder.ReplaceAllString(body, ""), "!`") {
			t.Fatalf("%s would run a command:\n%q", item.Path, body)
		}
	}
	for _, e := range b.Entries {
		if !json.Valid(e.Value) || host == "opencode" && strings.Contains(string(e.Value), "{file:") {
			t.Fatalf("entry %q is invalid or reads a file: %s", e.Key, e.Value)
		}
	}
}

var placeholder = regexp.MustCompile(`\$(\d+|ARGUMENTS)`)
