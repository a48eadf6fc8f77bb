package emit_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
)

func paths(b *emit.Bundle) string {
	var out []string
	for _, f := range b.Files {
		out = append(out, f.Path)
	}
	return strings.Join(out, " ")
}

func TestThePluginIsCopiedWholeOnlyWhenItsScriptsMayNeedIt(t *testing.T) {
	files := []string{"skills/a/SKILL.md", "Run ${CLAUDE_PLUGIN_ROOT}/skills/a/run.sh.", "skills/a/run.sh", "", "README.md", "", "LICENSE", ""}
	b := codex.Target{}.Emit(load(t, "kit", files...), emit.Options{})
	wantIn(t, b, "skills/a/SKILL.md", "Run .codex/skills/a/run.sh.")
	if got := paths(b); got != "ceconv/kit/root/kit/LICENSE skills/a/SKILL.md skills/a/agents/openai.yaml skills/a/run.sh" {
		t.Errorf("files %s", got)
	}

	b = codex.Target{}.Emit(load(t, "kit", append(files, "lib/shared.sh", "")...), emit.Options{})
	wantIn(t, b, "skills/a/SKILL.md", "Run .codex/ceconv/kit/root/kit/skills/a/run.sh.")
	wantIn(t, b, "ceconv/kit/root/kit/lib/shared.sh")
}

func TestFilesThatSomeDiskRefusesAreRenamed(t *testing.T) {
	b := codex.Target{}.Emit(load(t, "kit", "skills/a/SKILL.md", "See [one](aux.md) and [two](notes.md).",
		"skills/a/aux.md", "", "skills/a/NOTES.md", "", "skills/a/notes.md", ""), emit.Options{})
	wantIn(t, b, "skills/a/SKILL.md", "See [one](_aux.md) and [two](notes-2.md).")
	if got := rules(b); !slices.Equal(got, []string{"skill-descriptions", "file-renamed", "file-renamed"}) {
		t.Errorf("diagnostics %q", got)
	}
}

func TestLineEndsDoNotMatter(t *testing.T) {
	text := "---\ndescription: Use when: late\nallowed-tools: Bash(date)\n---\n\nRun /go.\n\n```!\ndate\n```\n\nTask a-b(x) with $0\n"
	for _, target := range []emit.Target{opencode.Target{}, codex.Target{}} {
		clean := target.Emit(load(t, "kit", "commands/go.md", text), emit.Options{})
		saved := target.Emit(load(t, "kit", "commands/go.md", "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), emit.Options{})
		if !reflect.DeepEqual(clean, saved) {
			t.Errorf("%s:\n%+v\n%+v", target.Name(), clean, saved)
		}
	}
}

func TestOpenCodeAgentsGetOnlyDenials(t *testing.T) {
	for header, want := range map[string]string{
		"disallowedTools: Bash(rm:*), Bash(git push*)": "permission:\n  bash: deny\n---",
		"disallowedTools: Read(./.env), mcp__github":   "permission:\n  read: deny\n  \"github_*\": deny\n---",
		"disallowedTools: mcp__plugin_later_db__drop":  "permission:\n  db_drop: deny\n  \"later-db_drop\": deny\n---",
		"disallowedTools: WebFetch(domain:a.invalid)":  "permission:\n  webfetch: deny\n---",
		"disallowedTools: Write, Edit(docs/**)":        "permission:\n  edit: deny\n---",
		"disallowedTools: Write":                       "permission:\n  \"edit*\": deny #",
		"tools: Bash(git:*)\ndisallowedTools: Bash(x)": "  bash: deny\n",
		"tools: Read\ndisallowedTools: mcp__*":         "  question: deny\n---",
		"tools: Read, Edit(src/*.go)":                  "  edit: deny\n",
		"tools: Bash, MultiEdit, NotebookEdit":         "  edit: deny\n",
		"tools: []":                                    "  read: deny\n",
	} {
		b := opencode.Target{}.Emit(load(t, "kit", "agents/a.md", "---\n"+header+"\n---\nText."), emit.Options{})
		wantIn(t, b, "agents/a.md", want)
		for _, f := range b.Files {
			if !strings.HasSuffix(f.Path, ".js") && strings.Contains(f.Content, "allow") {
				t.Errorf("%s opens something in %s:\n%s", header, f.Path, f.Content)
			}
		}
	}
}

func TestOpenCodeOptions(t *testing.T) {
	p := load(t, "kit", "agents/code-reviewer.md", "---\nmodel: opus[1m]\n---\nText.", "agents/scout.md", "---\nmodel: haiku\n---\nText.",
		"commands/go.md", "---\nallowed-tools: Bash(git add:*), WebFetch\n---\nText.")
	b := opencode.Target{Primary: true, InferTemperature: true, Permissions: "from-commands"}.Emit(p,
		emit.Options{Models: map[string]string{"opus": "acme/big", "haiku": "no-provider"}})
	wantIn(t, b, "agents/code-reviewer.md", "mode: primary\nmodel: \"acme/big\"\ntemperature: 0.1\n")
	wantIn(t, b, "agents/scout.md", "mode: primary\ntemperature: 0.3\n")
	var keys []string
	for _, e := range b.Entries {
		keys = append(keys, strings.Join(e.Key, "/"))
	}
	if !slices.Equal(keys, []string{"permission/bash/git add *", "permission/webfetch"}) {
		t.Errorf("entries %q", keys)
	}
}

func TestAPluginWithNothingToCarrySaysSo(t *testing.T) {
	b := codex.Target{}.Emit(load(t, "kit", ".lsp.json", `{"go": {"command": "gopls", "extensionToLanguage": {".go": "go"}}}`, "LICENSE", ""), emit.Options{})
	if got := rules(b); len(b.Files) > 0 || !slices.Contains(got, "nothing-to-convert") || !slices.Contains(got, "language-server") {
		t.Errorf("files %q, diagnostics %q", paths(b), got)
	}
}

func TestCodexMovesExamplesOutOfALongDescription(t *testing.T) {
	example := "<example>" + strings.Repeat("Look. ", 100) + "</example>"
	b := codex.Target{}.Emit(load(t, "kit", "agents/a.md", "---\ndescription: Reviews. Examples: "+example+" Be quick.\n---\nText."), emit.Options{})
	wantIn(t, b, "agents/a.toml", "description = 'Reviews. Be quick.'", "Text.\n\n# When you are called\n\n"+example)
}
