package personal

import (
	"maps"
	"path"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// switches returns a copy of what is off, without the plugins of which nothing is.
func switches(all map[string]model.Off) map[string]model.Off {
	all = maps.Clone(all)
	maps.DeleteFunc(all, func(_ string, o model.Off) bool {
		return !o.Hooks && !o.Inline && !o.Style && !o.AllParts && len(o.URLs)+len(o.Instructions)+len(o.Parts) == 0
	})
	return all
}

// Forbid makes a personal part refuse the items of a converted plugin that its user
// has switched off. root is the host's, from the project.
func Forbid(own *model.Setup, plugin string, items []emit.Item, root string) {
	off := own.Off[plugin]
	deny := func(tool, pattern string) {
		own.Deny = slice.AppendNew(slices.Clip(own.Deny), model.Permission{Rule: perm.Rule{Tool: tool, Pattern: pattern}.String()})
	}
	for _, item := range items {
		if !off.Covers(item.Source) {
			continue
		}
		// The runtime knows Claude Code's name only where it has loaded that plugin.
		name := hookdata.NameOf(hookdata.Item{Kind: item.Kind, Name: item.Name, Plugin: plugin, Source: item.Source}, plugin == hookdata.ProjectSetup)
		for _, spelling := range []string{name.Claude, name.Host} {
			switch item.Kind {
			case model.KindServer:
				deny("mcp__"+toolset.Word(spelling), "")
				off.Servers = slice.AppendNew(off.Servers, item.Name)
			case model.KindAgent:
				deny("Agent", spelling)
			case model.KindSkill:
				deny("Skill", spelling)
				deny("Bash", "*"+path.Join(root, item.Path)+"*") // with no tool for skills, the model reads the file
			}
		}
	}
	own.Off[plugin] = off
}

// WithoutHooks takes every hook out of a plugin, and changes nothing that it shares with a copy.
func WithoutHooks(p *model.Plugin) {
	none := func(c *model.Prompt) { c.Hooks = nil }
	p.Hooks, p.Commands, p.Skills = nil, slice.Changed(p.Commands, none), slice.Changed(p.Skills, none)
}
