// Package links copes with folders that people link between their tools. A host's
// folder may be the source of a conversion, lead to a part of it, or be another host's too.
package links

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/deploy/bundles"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// LoadedSkills returns the folders in which a host finds skills, by their real
// paths. Claude Code's own is left out: what is only there still needs converting.
func LoadedSkills(place install.Place, home string) map[string]string {
	var dirs []string
	for _, at := range place.Host.Layout.Components {
		if at.Kind == model.KindSkill {
			dirs = append(dirs, filepath.Join(place.Root, at.Path))
		}
	}
	for _, dir := range place.Host.Layout.OtherSkills {
		if !strings.HasPrefix(dir, ".claude/") {
			dirs = append(dirs, filepath.Join(cmp.Or(place.Project, home), dir))
		}
	}
	loaded := map[string]string{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // what cannot be read, the host cannot load either
		for _, entry := range entries {
			if link := filepath.Join(dir, entry.Name()); entry.Type()&os.ModeSymlink != 0 {
				loaded[filename.Real(link)] = link
			}
		}
		if len(entries) > 0 {
			loaded[filename.Real(dir)] = dir
		}
	}
	return loaded
}

// WithoutLoaded returns a plugin without the skills that the host loads already.
func WithoutLoaded(place install.Place, p *source.Plugin, loaded map[string]string) (*model.Plugin, []model.Diagnostic) {
	if len(loaded) == 0 || !p.IsLocal() || len(p.Skills) == 0 {
		return p.Plugin, nil
	}
	var notes []model.Diagnostic
	top := filename.Real(p.Tree.Root)
	skills := slices.DeleteFunc(slices.Clone(p.Skills), func(skill *model.Prompt) bool {
		i, ok := slices.BinarySearchFunc(p.Files, skill.Path, func(f model.File, name string) int { return strings.Compare(f.Path, name) })
		if !ok {
			return false
		}
		for dir := filepath.Join(top, path.Dir(p.Files[i].Source)); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if link := loaded[dir]; link != "" {
				notes = append(notes, model.Diagnostic{
					Rule: "skill-linked", Severity: model.Note, Pos: model.Pos{File: link}, Subject: skill.Name,
					What: fmt.Sprintf("the skill %q is not converted: %s loads it from %s", skill.Name, place.Host.Title, link),
					Why:  "A link already gives the host this skill, as it is written, and a converted copy would make it two.",
					Fix:  "To have it converted, remove the link and run the command again.",
				})
				return true
			}
		}
		return false
	})
	m := *p.Plugin
	m.Skills = skills
	return &m, notes
}

// InSource returns those of the host's folders that are really part of a source.
func InSource(p install.Place, plugins []*source.Plugin) []string {
	var folders []string
	for _, top := range p.Host.Layout.Owned {
		dir := filepath.Join(p.Root, top)
		linked := ondisk.IsLink(dir)
		if slices.ContainsFunc(plugins, func(plugin *source.Plugin) bool {
			if !plugin.IsLocal() || !linked && !plugin.Loose {
				return false
			}
			return slices.ContainsFunc([]string{"skills", "commands", "agents"}, func(part string) bool {
				return ondisk.ReallyWithin(filepath.Join(plugin.Tree.Locate(plugin.Dir), part), dir)
			})
		}) {
			folders = append(folders, top)
		}
	}
	return folders
}

// SpareSource drops from a bundle what would be written into its own source.
func SpareSource(p install.Place, b *emit.Bundle, folders []string) {
	for _, top := range folders {
		for _, item := range bundles.Drop(b, func(name string) bool { return strings.HasPrefix(name, top+"/") }) {
			dir := filepath.Join(p.Root, top)
			b.Diagnostics = append(b.Diagnostics, model.Diagnostic{
				Rule: "folder-is-source", Severity: model.Warning, Pos: model.Pos{File: dir}, Subject: item.Source.Name,
				What: fmt.Sprintf("the %s %q is not written: a link makes this folder and the source's one and the same", item.Kind, item.Name),
				Why:  "ceconv never writes into what it converts: Claude Code would load the output, and the next run would convert it again.",
				Fix:  "Replace the link with a real folder, and run the command again.",
			})
		}
	}
}

// LeaveShared drops from a bundle the items of which a shared folder has a copy.
func LeaveShared(p install.Place, b *emit.Bundle, shared map[string]string) {
	if len(shared) == 0 {
		return
	}
	for _, item := range bundles.Drop(b, func(name string) bool { return shared[name]+shared[bundles.Home(name)+"/SKILL.md"] != "" }) {
		top, _, _ := strings.Cut(item.Path, "/")
		b.Diagnostics = append(b.Diagnostics, model.Diagnostic{
			Rule: "folder-shared", Severity: model.Warning, Pos: model.Pos{File: filepath.Join(p.Root, top)}, Subject: item.Name,
			What: fmt.Sprintf("%s uses the copy of %q that was converted for %s", p.Host.Title, item.Name, shared[item.Path]),
			Why:  "A link gives both hosts this folder, so it can hold one copy, in which tools and agents have the other host's names.",
			Fix:  "For a copy that suits each host, replace the link with a real folder and run the command again.",
		})
	}
}

// Joined reports whether a link makes two folders one.
func Joined(a, b string) bool {
	return (ondisk.IsLink(a) || ondisk.IsLink(b)) && filename.Same(a, b)
}
