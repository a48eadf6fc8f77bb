package personal

import (
	"fmt"
	"path"
	"slices"

	"github.com/ceconv/ceconv/internal/claude/inline"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// switches returns a copy of what is off, without the plugins of which nothing is.
func switches(all map[string]model.Off) map[string]model.Off {
	kept := map[string]model.Off{}
	for plugin, off := range all {
		if !isNothing(off) {
			kept[plugin] = off
		}
	}
	return kept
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
func Switch(p *model.Plugin, setup, own *model.Setup) (notes []model.Diagnostic) {
	note := func(what string) {
		notes = append(notes, model.Diagnostic{
			Rule: "switched-off", Severity: model.Note, Subject: p.Name, What: what + " left out, because of Claude Code's settings",
			Why: "What those settings switch off stays off in the plugins that they enable.",
			Fix: "To have it, switch it on in Claude Code and run the command again.",
		})
	}
	var off model.Off
	if setup.Switches != nil {
		off = setup.Switches.Of(p)
	}
	hooksLeft := func(hooks []*model.Hook) []*model.Hook {
		return slices.DeleteFunc(slices.Clone(hooks), func(h *model.Hook) bool {
			gone := off.Hooks || h.Type == "http" && slices.Contains(off.URLs, h.URL)
			if gone {
				note("a " + h.Event + " hook of " + p.Name + " is")
			}
			return gone
		})
	}
	prompt := func(c *model.Prompt) {
		if c.Hooks = hooksLeft(c.Hooks); off.Inline && len(inline.Drop(c)) > 0 {
			note("the inline commands of " + p.Name + " are")
		}
	}
	p.Hooks, p.Commands, p.Skills = hooksLeft(p.Hooks), slice.Changed(p.Commands, prompt), slice.Changed(p.Skills, prompt)
	p.MCPServers = slices.DeleteFunc(slices.Clone(p.MCPServers), func(s *model.MCPServer) bool {
		gone := off.Covers(model.Ref{Kind: model.KindServer, Name: s.Name})
		if gone {
			note(fmt.Sprintf("the server %q of %s is", s.Name, p.Name))
		}
		return gone
	})
	p.OutputStyles = slices.Clone(p.OutputStyles)
	p.ChooseStyle(setup.Style)
	Note(own, p)
	return notes
}

// Note adds to a personal part what its user has switched off of an enabled plugin.
func Note(own *model.Setup, p *model.Plugin) {
	if own.Switches == nil {
		return
	}
	off, more := own.Off[p.Name], own.Switches.Of(p)
	off.Hooks = off.Hooks || more.Hooks
	off.URLs, off.Parts = slices.Concat(off.URLs, more.URLs), slices.Concat(off.Parts, more.Parts)
	if !isNothing(off) {
		own.Off[p.Name] = off
	}
}

func isNothing(o model.Off) bool {
	return !o.Hooks && !o.Inline && !o.Style && !o.AllParts && len(o.URLs)+len(o.Instructions)+len(o.Parts) == 0
}
