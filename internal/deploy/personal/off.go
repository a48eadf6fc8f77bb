package personal

import (
	"fmt"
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
// has switched off, and returns the servers among them. root is the host's, from the project.
func Forbid(own *model.Setup, plugin string, items []emit.Item, root string) (servers []string) {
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
				servers = slice.AppendNew(servers, item.Name)
			case model.KindAgent:
				deny("Agent", spelling)
			case model.KindSkill:
				deny("Skill", spelling)
				deny("Bash", "*"+path.Join(root, item.Path)+"*") // with no tool for skills, the model reads the file
			}
		}
	}
	return servers
}

// Switch takes out of an enabled plugin what its set-up switches off, and notes in
// own what only the user does. It changes nothing that p shares with a copy.
func Switch(p, setup *model.Plugin, own *model.Setup) (notes []model.Diagnostic) {
	note := func(what string) {
		notes = append(notes, model.Diagnostic{
			Rule: "switched-off", Severity: model.Note, Subject: p.Name, What: what + " left out, because of Claude Code's settings",
			Why: "What those settings switch off stays off in the plugins that they enable.",
			Fix: "To have it, switch it on in Claude Code and run the command again.",
		})
	}
	team := setup.Setup.Switches
	if team != nil && team.StopsHooks() {
		if len(p.Hooks) > 0 {
			note("the hooks of " + p.Name + " are")
		}
		none := func(c *model.Prompt) { c.Hooks = nil }
		p.Hooks, p.Commands, p.Skills = nil, slice.Changed(p.Commands, none), slice.Changed(p.Skills, none)
	}
	p.MCPServers = slices.DeleteFunc(slices.Clone(p.MCPServers), func(s *model.MCPServer) bool {
		if team != nil && team.StopsServer(p.Name, s) {
			note(fmt.Sprintf("the server %q of %s is", s.Name, p.Name))
			return true
		}
		NoteServer(own, p.Name, s)
		return false
	})
	return notes
}

// NoteServer adds an enabled plugin's server to what is off, if the user has switched it off.
func NoteServer(own *model.Setup, plugin string, s *model.MCPServer) {
	if own.Switches != nil && own.Switches.StopsServer(plugin, s) {
		off := own.Off[plugin]
		off.Parts = append(slices.Clip(off.Parts), model.Ref{Kind: model.KindServer, Name: s.Name})
		own.Off[plugin] = off
	}
}
