package validate

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

var fileMisplaced = Rule{
	Name: "file-misplaced", Severity: model.Warning,
	Doc: "A component, a workflow, a manifest, or a hooks or servers file is where Claude Code does not look.",
	Why: "It does not load, and nothing says so.",
	Fix: "Move it. Only plugin.json belongs in .claude-plugin, and a skill is skills/NAME/SKILL.md.",
	check: func(p *pass) {
		loaded := p.loaded()
		for _, f := range p.Files {
			if place := p.properPlace(f.Path, loaded); place != "" && loaded[f.Path] {
				p.report(p.pos(f.Path), "%s hides the skills beside it; it belongs at %s", f.Path, place)
			} else if place != "" {
				p.report(p.pos(f.Path), "%s is not read; it belongs at %s", f.Path, place)
			}
		}
	},
}

// properPlace returns where a file that does not load was meant to be, or "".
func (p *pass) properPlace(name string, loaded map[string]bool) string {
	top, rest, _ := strings.Cut(name, "/")
	declared := func(key string) bool { _, ok := p.Manifest.Get(key); return ok }
	switch {
	case top == "skills":
		return p.properSkillPlace(name, loaded)
	case loaded[name] || isDocument(name):
	case top == ".claude-plugin" && path.Ext(name) == ".md":
		if folder, _, _ := strings.Cut(rest, "/"); slices.Contains([]string{"commands", "agents", "skills"}, folder) {
			return rest
		}
	case slices.Contains([]string{"command", "agent", "Commands", "Agents"}, top) && path.Ext(name) == ".md" && !p.has(strings.ToLower(strings.TrimSuffix(top, "s"))+"s"):
		return strings.ToLower(strings.TrimSuffix(top, "s")) + "s/" + rest
	case top == "hooks" && path.Ext(name) == ".md":
		if len(p.Hooks) == 0 && !isEmpty(p.Plugin) && p.declaresHook(name) {
			return "hooks/hooks.json, as JSON"
		}
	case path.Dir(name) == "workflows" && slices.Contains([]string{".mjs", ".cjs", ".ts"}, path.Ext(name)):
		place := strings.TrimSuffix(name, path.Ext(name)) + ".js"
		if !p.has(place) && pluginFile(p.Plugin, name).Size < 1<<20 && strings.Contains(p.file(p.pos(name).File).text, "export const meta") {
			return place
		}
	case p.isForAnotherHost(name):
	case name == "plugin.json" && p.Manifest == nil:
		return ".claude-plugin/plugin.json"
	case name == "SKILL.md" && p.Entry == nil:
		return "skills/NAME/SKILL.md"
	case slices.Contains([]string{"hooks.json", "hooks/hook.json", ".claude-plugin/hooks.json", ".claude-plugin/hooks/hooks.json"}, name):
		if !declared("hooks") && !p.has("hooks/hooks.json") {
			return "hooks/hooks.json"
		}
	case slices.Contains([]string{"mcp.json", ".claude-plugin/mcp.json", ".claude-plugin/.mcp.json"}, name):
		if !declared("mcpServers") && !p.has(".mcp.json") {
			return ".mcp.json"
		}
	}
	return ""
}

// declaresHook reports whether a Markdown file has a header that names an event.
func (p *pass) declaresHook(name string) bool {
	if pluginFile(p.Plugin, name).Size > 1<<20 {
		return false
	}
	text := p.file(p.pos(name).File).text
	h, _ := header.Read("", text) // its bounds are known even if its fields are not
	return containsAny(text[h.Start:h.End], events...)
}

// isForAnotherHost reports whether a JSON file at the top may be read through another
// host's manifest, such as .cursor-plugin/plugin.json.
func (p *pass) isForAnotherHost(name string) bool {
	return (name == "mcp.json" || name == "hooks.json") && slices.ContainsFunc(p.Files, func(f model.File) bool {
		ok, _ := path.Match(".*-plugin/plugin.json", f.Path)
		return ok && !strings.HasPrefix(f.Path, ".claude-plugin/")
	})
}

func (p *pass) properSkillPlace(name string, loaded map[string]bool) string {
	parts := strings.Split(name, "/")
	base := parts[len(parts)-1]
	switch {
	case name == "skills/SKILL.md":
		if slices.ContainsFunc(p.Files, func(f model.File) bool { ok, _ := path.Match("skills/*/SKILL.md", f.Path); return ok }) {
			return "skills/NAME/SKILL.md"
		}
	case loaded[name] || isDocument(name):
	case len(parts) == 2 && path.Ext(base) == ".md":
		if f := pluginFile(p.Plugin, name); f.Size < 1<<20 && strings.Contains(p.file(p.pos(name).File).text, "\ndescription:") || len(p.Skills) == 0 {
			return strings.TrimSuffix(name, ".md") + "/SKILL.md"
		}
	case len(parts) == 3 && base != "SKILL.md" && (strings.EqualFold(base, "SKILL.md") || strings.EqualFold(base, "SKILLS.md") || base == parts[1]+".md"):
		if !p.has(path.Join(path.Dir(name), "SKILL.md")) || strings.EqualFold(base, "SKILL.md") {
			return path.Dir(name) + "/SKILL.md"
		}
	case len(parts) > 3 && base == "SKILL.md" && !p.has(path.Join("skills", parts[1], base)) && !slices.ContainsFunc(parts[1:len(parts)-2], isSetAside):
		return path.Join("skills", parts[len(parts)-2], base)
	}
	return ""
}

// isDocument reports whether a file is written for people who browse the folder.
func isDocument(name string) bool {
	return slices.Contains([]string{"readme.md", "changelog.md", "license.md", "contributing.md", "claude.md", "agents.md"}, strings.ToLower(path.Base(name)))
}

func isStray(c *model.Component) bool {
	return len(c.Header) == 0 && isDocument(c.Path) && path.Base(c.Path) != strings.ToLower(path.Base(c.Path))
}

var fileStray = Rule{
	Name: "file-stray", Severity: model.Warning,
	Doc: "A README or its like lies under commands/ or agents/.",
	Why: "Claude Code loads every Markdown file there as a component.",
	Fix: "Move it out of the folder.",
	check: func(p *pass) {
		for _, c := range p.components() {
			if isStray(c) {
				p.report(c.At, "%s loads as the %s %q", c.Path, c.Kind, c.Name)
			}
		}
	},
}
