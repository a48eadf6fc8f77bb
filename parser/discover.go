package parser

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// A found is a component that is located but not yet read.
type found struct {
	kind    model.Kind
	file    *model.File // nil for a command that the manifest spells out
	folders string      // the start of its name, such as "review:"
	base    string      // the rest of its name, by its path
	renames bool        // "name:" replaces base, rather than adding an alias
	inline  node        // its entry in the manifest's map of commands

	findings
	agent  *model.Agent
	prompt *model.Prompt
}

// claim records a component, unless its file is one already.
func (r *reader) claim(f *found) {
	if f.file != nil {
		if r.claimed[f.file.Path] && f.inline.value == nil {
			return
		}
		r.claimed[f.file.Path] = true
	}
	r.found = append(r.found, f)
}

// claimPath records a component that is named by rel, its path below a folder of components.
func (r *reader) claimPath(kind model.Kind, file *model.File, rel string) {
	folders, base := path.Split(rel)
	if kind != model.KindSkill {
		base = strings.TrimSuffix(base, ".md") // Claude Code loads NOTES.MD, under that whole name
	}
	if kind == model.KindAgent && r.plugin.Loose {
		folders = ""
	}
	r.claim(&found{kind: kind, file: file, folders: strings.ReplaceAll(folders, "/", ":"), base: base, renames: kind == model.KindAgent})
}

func (r *reader) findCommands() {
	if r.manifest.get("commands").value == nil {
		r.scan(model.KindCommand, "commands")
	}
	for _, n := range r.declared("commands") {
		if n.isObject() {
			r.findMappedCommands(n)
		} else if name, ok := r.declaredPath("commands", n); ok {
			r.findAt(model.KindCommand, name, n)
		}
	}
}

// findMappedCommands takes the form {"name": {"source" or "content": ...}}.
func (r *reader) findMappedCommands(commands node) {
	for _, n := range commands.members() {
		f := &found{kind: model.KindCommand, base: n.key, inline: n}
		if n.get("content").text() != "" {
			r.claim(f)
		} else if source := n.get("source"); source.value == nil {
			r.add(refused(`Give it a "source" file or its "content".`).at(n.at, "the command %q has no text", n.key))
		} else if name, ok := r.declaredPath("commands", source); ok {
			if f.file = r.file(name); f.file != nil {
				r.claim(f)
			} else {
				r.add(badPath.at(source.at, "the source of the command %q is a folder", n.key))
			}
		}
	}
}

func (r *reader) findAgents() {
	if r.manifest.get("agents").value == nil {
		r.scan(model.KindAgent, "agents")
	}
	for _, n := range r.declared("agents") {
		if name, ok := r.declaredPath("agents", n); ok {
			if r.file(name) == nil {
				r.add(refused(`List each agent's .md file, or remove "agents" so that agents/ is read.`).
					at(n.at, `the path %q under "agents" is a folder`, n.text()))
			}
			r.findAt(model.KindAgent, name, n)
		}
	}
}

// findAt takes the file or folder that n declares.
func (r *reader) findAt(kind model.Kind, name string, n node) {
	switch file := r.file(name); {
	case file == nil:
		r.scan(kind, name)
	case isMarkdown(name):
		r.claimPath(kind, file, path.Base(name))
	default:
		r.add(badPath.at(n.at, "the %s %q is not a .md file", kind, n.text()))
	}
}

// scan takes every Markdown file below dir. Among commands, a folder with a
// SKILL.md is one skill.
func (r *reader) scan(kind model.Kind, dir string) {
	files := r.under(dir)
	for i := range files {
		file := &files[i]
		if !isMarkdown(file.Path) {
			continue
		}
		rel, _ := within(dir, file.Path)
		skill := ""
		if kind == model.KindCommand {
			skill = r.enclosingSkill(dir, rel)
		}
		switch {
		case skill == "":
			r.claimPath(kind, file, rel)
		case rel == skillFile:
			r.claimPath(model.KindSkill, file, r.folderName(dir))
		case rel == join(skill, skillFile):
			r.claimPath(model.KindSkill, file, skill)
		}
	}
	for _, link := range r.links {
		if _, inside := within(dir, link); inside && !r.plugin.Loose && (r.claimed[link] || r.file(link) == nil) {
			r.add(linkedComponent.at(r.pos(link), "%s is a symbolic link", link))
		}
	}
}

// enclosingSkill returns the outermost folder of rel, a path below dir, that holds a SKILL.md.
func (r *reader) enclosingSkill(dir, rel string) string {
	skill := ""
	for folder := rel; folder != "."; {
		folder = path.Dir(folder)
		if r.file(join(join(dir, folder), skillFile)) != nil {
			skill = folder
		}
	}
	return skill
}

func (r *reader) folderName(dir string) string {
	if dir == "." {
		return r.folder
	}
	return path.Base(dir)
}

func (r *reader) findSkills() {
	// Entries that share the marketplace's own folder each pick their skills from it.
	picked := r.plugin.Dir == "." && r.entry != nil && r.entry.Remote == nil && len(r.listed("skills").items()) > 0
	if !picked {
		r.findSkillsIn("skills")
	}
	declared := r.declared("skills")
	for _, n := range declared {
		name, ok := r.declaredPath("skills", n)
		if ok && r.file(name) != nil {
			r.add(badPath.at(n.at, `the path %q under "skills" is a file, not a skill's folder`, n.text()))
			name, ok = path.Dir(name), path.Base(name) == skillFile
		}
		if ok {
			r.findSkillsIn(name)
		}
	}
	if len(declared) == 0 && len(r.under("skills")) == 0 && r.file(skillFile) != nil {
		r.findSkillsIn(".")
	}
}

// findSkillsIn takes dir as a skill, or else as a parent of skills.
func (r *reader) findSkillsIn(dir string) {
	if file := r.file(join(dir, skillFile)); file != nil {
		r.claim(&found{kind: model.KindSkill, file: file, base: r.folderName(dir), renames: true})
		return
	}
	files := r.under(dir)
	for i := range files {
		rel, _ := within(dir, files[i].Path)
		if folder, rest, _ := strings.Cut(rel, "/"); rest == skillFile {
			r.claimPath(model.KindSkill, &files[i], folder)
		}
	}
}

// besideSkills returns the Markdown files in skills' folders that are not components.
func (r *reader) besideSkills() []*model.File {
	var list []*model.File
	for _, f := range r.found {
		if f.kind != model.KindSkill {
			continue
		}
		files := r.under(path.Dir(f.file.Path))
		for i := range files {
			if isMarkdown(files[i].Path) && !r.claimed[files[i].Path] {
				list = append(list, &files[i])
			}
		}
	}
	// One skill's folder may lie within another's.
	slices.SortFunc(list, func(a, b *model.File) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(list)
}
