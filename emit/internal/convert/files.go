package convert

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/model"
)

// bundled knows where each of the plugin's files goes.
//
// A skill's files go with the skill. The plugin as a whole is copied only if
// something refers to it, since that doubles the cost of a conversion.
type bundled struct {
	skills     map[string]*model.Prompt // by folder
	components map[string]*model.Component
	paths      *portable

	// shared is set if there are folders beside the components. A skill's
	// script may reach into those, so it must run from the whole copy.
	shared bool

	whole  bool     // copy the whole plugin
	single []string // or else these files
}

func (j *Job) survey() bundled {
	b := bundled{skills: map[string]*model.Prompt{}, components: map[string]*model.Component{}}
	for _, a := range j.Plugin.Agents {
		b.components[a.Path] = &a.Component
	}
	for _, p := range j.Prompts() {
		b.components[p.Path] = &p.Component
		if p.Dir != "" {
			b.skills[p.Dir] = p
		}
	}
	for _, f := range j.Plugin.Files {
		if b.components[f.Path] != nil || b.skillOf(f.Path) != nil || f.Path[0] == '.' {
			continue
		}
		switch {
		case strings.Contains(f.Path, "/"):
			b.shared = true
		case IsLicence(f.Path):
			b.single = append(b.single, f.Path)
		case !strings.EqualFold(path.Ext(f.Path), ".md"):
			b.shared = true
		}
	}
	b.paths = newPortable(j.Plugin.Files)
	return b
}

// skillOf returns the skill whose folder holds the path, or is the path.
func (b *bundled) skillOf(name string) *model.Prompt {
	for {
		if skill := b.skills[name]; skill != nil || name == "." {
			return skill
		}
		if i := strings.LastIndexByte(name, '/'); i >= 0 {
			name = name[:i]
		} else {
			name = "."
		}
	}
}

// has reports whether the plugin has that file or folder.
func (j *Job) has(name string) bool {
	search := func(name string) (int, bool) {
		return slices.BinarySearchFunc(j.Plugin.Files, name, func(f model.File, name string) int { return strings.Compare(f.Path, name) })
	}
	if _, ok := search(name); ok || name == "." {
		return true
	}
	i, _ := search(name + "/")
	return i < len(j.Plugin.Files) && strings.HasPrefix(j.Plugin.Files[i].Path, name+"/")
}

// UseRoot has the whole plugin copied, and returns the copy's folder from the
// host's root.
func (j *Job) UseRoot() string {
	j.files.whole = true
	return layout.Files(j.Plugin.Name)
}

// Home returns the folder of a skill's files, from the host's root. A skill
// that became only a command keeps them where the host does not look for skills.
func (j *Job) Home(skill *model.Prompt) (string, bool) {
	if item, ok := j.Item(skill.Ref(), model.KindSkill); ok {
		return path.Dir(item.Path), true
	}
	item, ok := j.Item(skill.Ref(), model.KindCommand)
	return layout.Plugin(j.Plugin.Name) + "/skills/" + filename.Stem(item.Name), ok
}

// inHome returns where a path inside a skill's folder goes, if that skill is converted.
func (j *Job) inHome(name string) (string, bool) {
	skill := j.files.skillOf(name)
	if skill == nil || j.files.components[name] != nil && name != skill.Path {
		return "", false
	}
	home, ok := j.Home(skill)
	if name == skill.Dir {
		return home, ok
	}
	out := j.files.paths.of(name)
	switch {
	case name == skill.Path:
		return home + "/SKILL.md", ok
	case isSkillFile(name):
		out = j.files.paths.of(name + nestedEnding)
	}
	return home + "/" + strings.TrimPrefix(out, j.files.paths.of(skill.Dir)+"/"), ok
}

// locate returns where a file or folder of the plugin goes, from the host's
// root, and sees that it gets there.
func (j *Job) locate(name string) string {
	if c := j.files.components[name]; c != nil && c.Kind != model.KindAgent {
		if item, ok := j.promptItem(c.Ref(), model.KindSkill); ok {
			return item.Path
		}
	}
	isDoc := strings.HasSuffix(name, ".md") && j.has(name)
	if out, ok := j.inHome(name); ok && (isDoc || !j.files.shared) {
		return out
	}
	if isDoc && path.Dir(name) == "." {
		j.files.single = append(j.files.single, name)
	} else {
		j.UseRoot()
	}
	return path.Join(layout.Files(j.Plugin.Name), j.files.paths.of(name))
}

// SideFiles returns the files in a skill's folder, other than components.
func (j *Job) SideFiles(skill *model.Prompt) []model.File {
	files := j.Plugin.Files
	if skill.Dir == "" {
		return nil
	} else if prefix := skill.Dir + "/"; skill.Dir != "." {
		from, _ := slices.BinarySearchFunc(files, prefix, func(f model.File, p string) int { return strings.Compare(f.Path, p) })
		to := from
		for to < len(files) && strings.HasPrefix(files[to].Path, prefix) {
			to++
		}
		files = files[from:to]
	}
	return slices.DeleteFunc(slices.Clone(files), func(f model.File) bool {
		// A manifest above a skill would make Codex prefix the skill's name.
		return j.files.components[f.Path] != nil || j.files.skillOf(f.Path) != skill || strings.Contains(f.Path, ".claude-plugin/")
	})
}

// CopySideFiles adds a skill's files, with references in Markdown rewritten.
func (j *Job) CopySideFiles(skill *model.Prompt, files []model.File) {
	for _, f := range files {
		out, _ := j.inHome(f.Path)
		if isSkillFile(f.Path) {
			j.Report(nestedSkill, j.pos(f), f.Path, "%s is copied as %s", f.Path, path.Base(out))
		}
		if f.Text == nil {
			j.copy(f, out)
			continue
		}
		j.reportRename(f)
		content := j.Render(View{Text: f.Text, Prompt: skill, Dir: path.Dir(out), side: true})
		if content == f.Text.Content {
			j.copy(f, out)
		} else {
			j.Bundle.Files = append(j.Bundle.Files, emit.File{Path: out, Executable: f.Executable, Content: content, Source: f.Source})
		}
	}
}

func (j *Job) copyBundled() {
	slices.Sort(j.files.single)
	for _, f := range j.Plugin.Files {
		if _, linked := slices.BinarySearch(j.files.single, f.Path); linked || j.files.whole {
			j.copy(f, layout.Files(j.Plugin.Name)+"/"+j.files.paths.of(f.Path))
		}
	}
	if j.files.whole && len(j.Plugin.Files) > 0 {
		j.fenceRoot()
	}
}

// fenceRoot keeps a plugin's copy and the project around it apart.
func (j *Job) fenceRoot() {
	above := path.Dir(layout.Files(j.Plugin.Name))
	// Node looks upwards for this file, and must not take the project's "type" for the plugin's.
	j.Write(above+"/package.json", "{}\n")
	if j.Bundle.NeedsRuntime && j.Options.UserRoot == "" { // an install adds an exception for each of the plugin's own files
		j.Write(above+"/.gitignore", "# What the plugin's scripts leave here is no part of the project.\n*\n")
	}
}

func (j *Job) copy(f model.File, out string) {
	j.reportRename(f)
	file := emit.File{Path: out, Executable: f.Executable, FS: j.Plugin.FS, Source: f.Source}
	if f.Text != nil {
		file.Content = f.Text.Content
	}
	j.Bundle.Files = append(j.Bundle.Files, file)
}

func (j *Job) reportRename(f model.File) {
	if out := j.files.paths.of(f.Path); out != f.Path && j.files.components[f.Path] == nil {
		j.Report(fileRenamed, j.pos(f), f.Path, "%s is copied as %s", f.Path, out)
	}
}

func (j *Job) pos(f model.File) model.Pos { return model.Pos{File: path.Join(j.Plugin.Dir, f.Path)} }
