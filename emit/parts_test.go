package emit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
	"github.com/ceconv/ceconv/model"
)

func TestWhatRunsAProgramIsAnEffect(t *testing.T) {
	p := load(t, "kit", "bin/tool", "",
		".mcp.json", `{"api": {"type": "http", "url": "https://example.test", "headersHelper": "get-headers"}, "db": {"command": "db-server"}}`,
		".lsp.json", `{"go": {"command": "gopls", "env": {"GOFLAGS": "-tags=x"}, "extensionToLanguage": {".go": "go"}}}`,
		"skills/s/SKILL.md", "---\nhooks: {Stop: [{hooks: [{type: command, command: in-header}]}]}\n---\nText.",
		"hooks/hooks.json", `{"hooks": {"Stop": [{"hooks": [{"type": "agent", "prompt": "Done?"}, {"type": "mcp_tool", "server": "plugin:kit:db", "tool": "log"}]}]}}`)
	both := []string{"program tool", "get-headers", "in-header", "asks an agent: Done?", "calls the MCP tool log"}
	for target, want := range map[emit.Target][]string{codex.Target{}: both, opencode.Target{}: append(both, "GOFLAGS=-tags=x gopls")} {
		var listed string
		for _, e := range target.Emit(p, emit.Options{}).Effects {
			listed += e.Kind + " " + e.Name + " " + e.Detail + "\n"
		}
		for _, part := range want {
			if !strings.Contains(listed, part) {
				t.Errorf("%s: no effect has %q in:\n%s", target.Name(), part, listed)
			}
		}
	}
}

func TestAValueThatWouldStopAHostIsLeftOut(t *testing.T) {
	p := load(t, "kit", ".mcp.json", `{"api": {"type": "http", "url": "https://example.test", "timeout": -1,
		"oauth": {"clientId": "{file:secret}", "callbackPort": 70000, "authServerMetadataUrl": "https://example.test/m"}}}`)
	for _, target := range []emit.Target{codex.Target{}, opencode.Target{}} {
		b := target.Emit(p, emit.Options{})
		entry := string(b.Entries[0].Value)
		if strings.Contains(entry, "70000") || strings.Contains(entry, "timeout") || !slices.Contains(rules(b), "server-field") {
			t.Errorf("%s: %s, with %q", target.Name(), entry, rules(b))
		}
	}
	if entry := string(opencode.Target{}.Emit(p, emit.Options{}).Entries[0].Value); strings.Contains(entry, "{file:") {
		t.Errorf("OpenCode would read a file for %s", entry)
	}
}

func TestAHeaderKeepsItsLimitsUnderOnly(t *testing.T) {
	p := load(t, "kit", "skills/s/SKILL.md", "---\ndisallowed-tools: Write\n---\nText.", "bin/tool", "")
	b := opencode.Target{}.Emit(p, emit.Options{Only: []model.Ref{{Kind: model.KindSkill, Name: "s"}}})
	wantIn(t, b, "ceconv/kit/hooks.json", `"builtin": "disallowed-tools"`)
	if len(b.Effects) > 0 {
		t.Errorf("effects %v", b.Effects)
	}
}

func TestThePermitterIsNotPassedOffAsWorkingInCodex(t *testing.T) {
	p := load(t, "kit", "hooks/hooks.json", `{"hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": "ceconv hook permitter"}]}]}}`)
	for target, warns := range map[emit.Target]bool{codex.Target{}: true, opencode.Target{}: false} {
		if got := rules(target.Emit(p, emit.Options{})); slices.Contains(got, "hook-permitter") != warns {
			t.Errorf("%s: %q", target.Name(), got)
		}
	}
}

func TestAServerThatFindsItsFolderByItselfGetsAllThree(t *testing.T) {
	p := load(t, "kit", "run.js", "", ".mcp.json", `{"db": {"command": "node", "args": ["-e", "require(process.env.CLAUDE_PLUGIN_ROOT + '/run.js')"]}}`)
	for _, target := range []emit.Target{codex.Target{}, opencode.Target{}} {
		b := target.Emit(p, emit.Options{})
		entry := string(b.Entries[0].Value)
		copied := slices.ContainsFunc(b.Files, func(f emit.File) bool { return strings.HasSuffix(f.Path, "/run.js") })
		if !copied || !strings.Contains(entry, "CLAUDE_PLUGIN_DATA") || !strings.Contains(entry, "CLAUDE_PROJECT_DIR") {
			t.Errorf("%s: %s; its script is copied: %t", target.Name(), entry, copied)
		}
	}
}
