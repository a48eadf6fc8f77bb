// Package claude vendors plugins for Claude Code itself.
//
// The plugin is copied whole to skills/<plugin>/ in a .claude folder, where
// Claude Code loads it as a plugin: names, hooks and ${CLAUDE_PLUGIN_ROOT} keep
// their meaning, so no text is rewritten.
package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/model"
)

// Target is the [emit.Target] for Claude Code. Of the options it uses only
// UserRoot, Names and Only.
type Target struct{}

// Name returns "claude".
func (Target) Name() string { return "claude" }

// Items implements [emit.Target].
func (Target) Items(p *model.Plugin, o emit.Options) []emit.Item { return choose(p, o.Only).items() }

// Emit implements [emit.Target].
func (Target) Emit(p *model.Plugin, o emit.Options) *emit.Bundle {
	s := choose(p, o.Only)
	for _, holder := range o.Names.Holders(model.KindSkill, p.Name) {
		if holder.Plugin == "" {
			return &emit.Bundle{Diagnostics: []model.Diagnostic{{
				Rule: "name-taken", Severity: model.Error, Pos: p.At, Subject: p.Name,
				What: fmt.Sprintf("%s is one of your own skills, so the plugin %q is not copied there", s.folder(), p.Name),
				Why:  "The plugin's files would be mixed with yours.",
				Fix:  "Rename your skill's folder, or run again with --force.",
			}}}
		}
	}
	b := &emit.Bundle{Items: s.items(), Files: s.files(), Effects: s.effects()}
	b.Diagnostics = s.diagnostics(o, b.Files)
	if o.UserRoot != "" {
		b.Next = []string{"Restart Claude Code."}
		return b
	}
	// Anchored, because plugins ship examples with such names.
	b.Entries = []emit.Entry{{File: ".gitignore", Value: json.RawMessage(`"/*.local.*"`), Append: true}}
	b.AddLasting("Start Claude Code in the project's top folder, and trust the project when it asks.", "")
	b.AddLasting("Commit .claude/ to share the plugin. Local settings are ignored by git.", "")
	return b
}

// A selection is the part of a plugin that is copied.
type selection struct {
	*model.Plugin // with only the chosen components

	all     *model.Plugin
	partial bool
}

func choose(p *model.Plugin, only []model.Ref) selection {
	if len(only) == 0 {
		return selection{Plugin: p, all: p}
	}
	lacks := func(kind model.Kind, name string) bool {
		return !slices.Contains(only, model.Ref{Kind: kind, Name: name})
	}
	lacksPrompt := func(p *model.Prompt) bool { return lacks(p.Kind, p.Name) }
	part := *p
	part.Agents = slices.DeleteFunc(slices.Clone(p.Agents), func(a *model.Agent) bool {
		return lacks(a.Kind, a.Name) && lacks(a.Kind, a.Short)
	})
	part.Commands = slices.DeleteFunc(slices.Clone(p.Commands), lacksPrompt)
	part.Skills = slices.DeleteFunc(slices.Clone(p.Skills), lacksPrompt)
	part.MCPServers = slices.DeleteFunc(slices.Clone(p.MCPServers), func(s *model.MCPServer) bool {
		return lacks(model.KindServer, s.Name)
	})
	part.Hooks = nil
	return selection{Plugin: &part, all: p, partial: true}
}

func (s selection) folder() string { return folderOf(s.Name) }

func folderOf(plugin string) string { return "skills/" + filename.Stem(plugin) }

func components(p *model.Plugin) []*model.Component {
	var all []*model.Component
	for _, a := range p.Agents {
		all = append(all, &a.Component)
	}
	for _, prompt := range slices.Concat(p.Commands, p.Skills) {
		all = append(all, &prompt.Component)
	}
	return all
}

func (s selection) items() []emit.Item {
	item := func(source model.Ref, path string) emit.Item {
		return emit.Item{
			Kind: source.Kind, Name: s.Name + ":" + source.Name, Plugin: s.Name, Source: source,
			Path: s.folder() + "/" + cmp.Or(path, manifestFile),
		}
	}
	var items []emit.Item
	for _, a := range s.Agents {
		items = append(items, item(a.Ref(), a.Path))
	}
	for _, p := range slices.Concat(s.Commands, s.Skills) {
		it := item(p.Ref(), p.Path)
		if it.UserOnly = p.UserOnly; !p.ModelOnly {
			it.Invoke = "/" + it.Name
		}
		items = append(items, it)
	}
	for _, server := range s.MCPServers {
		it := item(model.Ref{Kind: model.KindServer, Name: server.Name}, "")
		it.Path = ""
		items = append(items, it)
	}
	return items
}

func (s selection) diagnostics(o emit.Options, files []emit.File) []model.Diagnostic {
	var all []model.Diagnostic
	if len(o.Settings)+len(o.Models) > 0 {
		all = append(all, model.Diagnostic{
			Rule: "option-unused", Severity: model.Note, Pos: s.At, Subject: s.Name,
			What: fmt.Sprintf("models and settings are not applied to the copy of %q", s.Name),
			Why:  "Claude Code has the plugin's own models, and keeps its settings itself.",
			Fix:  "Configure the plugin in Claude Code.",
		})
	}
	all = append(all, s.settingsLeft()...)
	seen := map[string]bool{}
	for _, f := range files {
		name := strings.TrimPrefix(f.Path, s.folder()+"/")
		if seen[filename.Fold(name)] || slices.ContainsFunc(strings.Split(name, "/"), func(e string) bool { return e != filename.Valid(e) }) {
			all = append(all, model.Diagnostic{
				Rule: "file-name", Severity: model.Warning, Pos: model.Pos{File: f.Source}, Subject: name,
				What: fmt.Sprintf("the name %q is not valid on Windows, or differs from another only in case", name),
				Why:  "Claude Code names components after their files, so it is kept, and the project cannot be checked out everywhere.",
				Fix:  "Rename the file in the plugin.",
			})
		}
		seen[filename.Fold(name)] = true
	}
	if s.partial {
		all = append(all, s.missingReferences()...)
	}
	return all
}

// settingsLeft reports the settings of a .claude folder, which a plugin cannot hold.
func (s selection) settingsLeft() []model.Diagnostic {
	var all []model.Diagnostic
	for _, extra := range s.Extras {
		if s.Loose && !s.partial && !s.hasFile(extra.At.File) {
			all = append(all, model.Diagnostic{
				Rule: "no-counterpart", Severity: model.Warning, Pos: extra.At, Subject: extra.Kind + " " + extra.Name,
				What: fmt.Sprintf("%s %q is not copied", extra.Kind, extra.Name),
				Why:  "The folder is copied as a plugin, which has no place for this, so it does not apply in the destination.",
				Fix:  "Add it to the destination's own .claude folder.",
			})
		}
	}
	return all
}

func (s selection) hasFile(source string) bool {
	return slices.ContainsFunc(s.Files, func(f model.File) bool { return f.Source == source })
}

// missingReferences reports text that names a component which is not copied.
func (s selection) missingReferences() []model.Diagnostic {
	settled := map[model.Ref]bool{{}: true}
	for _, item := range s.items() {
		settled[item.Source] = true
	}
	var all []model.Diagnostic
	for _, c := range components(s.Plugin) {
		for _, span := range c.Body.Spans {
			if settled[span.Target] || span.Aside {
				continue
			}
			settled[span.Target] = true
			all = append(all, model.Diagnostic{
				Rule: "unknown-reference", Severity: model.Warning, Pos: model.Pos{File: c.At.File, Line: span.Line},
				Subject: span.Target.String(),
				What:    fmt.Sprintf("%s %q refers to %s, which is not copied", c.Kind, c.Name, span.Target),
				Why:     "The model will not find it.",
				Fix:     "Add it with another --only.",
			})
		}
	}
	return all
}
