// Package plan reads a project's plans: their slugs, their gate commands, and
// which of them to offer.
package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
	"github.com/ceconv/ceconv/model"
)

// Offered is how many plans the picker shows.
const Offered = 5

// Slug returns the feature's name: the plan's file name without its date, its
// type and its ending.
func Slug(planFile string) string {
	name := path.Base(planFile)
	name = strings.TrimSuffix(name, path.Ext(name))
	const date = time.DateOnly + "-"
	if len(name) > len(date) {
		if _, err := time.Parse(date, name[:len(date)]); err == nil {
			name = name[len(date):]
		}
	}
	if kind, rest, _ := strings.Cut(name, "-"); rest != "" && slices.Contains([]string{"feat", "fix", "refactor"}, kind) {
		name = rest
	}
	name = cmp.Or(strings.TrimSuffix(name, "-plan"), name)
	return filename.Stem(strings.TrimLeft(strings.Join(strings.Fields(name), "-"), "~"))
}

// Resolve returns the name from the root of the plan that arg names, from dir
// or from the root. Unless anywhere is set, the plan must be with the others.
func Resolve(p project.Project, dir, arg string, anywhere bool) (string, error) {
	refuse := func(what, why string) (string, error) {
		fix := "Write a plan in " + project.PlansDir + " first."
		if plans := List(p); len(plans) > 0 {
			var names []string
			for _, entry := range plans[:min(len(plans), Offered)] {
				names = append(names, entry.Path)
			}
			fix = "Name one of the project's plans: " + strings.Join(names, ", ") + "."
		}
		return "", model.Diagnostic{Rule: "argument-plan", Severity: model.Error, What: fmt.Sprintf("%q %s", arg, what), Why: why, Fix: fix}
	}
	file, found := locate(p, dir, arg)
	if !found {
		return refuse("is not a file", "A workflow follows a plan that has been written.")
	}
	name, inside := p.Rel(file)
	switch {
	case !strings.EqualFold(filepath.Ext(file), ".md"):
		return refuse("is not a Markdown file", "A plan's name ends in .md.")
	case !inside:
		return refuse("is outside the project", "Progress is saved in "+p.Root+", for plans inside it.")
	case !anywhere && !inPlansDir(p, name):
		return refuse("is not in "+project.PlansDir, "That is where plans are kept, so this may be another kind of document.")
	}
	return name, nil
}

// locate also takes "@path", which is how hosts complete a file's name.
func locate(p project.Project, dir, arg string) (string, bool) {
	arg = strings.TrimSpace(arg)
	for _, name := range []string{arg, strings.TrimPrefix(arg, "@")} {
		candidates := []string{name}
		if !filepath.IsAbs(name) {
			candidates = []string{filepath.Join(dir, name), p.Path(name)}
		}
		for _, file := range candidates {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				return file, true
			}
		}
	}
	return "", false
}

func inPlansDir(p project.Project, name string) bool {
	dir, ok := p.Rel(p.Path(project.PlansDir))
	return ok && strings.HasPrefix(name, dir+"/")
}

// An Entry is one line of the plan picker.
type Entry struct {
	Path     string      `json:"path"` // from the root
	Feature  string      `json:"feature"`
	Modified time.Time   `json:"modified"`
	Saved    bool        `json:"saved"` // it has saved progress
	Phase    state.Phase `json:"phase,omitempty"`
}

// List returns the project's plans: those with saved progress first, and the
// newest first within each group.
func List(p project.Project) []Entry {
	entries := []Entry{}
	add := func(entry Entry) {
		info, err := os.Stat(p.Path(entry.Path))
		if err == nil && info.Mode().IsRegular() {
			// A checkout writes all plans within a moment; their dated names then decide.
			entry.Modified = info.ModTime().UTC().Truncate(time.Second)
			entries = append(entries, entry)
		}
	}
	saved := map[string]bool{}
	for _, file := range state.Active(p) {
		if s, err := file.Load(); err == nil {
			saved[s.PlanFile] = true
			add(Entry{Path: s.PlanFile, Feature: file.Slug, Saved: true, Phase: s.Phase})
		}
	}
	withProgress := len(entries)
	names, _ := fs.Glob(os.DirFS(p.Root), project.PlansDir+"/*.md")
	for _, name := range names {
		if !saved[name] && !strings.EqualFold(path.Base(name), "README.md") {
			add(Entry{Path: name, Feature: Slug(name)})
		}
	}
	newest := func(a, b Entry) int { return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(b.Path, a.Path)) }
	slices.SortFunc(entries[:withProgress], newest)
	slices.SortFunc(entries[withProgress:], newest)
	return entries
}

// StateFile returns the state file for a plan: the one with that slug if it
// is given, else one that the plan has already, else the one named after it.
func StateFile(p project.Project, planFile, slug string) (state.File, error) {
	if slug == "" {
		for _, file := range state.Active(p) {
			if s, err := file.Load(); err == nil && s.PlanFile == planFile {
				return file, nil
			}
		}
	}
	return state.Named(p, cmp.Or(slug, Slug(planFile)))
}
