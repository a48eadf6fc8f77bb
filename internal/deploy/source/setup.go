package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

// isProject reports whether a folder is no plugin, but has a set-up for Claude Code.
func (o *Opener) isProject(dir string) bool {
	if exists(dir, ".claude-plugin") || exists(dir, "plugin.json") || exists(dir, "SKILL.md") || exists(dir, "hooks", "hooks.json") {
		return false
	}
	// A program's own source may have folders of these names too.
	for _, pattern := range []string{"agents/*.md", "commands/*.md", "commands/*/*.md", "skills/*/SKILL.md"} {
		found, _ := fs.Glob(os.DirFS(dir), pattern)
		if slices.ContainsFunc(found, func(name string) bool {
			return !slices.Contains([]string{"README.md", "CLAUDE.md", "AGENTS.md"}, path.Base(name)) && (path.Dir(name) != "agents" || isAgent(dir, name))
		}) {
			return false
		}
	}
	return isDir(dir, ".claude") || exists(dir, "CLAUDE.md") || exists(dir, "CLAUDE.local.md") ||
		exists(dir, ".mcp.json") && dir == filename.Real(o.Env.Dir)
}

// isAgent reports whether a Markdown file has the description that tells an agent from a document.
func isAgent(elem ...string) bool {
	file := filepath.Join(elem...)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 {
		return false
	}
	text, _ := os.ReadFile(file) // then it is no agent either
	h, _ := header.Read(file, string(text))
	_, described := h.Fields.Get("description")
	return described
}

// UnreadSetup tells of the set-up in the current folder, if that is read as a plugin for its folders alone.
func (o *Opener) UnreadSetup(from Origin) []model.Diagnostic {
	dir := from.Path
	if dir == "" || from.Scope != "" || from.Dir != "" || !filename.Same(dir, o.Env.Dir) || exists(dir, ".claude-plugin") || !exists(dir, ".claude", "settings.json") && !exists(dir, "CLAUDE.md") {
		return nil
	}
	return []model.Diagnostic{{
		Rule: "setup-unread", Severity: model.Warning, Pos: model.Pos{File: dir},
		What: "this folder is read as a plugin, so its CLAUDE.md and its settings are left out",
		Why:  "It has agents, commands, skills or hooks at its top, as a plugin has.",
		Fix:  "For the project's set-up, name ./.claude as the source. If it is a plugin, give it a .claude-plugin/plugin.json.",
	}}
}

// An installation is one of Claude Code's own records of a plugin.
type installation struct{ Scope, InstallPath, ProjectPath, GitCommitSha string }

// homeOf returns the folder in which Claude Code keeps the plugins of a set-up.
func (o *Opener) homeOf(setup Origin) string {
	if setup.Scope == scopeUser && exists(setup.Path, "plugins") {
		return setup.Path
	}
	home, _ := o.claudeHome() // with no home, nothing is installed
	return home
}

// installationOf returns Claude Code's record of a plugin, or nil if it has none.
func (o *Opener) installationOf(setup Origin, p model.EnabledPlugin) (*installation, error) {
	var file struct{ Plugins map[string][]installation }
	name := filepath.Join(o.homeOf(setup), "plugins", "installed_plugins.json")
	if data, err := os.ReadFile(name); err == nil {
		// Valid JSON of another shape is another version's, and the marketplace is tried next.
		if damage, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(bom.Trim(data), &file)); ok {
			return nil, model.Diagnostic{
				Rule: "json-invalid", Severity: model.Error, Pos: model.Pos{File: name}, Subject: p.Name,
				What: fmt.Sprintf("Claude Code's list of installed plugins is not valid JSON: %v", damage),
				Why:  "Without that list, ceconv cannot tell which version of the plugin Claude Code runs.",
				Fix:  "Correct the file, or remove it to take the marketplace's version. Then run the command again.",
			}
		}
	}
	all := file.Plugins[p.Name+"@"+p.Marketplace]
	i := slices.IndexFunc(all, func(in installation) bool {
		return setup.Scope == scopeProject && in.ProjectPath != "" && filename.Real(in.ProjectPath) == filepath.Dir(setup.Path)
	})
	if i < 0 {
		i = slices.IndexFunc(all, func(in installation) bool { return in.ProjectPath == "" })
	}
	if i < 0 {
		return nil, nil
	}
	return &all[i], nil
}

// Whence says where an enabled plugin would come from, and whether the user has
// installed it in Claude Code.
func (o *Opener) Whence(setup Origin, p model.EnabledPlugin) (from string, installed bool) {
	in, _ := o.installationOf(setup, p) // OpenEnabled reports a damaged list
	m := o.marketplaceOf(setup, p)
	return Redact(cmp.Or(o.repositoryOfMarketplace(m), m.InstallLocation, m.Source.URL, "an unknown marketplace")), in != nil
}

func (o *Opener) marketplaceOf(setup Origin, p model.EnabledPlugin) knownMarketplace {
	m, known := knownMarketplaces(o.homeOf(setup))[p.Marketplace]
	if !known {
		text := func(key string) string { s, _ := p.Source[key].(string); return s }
		m.Source = marketplaceSource{Source: text("source"), Repo: text("repo"), URL: text("url"), Ref: text("ref")}
		if m.InstallLocation = text("path"); m.Source.Source != "directory" {
			m.InstallLocation = ""
		} else if !filepath.IsAbs(m.InstallLocation) {
			m.InstallLocation = filepath.Join(filepath.Dir(setup.Path), m.InstallLocation)
		}
	}
	return m
}

// OpenEnabled reads a plugin that a set-up enables. Its origin is its marketplace,
// but its files are those that Claude Code runs, if it has them.
func (o *Opener) OpenEnabled(ctx context.Context, setup Origin, p model.EnabledPlugin) (*Loaded, error) {
	home, m := o.homeOf(setup), o.marketplaceOf(setup, p)
	from, ok := o.marketplaceOrigin(ctx, home, m, "")
	if !ok {
		return nil, model.Diagnostic{
			Rule: "marketplace-unknown", Severity: model.Error, Subject: p.Name,
			What: fmt.Sprintf("the plugin %s@%s is enabled, but its marketplace is not known", p.Name, p.Marketplace),
			Why:  "Claude Code has not added that marketplace, and no repository or folder is given for it in extraKnownMarketplaces.",
			Fix:  "Add it with claude plugin marketplace add, or take the plugin out of enabledPlugins.",
		}
	}
	from.Name, from.EnabledBy = p.Name, setup.Scope
	entries := readCatalogue(m.InstallLocation).Entries
	i := slices.IndexFunc(entries, func(e model.Entry) bool { return e.Name == p.Name })
	// Claude Code loads a folder's plugins from that folder, and lets its copies go stale.
	inPlace := i >= 0 && from.URL == "" && entries[i].Remote == nil
	in, err := o.installationOf(setup, p)
	if err != nil && !inPlace {
		return nil, err
	}
	if i < 0 || inPlace || in == nil || in.InstallPath == "" || !isDir(in.InstallPath) {
		o.useClone(ctx, from, m)
		return o.load(ctx, from, []string{p.Name})
	}
	entry := locateEntry(entries[i], &Tree{Root: m.InstallLocation})
	return o.readTree(&Tree{Root: in.InstallPath}, parser.Options{Name: p.Name, Entry: &entry}, &checkout{commit: in.GitCommitSha}, nil,
		func(*model.Plugin) Origin { return from })
}
