package ceconv

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/model"
)

// People link folders between their tools, so a host's folder may be the source
// of a conversion, lead to a part of it, or be another host's too.

func isLink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// loadedSkills returns the folders in which a host finds skills, by their real
// paths. Claude Code's own is left out: what is only there still needs converting.
func (c *Converter) loadedSkills(place Place) map[string]string {
	var dirs []string
	for _, at := range place.Host.Layout.Components {
		if at.Kind == model.KindSkill {
			dirs = append(dirs, filepath.Join(place.Root, at.Path))
		}
	}
	for _, dir := range place.Host.Layout.OtherSkills {
		if !strings.HasPrefix(dir, ".claude/") {
			dirs = append(dirs, filepath.Join(cmp.Or(place.Project, c.env.Home), dir))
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

// withoutLoaded returns the job without the skills that the host loads already.
func (j job) withoutLoaded(place Place, loaded map[string]string) (job, []model.Diagnostic) {
	p := j.plugin
	if len(loaded) == 0 || !p.isLocal() || len(p.Skills) == 0 {
		return j, nil
	}
	var notes []model.Diagnostic
	top := filename.Real(p.loaded.Tree.Root)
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
	if notes != nil {
		plugin, m := *p, *p.Plugin
		m.Skills, plugin.Plugin, j.plugin = skills, &m, &plugin
	}
	return j, notes
}

// foldersInSource returns those of the host's folders that are really part of a source.
func (p Place) foldersInSource(jobs []job) []string {
	var folders []string
	for _, top := range p.Host.Layout.Owned {
		dir := filepath.Join(p.Root, top)
		linked := isLink(dir)
		if slices.ContainsFunc(jobs, func(j job) bool {
			if !j.plugin.isLocal() || !linked && !j.plugin.Loose {
				return false
			}
			return slices.ContainsFunc([]string{"skills", "commands", "agents"}, func(part string) bool {
				rel, err := filepath.Rel(filename.Real(filepath.Join(j.plugin.Locate(j.plugin.Dir), part)), filename.Real(dir))
				return err == nil && filepath.IsLocal(rel)
			})
		}) {
			folders = append(folders, top)
		}
	}
	return folders
}

// spareSource drops from a bundle what would be written into its own source.
func (p Place) spareSource(b *emit.Bundle, folders []string) {
	for _, top := range folders {
		for _, item := range drop(b, func(name string) bool { return strings.HasPrefix(name, top+"/") }) {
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

// drop removes files from a bundle, and returns the items that go with them.
func drop(b *emit.Bundle, unwanted func(path string) bool) (dropped []emit.Item) {
	b.Files = slices.DeleteFunc(b.Files, func(f emit.File) bool { return unwanted(f.Path) })
	b.Items = slices.DeleteFunc(b.Items, func(item emit.Item) bool {
		if unwanted(item.Path) {
			dropped = append(dropped, item)
		}
		return unwanted(item.Path)
	})
	return dropped
}

// sharedItems returns the paths at which another host has the same plugins' items,
// in a folder that is this host's too, with that host's title.
func (p *Plan) sharedItems(ctx context.Context, place Place, plugins []string) map[string]string {
	shared := map[string]string{}
	for i := range p.c.hosts {
		other, err := p.c.inUserConfig(&p.c.hosts[i])
		if err != nil || place.Project != "" || other.Host.Name == place.Host.Name || other.Host.Verbatim {
			continue
		}
		for _, top := range place.Host.Layout.Owned {
			ours, theirs := filepath.Join(place.Root, top), filepath.Join(other.Root, top)
			if !isLink(ours) && !isLink(theirs) || filename.Real(ours) != filename.Real(theirs) {
				continue
			}
			for _, item := range p.itemsIn(ctx, other) {
				if strings.HasPrefix(item.Path, top+"/") && slices.Contains(plugins, item.Plugin) {
					shared[item.Path] = other.Host.Title
				}
			}
		}
	}
	return shared
}

// itemsIn returns what a place has, and what this plan gives it.
func (p *Plan) itemsIn(ctx context.Context, place Place) (items []emit.Item) {
	for _, change := range p.Changes {
		for _, plugin := range change.Plugins {
			if change.Root == place.Root {
				items = append(items, plugin.Items...)
			}
		}
	}
	dest, err := install.Open(ctx, install.Options{Env: p.c.env, Host: *place.Host, Root: place.Root, ReadOnly: true})
	if err != nil {
		return items // a fault there is not this place's
	}
	for _, r := range dest.Records() {
		items = append(items, r.Items...)
	}
	return items
}

// leaveShared drops from a bundle the items of which a shared folder has a copy.
func (p Place) leaveShared(b *emit.Bundle, shared map[string]string) {
	if len(shared) == 0 {
		return
	}
	for _, item := range drop(b, func(name string) bool { return shared[name]+shared[homeOf(name)+"/SKILL.md"] != "" }) {
		top, _, _ := strings.Cut(item.Path, "/")
		b.Diagnostics = append(b.Diagnostics, model.Diagnostic{
			Rule: "folder-shared", Severity: model.Warning, Pos: model.Pos{File: filepath.Join(p.Root, top)}, Subject: item.Name,
			What: fmt.Sprintf("%s uses the copy of %q that was converted for %s", p.Host.Title, item.Name, shared[item.Path]),
			Why:  "A link gives both hosts this folder, so it can hold one copy, in which tools and agents have the other host's names.",
			Fix:  "For a copy that suits each host, replace the link with a real folder and run the command again.",
		})
	}
}
