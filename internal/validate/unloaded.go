package validate

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

func isEmpty(p *model.Plugin) bool {
	return len(p.Agents)+len(p.Commands)+len(p.Skills)+len(p.Hooks)+len(p.MCPServers)+len(p.Extras) == 0
}

var pluginEmpty = Rule{
	Name: "plugin-empty", Severity: model.Warning,
	Doc: "Claude Code loads nothing from a plugin, and no other finding says why. It is an error if the plugin has files under agents/, commands/, skills/ or hooks/.",
	Why: "The plugin installs without a message, and does nothing.",
	Fix: "Put agents in agents/NAME.md, commands in commands/NAME.md, skills in skills/NAME/SKILL.md, hooks in hooks/hooks.json and servers in .mcp.json.",
	check: func(p *pass) {
		isCatalogue := p.source.Marketplace != nil && p.Entry == nil && p.Dir == "."
		if !isEmpty(p.Plugin) || p.Loose || isCatalogue || p.isExplained() {
			return
		}
		i := slices.IndexFunc(p.Files, func(f model.File) bool {
			top, rest, _ := strings.Cut(f.Path, "/")
			return slices.Contains([]string{"agents", "commands", "skills", "hooks"}, top) && !isDocument(rest) && !strings.HasPrefix(path.Base(rest), ".")
		})
		if i < 0 {
			p.report(p.At, "Claude Code loads nothing from the plugin %q", p.Name)
			return
		}
		p.report(p.At, "Claude Code loads nothing from the plugin %q; it does not read %s", p.Name, p.Files[i].Path).Severity = model.Error
	},
}

// isExplained reports whether another finding says why a part of the plugin does not load.
func (p *pass) isExplained() bool {
	return slices.ContainsFunc(p.findings, func(f *Finding) bool { return f.Rule == fileMisplaced.Name || f.Rule == manifestHides.Name }) ||
		slices.ContainsFunc(p.source.Diagnostics, func(d model.Diagnostic) bool {
			return p.Dir == "." || d.File == p.At.File || strings.HasPrefix(d.File, p.Dir+"/")
		})
}

var pluginUnlisted = Rule{
	Name: "plugin-unlisted", Severity: model.Warning,
	Doc: "A plugin's folder lies among those of a marketplace, which does not list it. Templates, examples and archives pass.",
	Why: "Nobody can install the plugin from the marketplace, and it is not checked with the others.",
	Fix: `Add an entry for it to "plugins" in .claude-plugin/marketplace.json, or move the folder away.`,
	checkSource: func(p *pass) {
		m := p.source.Marketplace
		if m == nil || p.Options.Dir != p.Root {
			return
		}
		holdsListed, dirs, names := map[string]bool{"plugins": false}, map[string]bool{}, map[string]bool{}
		for _, e := range m.Entries {
			// A remote entry may lead back to this repository.
			dir := path.Clean(cmp.Or(e.Dir, header.Text(e.Remote["path"])))
			dirs[dir], names[e.Name] = true, true
			if e.Dir != "" && dir != "." {
				holdsListed[path.Dir(dir)] = true
			}
		}
		for _, parent := range slices.Sorted(maps.Keys(holdsListed)) {
			items, _ := fs.ReadDir(p.fsys, parent) // the parser reports a listed folder that is missing
			for _, item := range items {
				dir := path.Join(parent, item.Name())
				if !item.IsDir() || dirs[dir] || names[item.Name()] || isSparePlugin(item.Name()) {
					continue
				}
				file := path.Join(dir, ".claude-plugin/plugin.json")
				name, found := p.manifestName(file)
				if !found && holdsListed[parent] && parent != "." { // elsewhere, a folder with commands/ may be anything
					file, found = p.firstComponent(dir)
				}
				if found && !names[name] {
					p.report(model.Pos{File: file}, "the marketplace does not list the plugin in %s", dir)
				}
			}
		}
	},
}

// manifestName returns the name in a manifest that the parser has not read, if there is such a file.
func (p *pass) manifestName(file string) (string, bool) {
	if info, err := fs.Lstat(p.fsys, file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return "", false
	}
	var manifest struct{ Name string }
	_ = json.Unmarshal([]byte(p.file(file).text), &manifest) // a broken one is unlisted all the same
	return manifest.Name, true
}

// firstComponent returns a file that makes a plugin of a folder with no manifest. A folder that
// the marketplace takes parts from, that others share, or that is made for another host is none.
func (p *pass) firstComponent(dir string) (string, bool) {
	folder, err := fs.Sub(p.fsys, dir)
	if err != nil || strings.Contains(p.file(".claude-plugin/marketplace.json").text, dir+"/") || slice.Among(path.Base(dir), "shared common lib") {
		return "", false
	}
	for i, pattern := range []string{".*-plugin/plugin.json", "commands/*.md", "agents/*.md", "skills/*/SKILL.md", "hooks/hooks.json"} {
		if files, _ := fs.Glob(folder, pattern); len(files) > 0 { // the patterns are valid
			return path.Join(dir, files[0]), i > 0
		}
	}
	return "", false
}

// Words in a folder's name that say that it is no longer or not yet in use, or is there to be copied.
const (
	unusedWords = "archived deprecated retired disabled wip"
	modelWords  = "template example sample fixture skeleton archive draft"
)

func folderWords(folder string) []string {
	return strings.FieldsFunc(strings.ToLower(folder), func(r rune) bool { return r == '-' || r == '_' })
}

// isSetAside reports whether the name of a folder of skills says that they are not meant to load.
func isSetAside(folder string) bool {
	return strings.ContainsAny(folder[:1], "._") || slices.ContainsFunc(folderWords(folder), func(word string) bool {
		return slice.Among(strings.TrimSuffix(word, "s"), unusedWords+" "+modelWords+" i18n locale translation")
	})
}

// isSparePlugin reports whether a plugin's name says what it is, as "mcp-template" does,
// and not what it works on, as "email-templates" and "draft-pr" do.
func isSparePlugin(folder string) bool {
	words := slices.DeleteFunc(folderWords(folder), func(word string) bool { return word == "plugin" || word == "plugins" })
	if len(words) == 1 {
		words[0] = strings.TrimSuffix(words[0], "s")
	}
	return strings.ContainsAny(folder[:1], "._") || slices.ContainsFunc(words, func(word string) bool { return slice.Among(word, unusedWords) }) ||
		len(words) > 0 && (slice.Among(words[0], "example sample") || slice.Among(words[len(words)-1], modelWords))
}
