package validate

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

var strict = config.Validate{Profile: StrictProfile}

func check(t testing.TB, fsys fs.FS, name string, cfg config.Validate) []Finding {
	t.Helper()
	src, err := parser.Load(fsys, parser.Options{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	findings := Run(fsys, src, Options{Config: cfg})
	for _, f := range findings {
		if Lookup(f.Rule) == nil || f.What == "" || f.Why == "" || f.Fix == "" {
			t.Errorf("incomplete finding %+v", f)
		}
	}
	return findings
}

func mapFS(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return fsys
}

func list(findings []Finding) string {
	var b strings.Builder
	for _, f := range findings {
		fmt.Fprintln(&b, f.Pos, f.Rule, f.Severity)
	}
	return b.String()
}

func TestLintCases(t *testing.T) {
	faults, clean := 0, 0
	for line := range strings.Lines(testenv.ReadFile(t, "testdata", "lint-cases.jsonl")) {
		var c struct {
			Name, Fault, File string
			Line              int
			Files             map[string]string
			Executable        []string
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		fsys := mapFS(c.Files)
		for _, name := range c.Executable {
			fsys[name].Mode = 0o755
		}
		findings := slices.DeleteFunc(check(t, fsys, "kit", config.Validate{}), func(f Finding) bool { return f.Severity == model.Note })
		if c.Fault == "" {
			if clean++; len(findings) > 0 {
				t.Errorf("%s is clean, but gets\n%s", c.Name, list(findings))
			}
		} else if faults++; len(findings) != 1 || findings[0].File != c.File || c.Line != 0 && findings[0].Line != c.Line {
			t.Errorf("%s: want one finding at %s:%d, got\n%s", c.Name, c.File, c.Line, list(findings))
		}
	}
	if faults != 44 || clean != 11 {
		t.Errorf("%d faults and %d clean cases", faults, clean)
	}
}

func TestFaults(t *testing.T) {
	plugins := map[string]map[string]string{}
	for _, f := range txtar.Parse([]byte(testenv.ReadFile(t, "testdata", "faults.txtar"))).Files {
		plugin, name, _ := strings.Cut(f.Name, "/")
		if plugins[plugin] == nil {
			plugins[plugin] = map[string]string{}
		}
		plugins[plugin][name] = string(f.Data)
	}
	for name, files := range plugins {
		want := files["want"]
		for _, style := range []string{"LF", "BOM and CRLF"} {
			findings := check(t, mapFS(files), name, config.Validate{})
			if got := list(findings); got != want {
				t.Errorf("%s with %s: got\n%swant\n%s", name, style, got, want)
			}
			for _, f := range findings {
				if shown := f.What + f.Excerpt; containsAny(shown, "hunter2", "a8f3k2", "q8Zr2") {
					t.Errorf("%v shows a secret: %s", f.Pos, shown)
				}
			}
			for name, text := range files {
				files[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			}
		}
	}
}

func TestRepairs(t *testing.T) {
	const rest = "name: c\nargument-hint: x\n"
	for _, c := range []struct{ name, before, after string }{
		{"quotes", "description: \"Say \"hi\"\"\n# kept\n" + rest + userOnlyKey + ": true\n",
			"description: Say \"hi\"\n# kept\n" + rest + userOnlyKey + ": true\n"},
		{"example", "description: Use:\n\n<example>\nuser: \"go\"\n</example>\nname: c\nargument-hint: [a] [b]\n",
			"description: |-\n  Use:\n\n  <example>\n  user: \"go\"\n  </example>\nname: c\nargument-hint: \"[a] [b]\"\n" + userOnlyKey + ": true\n"},
		{"dashes", "description: a --- b\n" + rest + allowComment + "\n", "description: \"a -\\x2d- b\"\n" + rest + allowComment + "\n"},
		{"comment", "description: Fix #12\n" + rest + userOnlyKey + ": yes # why\n", "description: \"Fix #12\"\n" + rest + userOnlyKey + ": true # why\n"},
		{"keys", "description: D\nargument_hint: \"x\" # kept\ndisable-model-invokation: true\n",
			"description: D\nargument-hint: \"x\" # kept\n" + userOnlyKey + ": true\nname: c\n"},
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			file := func(h string) string { return strings.ReplaceAll("---\n"+h+"---\n\nBody.\n", "\n", eol) }
			fsys := mapFS(map[string]string{"commands/c.md": file(c.before)})
			changes, err := Repairs(fsys, check(t, fsys, "kit", strict))
			if err != nil || len(changes) != 1 || changes[0].New != file(c.after) {
				t.Errorf("%s: got %q, %v\nwant %q", c.name, changes, err, file(c.after))
				continue
			}
			if left := check(t, mapFS(map[string]string{"commands/c.md": changes[0].New}), "kit", strict); len(left) > 0 {
				t.Errorf("%s: after the repair:\n%s", c.name, list(left))
			}
		}
	}
}

func TestRepairsLeaveWhatTheyWouldBreak(t *testing.T) {
	const rest = "name: c\ndescription: D\n"
	for _, fields := range []string{
		"{name: c, description: D}\n",
		"  name: c\n  description: D\n",
		rest + "...\n",
		rest + "argument-hint: x\n" + userOnlyKey + ":\n  \"true\"\n",
		rest + "\"argument_hint\": x\n" + userOnlyKey + ": true\n",
	} {
		fsys := mapFS(map[string]string{"commands/c.md": "---\n" + fields + "---\nBody.\n"})
		findings := check(t, fsys, "kit", strict)
		if changes, err := Repairs(fsys, findings); len(findings) == 0 || len(changes) > 0 || err != nil {
			t.Errorf("%q: %d findings, and the changes %q, %v", fields, len(findings), changes, err)
		}
	}
}

func TestAMisplacedHeaderIsOneFinding(t *testing.T) {
	fsys := mapFS(map[string]string{"commands/c.md": "\n---\ndescription: D\n---\n"})
	if got := list(check(t, fsys, "kit", strict)); got != "commands/c.md:2 header-misplaced error\n" {
		t.Errorf("got\n%s", got)
	}
}

func TestRepairsKeepChains(t *testing.T) {
	fsys := mapFS(map[string]string{
		"commands/all.md":  "# Do it all\n\nRun /kit:step on $ARGUMENTS, then run /kit:typo.\n",
		"commands/step.md": "---\nname: step\ndescription: D\nargument-hint: x\n---\n",
		"commands/typo.md": "---\nname: typo\ndescription: D\nargument-hint: x\ndisable_model_invocation: true\n---\n",
	})
	changes, err := Repairs(fsys, check(t, fsys, "kit", strict))
	if err != nil || len(changes) != 3 {
		t.Fatal(changes, err)
	}
	want := "---\nname: all\ndescription: Do it all\nargument-hint: \"[arguments]\"\n" + userOnlyKey + ": true\n---\n\n" + changes[0].Old
	if changes[0].New != want {
		t.Errorf("got %q", changes[0].New)
	}
	for _, c := range changes[1:] {
		if c.New != strings.TrimSuffix(c.Old, "---\n")+allowComment+"\n---\n" {
			t.Errorf("got %q", c.New)
		}
	}
}

func TestAgentPolicy(t *testing.T) {
	cfg := config.Validate{Agents: []config.AgentPolicy{{Name: "*-reviewer", Never: []string{"Bash", "Agent"}}}}
	for fields, want := range map[string]int{
		"tools: Read":                        0,
		"disallowedTools: Bash, Task":        0,
		"tools: Read, Bash(git diff:*)":      1,
		"disallowedTools: Bash(rm *), Agent": 1,
		"model: opus":                        2,
		"tools: *":                           2,
		"tools: Read\ncolor: \"a\"b\"":       2, // Claude Code loses the header
	} {
		fsys := mapFS(map[string]string{"agents/x/security-reviewer.md": "---\ndescription: D\n" + fields + "\n---\n"})
		if got := list(check(t, fsys, "kit", cfg)); strings.Count(got, "agent-policy error") != want {
			t.Errorf("%q: got\n%s", fields, got)
		}
	}
}

func TestAssertions(t *testing.T) {
	const text = "---\n# not a heading\nname: s\n---\n# Top\n## One\nstep step\n```\n## Fake\n```\n### Deep\nstep\n## Two\n## Three\n"
	for _, c := range []struct {
		config.Assertion
		line int // 0 if it holds
	}{
		{config.Assertion{Contains: "name: s"}, 0},
		{config.Assertion{Contains: "absent"}, 1},
		{config.Assertion{Contains: "absent", Exactly: new(0)}, 0},
		{config.Assertion{Contains: "step", Exactly: new(3), Section: "One"}, 0},
		{config.Assertion{Contains: "step", AtLeast: new(2), Section: "### Deep"}, 11},
		{config.Assertion{Contains: "step", Section: "Two"}, 13},
		{config.Assertion{Contains: "step", Section: "## Deep"}, 1},
		{config.Assertion{Heading: "Two", After: "One", Before: "Three"}, 0},
		{config.Assertion{Heading: "Three", After: "One", Before: "Two"}, 14},
		{config.Assertion{Heading: "Two", Section: "One"}, 6},
		{config.Assertion{Heading: "Fake"}, 1},
		{config.Assertion{Heading: "not a heading"}, 1},
	} {
		if line, failure := assert(c.Assertion, text); line != c.line || (failure == "") != (line == 0) {
			t.Errorf("%+v: line %d, %q", c.Assertion, line, failure)
		}
	}
}

func TestFindingsAreBounded(t *testing.T) {
	fsys := mapFS(map[string]string{"commands/a.md": "---\ndescription: D\n---\n" + strings.Repeat("Run /kit:gone.\n", 5000)})
	findings := check(t, fsys, "kit", config.Validate{})
	if len(findings) != maxFindings+1 || !strings.Contains(findings[0].What, "there are more") {
		t.Errorf("%d findings, the first %v", len(findings), findings[0].Diagnostic)
	}
}

func TestNothingIsSkippedInSilence(t *testing.T) {
	const head, root = "---\ndescription: D\n---\n", "${CLAUDE_PLUGIN_ROOT}\n"
	for text, want := range map[string]string{
		head + strings.Repeat(root, 200) + "${CLAUDE_PLUGIN_DIR}":                  ":204 placeholder-kept",
		head + strings.Repeat(root, maxRepeats) + "${CLAUDE_PLUGIN_DIR}":           ":1004 limit",
		head + strings.Repeat("!`ls`\n", maxRepeats+1):                             ":1004 limit",
		head + strings.Repeat("$5 each\n", maxRepeats+2):                           ":4 limit",
		head + strings.Repeat("$5 each\n", maxRepeats+2) + "$ARGUMENTS":            ":1006 argument-hint",
		"---\nallowed-tools: " + strings.Repeat("Read ", maxRepeats+1) + "\n---\n": ":2 limit",
		head + strings.Repeat("[", maxBrackets) + "\n\n[a](gone.md)":               ":6 link-broken",
		head + strings.Repeat("[1]\n", maxBrackets) + "\n[x][y]\n\n[z]: gone.md\n": ":4007 link-broken",
	} {
		if got := list(check(t, mapFS(map[string]string{"commands/a.md": text}), "kit", config.Validate{})); !strings.Contains(got, want) {
			t.Errorf("%.60q: want %s, got\n%s", text, want, got)
		}
	}
}

func TestLinksAroundDataAreFound(t *testing.T) {
	data := strings.Repeat("[1](in-code.md)\n", maxBrackets)
	got := LocalLinks("[a](a.md)\n```\n" + data + "```\n" + strings.Repeat("[x] ", 500) + "`[b](b.md)` [c](c.md)\n")
	if want := []Link{{"a.md", "a.md", 1}, {"c.md", "c.md", maxBrackets + 4}}; !slices.Equal(got, want) {
		t.Errorf("got %d links, first %v", len(got), got[:min(3, len(got))])
	}
}

func TestFileErrors(t *testing.T) {
	testenv.SetHome(t)
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"kit/.claude-plugin/plugin.json": `{"name": "kit"}`,
		"kit/commands/a.md":              "Run /kit:gone.\n",
		"kit/commands/b.md":              "Run /kit:lost.\n",
		"README.md":                      "Run /kit:gone.\n",
	})
	file := filepath.Join(dir, "kit", "commands", "a.md")
	if got := FileErrors(file); len(got) != 1 || got[0].Pos != (model.Pos{File: file, Line: 1}) {
		t.Errorf("got %v", got)
	}
	if got := FileErrors(filepath.Join(dir, "README.md")); got != nil {
		t.Errorf("outside a plugin: %v", got)
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	code := strings.NewReplacer("|", `\|`, "*", `\*`, "_", `\_`, "$", `\$`, "[", `\[`, `\`, `\\`)
	var b strings.Builder
	b.WriteString("# Validation rules\n\n<!-- Generated from the rules: go test ./internal/validate -update -->\n\n" +
		"These are the rules that [`ceconv validate`](validate.md) checks, and `ceconv validate --explain RULE` prints one of them.\n" +
		"A file's *frontmatter* is the YAML at its top, and its *body* is the text below that. A *component* is an agent, a command or a skill.\n")
	for _, g := range groups() {
		fmt.Fprintf(&b, "\n## %s\n\n| Rule | Finds | Why it matters | Fix |\n|---|---|---|---|\n", g.Title)
		for _, r := range g.Rules {
			if r.Doc == "" || r.Why == "" || r.Fix == "" || Lookup(r.Name) != r {
				t.Errorf("the rule %q is incomplete, or its name is taken", r.Name)
			}
			fmt.Fprintf(&b, "| `%s` (%s) | %s | %s | %s |\n", r.Name, r.Traits(), code.Replace(r.Doc), code.Replace(r.Why), code.Replace(r.Fix))
		}
	}
	page := testenv.Root(t, "docs", "rules.md")
	if *update {
		if err := os.WriteFile(page, []byte(b.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if testenv.ReadFile(t, page) != b.String() {
		t.Error("docs/rules.md is out of date: run go test ./internal/validate -update")
	}
}
