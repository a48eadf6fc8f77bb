package validate

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

var manifestKeys = []string{
	"$schema", "name", "displayName", "version", "description", "author", "homepage", "repository", "license", "keywords",
	"icon", "metadata", "defaultEnabled", "dependencies", "commands", "agents", "skills", "hooks", "mcpServers", "lspServers",
	"outputStyles", "workflows", "monitors", "channels", "settings", "userConfig", "network", "experimental", "themes", "types", "binaries",
	"documentationUrl", "supportUrl", "privacyPolicyUrl", "termsOfServiceUrl",
}

var manifestKey = Rule{
	Name: "manifest-key", Severity: model.Warning,
	Doc: "A manifest has a key that Claude Code does not read or a value of the wrong type, or an entry has a misspelt key.",
	Why: "Claude Code ignores an unknown key, and its validator refuses a wrong type.",
	Fix: "Correct it, or remove it.",
	check: func(p *pass) {
		for _, f := range p.Manifest {
			_, isText := f.Value.(string)
			_, isList := f.Value.([]any)
			_, isMap := f.Value.(map[string]any)
			switch {
			case !slices.Contains(manifestKeys, f.Key):
				p.report(f.At, "the manifest's key %q is ignored%s", f.Key, nearest.Hint(f.Key, manifestKeys))
			case !isText && slices.Contains([]string{"version", "description", "homepage", "repository", "license"}, f.Key):
				p.report(f.At, "%q must be a string", f.Key)
			case !isList && f.Key == "keywords":
				p.report(f.At, "%q must be a list", f.Key)
			case !isMap && (f.Key == "author" || f.Key == "userConfig"):
				p.report(f.At, "%q must be an object", f.Key)
			}
		}
		if p.Entry == nil {
			return
		}
		known := slices.Concat(manifestKeys, []string{"source", "strict", "category", "tags"})
		for _, f := range p.Entry.Fields {
			if hint := nearest.Hint(f.Key, known); hint != "" && !slices.Contains(known, f.Key) {
				p.report(f.At, "the entry's key %q is ignored%s", f.Key, hint)
			}
		}
	},
}

// loaded returns the paths of the components, and of the files beside the skills.
// Entries may share a folder, and each load a part of it.
func (p *pass) loaded() map[string]bool {
	paths := map[string]bool{}
	for _, plugin := range p.source.Plugins {
		if plugin.Dir != p.Dir {
			continue
		}
		for _, t := range (&pass{Plugin: plugin}).texts() {
			paths[p.pathOf(t)] = true
		}
	}
	return paths
}

var manifestHides = Rule{
	Name: "manifest-hides", Severity: model.Warning,
	Doc: "The manifest sets commands or agents, and leaves out files in the folder of that name.",
	Why: "The manifest's value replaces the default folder, so those files do not load.",
	Fix: "List them too, or remove the key.",
	check: func(p *pass) {
		for _, key := range []string{"commands", "agents"} {
			field, ok := p.Manifest.Get(key)
			if !ok {
				continue
			}
			loaded := p.loaded()
			var hidden []string
			for _, f := range p.Files {
				if strings.HasPrefix(f.Path, key+"/") && path.Ext(f.Path) == ".md" && !loaded[f.Path] && !isDocument(f.Path) &&
					!p.hasParserFinding(p.pos(f.Path).File, &nameDuplicate) {
					hidden = append(hidden, f.Path)
				}
			}
			if len(hidden) > 0 {
				p.report(field.At, "%q leaves out %s", key, strings.Join(hidden, ", "))
			}
		}
	},
}

var marketplaceInvalid = Rule{
	Name: "marketplace-invalid", Severity: model.Error,
	Doc: "A marketplace lacks its name, owner or plugins, or an entry lacks a name of its own or a source that Claude Code can fetch.",
	Why: "Claude Code cannot add the marketplace, or cannot install that entry.",
	Fix: `Give "name", "owner" and "plugins", and each entry a "name" and a "source".`,
	checkSource: func(p *pass) {
		m := p.source.Marketplace
		if m == nil || p.Options.Dir != p.Root {
			return
		}
		if name, _ := m.Fields.Get("name"); header.Text(name.Value) == "" || strings.Contains(m.Name, " ") {
			p.report(keyPos(m.Fields, "name", m.At), "the marketplace needs a name without spaces")
		}
		owner, _ := m.Fields.Get("owner")
		if fields, _ := owner.Value.(map[string]any); header.Text(fields["name"]) == "" {
			p.report(keyPos(m.Fields, "owner", m.At), "the marketplace has no owner with a name")
		}
		kinds := []string{"github", "url", "git-subdir", "npm", "archive", "command"}
		needs := []string{"repo", "url", "url", "package", "url", "command"}
		for _, e := range m.Entries {
			kind, at := header.Text(e.Remote["source"]), keyPos(e.Fields, "source", e.At)
			if i := slices.Index(kinds, kind); e.Remote != nil && i < 0 {
				p.report(p.below(at, `"`+kind+`"`), "the source of %q is of the kind %q, which is none of %s", e.Name, kind, strings.Join(kinds, ", "))
			} else if i >= 0 && e.Remote[needs[i]] == nil {
				p.report(at, "the %s source of %q has no %q", kind, e.Name, needs[i])
			}
		}
	},
}

var marketplaceMismatch = Rule{
	Name: "marketplace-mismatch", Severity: model.Warning,
	Doc: "A marketplace entry and the plugin's manifest give different versions or names.",
	Why: "The manifest wins, so users get something other than what the marketplace shows.",
	Fix: "Make them the same, or leave the version to the manifest.",
	check: func(p *pass) {
		if p.Entry == nil || p.Entry.Remote != nil {
			return
		}
		for _, key := range []string{"name", "version"} {
			listed, _ := p.Entry.Fields.Get(key)
			own, _ := p.Manifest.Get(key)
			if a, b := header.Text(listed.Value), header.Text(own.Value); a != "" && b != "" && a != b {
				p.report(listed.At, "the entry has the %s %q, but the manifest of %q has %q", key, a, p.Name, b)
			}
		}
	},
}
