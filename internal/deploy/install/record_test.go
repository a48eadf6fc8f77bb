package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

// The samples are what users have committed: they must never be edited.
func TestFrozenRecord(t *testing.T) {
	p := plugin("demo", files{"agents/scout.toml": "name = 'scout'\n", "ceconv/demo/files/run.sh": "#!/bin/sh\n"},
		server("codex", "docs", "https://example.test/mcp"), hook("Stop", "check", 5))
	p.Version, p.Source, p.Commit = "1.2.0", "https://example.test/demo.git", "0123456789abcdef0123456789abcdef01234567"
	p.Options = json.RawMessage(`{"prefix":false}`)
	p.Bundle.Items = []emit.Item{{Kind: model.KindAgent, Name: "scout", Path: "agents/scout.toml", Plugin: "demo", Source: model.Ref{Kind: model.KindAgent, Name: "scout"}}}
	p.Bundle.Effects = []emit.Effect{{Kind: "hook", Name: "Stop", Detail: "check"}}
	s := newSite(t, "codex", handWritten("codex"))
	before := s.snapshot()
	s.install(p)
	s.write(files{"ceconv/demo/record.json": testenv.ReadFile(t, "testdata", "record-1.json")})
	s.remove("demo")
	sameTree(t, before, s.snapshot())

	p.Private = []PrivateValue{{Variable: "CLAUDE_PLUGIN_OPTION_KEY", Setting: "key"}}
	p.Bundle.Entries = append(p.Bundle.Entries, emit.Entry{File: gitIgnore, Value: json.RawMessage(`"/agents/mine.toml"`), Append: true})
	s.install(p)
	p.Bundle.Items, p.Broken = nil, []string{"agents/scout.md"}
	s.install(p)
	equal(t, s.read("ceconv/demo/record.json"), testenv.ReadFile(t, "testdata", "record-2.json"))
	s.remove("demo")
	sameTree(t, before, s.snapshot())
}

func TestANewerRecordIsRefused(t *testing.T) {
	s := newSite(t, "codex", files{"ceconv/p/record.json": `{"schema": 3, "files": {}}`})
	s.refuses("record-too-new", installing(plugin("q", nil)))
}

func TestAnEditedRecordOwnsNothingElse(t *testing.T) {
	s := newSite(t, "codex", files{"../victim": "x", "auth.json": "x", "skills/.system/a": "x", codexConfig: "model = 'x'\n"})
	s.Force = true
	claims := []string{
		`"plugin": "../q"`,
		`"entries": [{"file": "config.toml", "key": ["model"]}]`,
		`"entries": [{"file": "../victim", "key": ["mcp_servers", "a"]}]`,
		`"entries": [{"file": "hooks.json", "key": []}]`,
	}
	for _, path := range []string{
		"../victim", "agents/../../victim", s.path("../victim"), `agents\..\..\victim`, "auth.json", codexConfig,
		"skills", "skills/.system/a", "ceconv/q/record.json", "skills/s/.git/config", "",
	} {
		claims = append(claims, fmt.Sprintf(`"files": [{"path": %q, "hash": %q}]`, path, hashBytes([]byte("x"))))
	}
	for _, claim := range claims {
		s.write(files{"ceconv/p/record.json": `{"schema": 1, "plugin": "p", ` + claim + `}`})
		s.refuses("bad-record", Request{Remove: []string{"p"}})
	}
}

func TestLinksInAProjectLeadNowhere(t *testing.T) {
	p := plugin("p", files{"skills/s/SKILL.md": "new", "ceconv/p/files/f": "new"}, server("opencode", "docs", "1"))
	for _, c := range []struct{ link, target, rule string }{
		{".", ".", "link-refused"}, {"skills", ".", "link-refused"}, {"ceconv", ".", "link-refused"},
		{openCodeConfig, openCodeConfig, "link-refused"}, {openCodeConfig, "missing.json", "link-refused"},
		{"skills/s", ".", "foreign-file"}, {"skills/s/SKILL.md", "SKILL.md", "foreign-file"}, {"ceconv/p", ".", "foreign-file"},
	} {
		t.Run(c.link, func(t *testing.T) {
			s := newSite(t, "opencode", nil)
			outside := testenv.WriteFiles(t, testenv.TempDir(t), files{openCodeConfig: "{}", "SKILL.md": "x"})
			before := snapshot(t, outside)
			s.link(c.link, filepath.Join(outside, c.target))
			s.refuses(c.rule, installing(p))
			if s.Force = true; c.rule == "link-refused" {
				s.refuses(c.rule, installing(p))
			} else {
				equal(t, ondisk.IsLink(filepath.Join(s.install(p).Backup, c.link)), true)
			}
			sameTree(t, before, snapshot(t, outside))
		})
	}
}

func TestUninstallDoesNotFollowALink(t *testing.T) {
	for _, link := range []string{"skills", "skills/s", "skills/s/SKILL.md"} {
		s := newSite(t, "codex", nil)
		s.install(plugin("p", files{"skills/s/SKILL.md": "x"}))
		moved := filepath.Join(s.Project, "src", "moved")
		must(t, os.Mkdir(filepath.Dir(moved), 0o755))
		must(t, os.Rename(s.path(link), moved))
		s.link(link, moved)
		before := snapshot(t, filepath.Dir(moved))
		s.remove("p")
		sameTree(t, before, snapshot(t, filepath.Dir(moved)))
	}
}

func TestLinksIntoDotfilesStayLinks(t *testing.T) {
	s := newSite(t, "codex", files{"../dotfiles/codex.toml": "a = 1\n", "../dotfiles/agents/mine.toml": ""})
	s.link(codexConfig, "../dotfiles/codex.toml")
	s.link("agents", "../dotfiles/agents")
	folder := s.Project
	s.Project = ""
	before := snapshot(t, folder)
	s.install(plugin("p", files{"agents/a.toml": "x"}, server(s.Host.Name, "docs", "1")))
	equal(t, s.read("../dotfiles/codex.toml")+s.read("../dotfiles/agents/a.toml"), "a = 1\n\n[mcp_servers.docs]\nurl = '1'\nx")
	s.remove("p")
	sameTree(t, before, snapshot(t, folder))

	s.Project = folder // a link to a config file in the same project is followed too
	s.install(plugin("p", nil, server(s.Host.Name, "docs", "1")))
	equal(t, ondisk.IsLink(s.path(codexConfig)), true)
}
