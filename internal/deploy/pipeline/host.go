package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/model"
)

// A Host is a program that plugins are converted for.
type Host struct {
	Name  string // on the command line
	Title string

	// Folders are the names that its root goes by; the first is a project's.
	Folders []string
	// UserRoot finds its root in the user's own config.
	UserRoot func() (string, error)
	// Variable makes it load a root from anywhere.
	Variable string
	// PrefixesSkills is set if a plugin's manifest above its root renames its skills.
	PrefixesSkills bool

	Target func(Choices) emit.Target
}

// A Place is one host's root.
type Place struct {
	Host *Host
	Root string // absolute

	// Project is the folder that holds Root, or "" if the host is to load Root
	// from any folder; paths in the output are then absolute.
	Project string
}

// InUserConfig returns the host's root in the user's own config.
func (h *Host) InUserConfig() (Place, error) {
	root, err := h.UserRoot()
	return Place{Host: h, Root: root}, err
}

// InProject returns the host's root in the project dir, an absolute path.
func (h *Host) InProject(dir string) Place {
	root := filepath.Join(dir, h.Folders[0])
	if h.isUserRoot(root) { // the project is the home folder
		return Place{Host: h, Root: root}
	}
	return Place{Host: h, Root: root, Project: dir}
}

func (h *Host) isUserRoot(dir string) bool {
	root, err := h.UserRoot()
	return err == nil && filename.Real(root) == filename.Real(dir)
}

// InOutput returns the host's root for an output folder. That is a project,
// unless it is the root of one of all the hosts: the others then go beside it.
func (h *Host) InOutput(output string, all []*Host) (Place, error) {
	dir, err := filepath.Abs(output)
	if err != nil {
		return Place{}, err
	}
	for _, other := range all {
		if other.isUserRoot(dir) {
			return h.InUserConfig()
		}
		if filepath.Base(dir) == other.Folders[0] {
			return h.InProject(filepath.Dir(dir)), nil
		}
	}
	// By the name as typed, so that "-o ." in a project called opencode is that project.
	if slices.Contains(h.Folders, filepath.Base(output)) {
		return h.At(dir)
	}
	return h.InProject(dir), nil
}

// At returns dir as the host's root, outside any project.
func (h *Host) At(dir string) (Place, error) {
	root, err := filepath.Abs(dir)
	return Place{Host: h, Root: root}, err
}

// Elsewhere reports whether the host must be told of the root to find it.
func (p Place) Elsewhere() bool { return p.Project == "" && !p.Host.isUserRoot(p.Root) }

func (p Place) destination() install.Destination {
	d := install.Destination{Host: p.Host.Name, Root: p.Root, Project: p.Project}
	if p.Project != "" {
		d.UserRoot, _ = p.Host.UserRoot() // with no home there is nothing to clash with
	}
	return d
}

// checkPrefix warns if the host will not call the change's skills by the names
// that the output uses. The search does not stop at a repository's root.
func (c *Change) checkPrefix() []model.Diagnostic {
	hasSkill := func(p Converted) bool {
		return slices.ContainsFunc(p.Bundle.Items, func(i emit.Item) bool { return i.Kind == model.KindSkill })
	}
	if !c.Host.PrefixesSkills || !slices.ContainsFunc(c.Converted, hasSkill) {
		return nil
	}
	for dir := filename.Real(c.Root); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		manifest := filepath.Join(dir, ".claude-plugin", "plugin.json")
		if _, err := os.Stat(manifest); err == nil {
			return []model.Diagnostic{{
				Rule: "skills-prefixed", Severity: model.Warning, Pos: model.Pos{File: manifest},
				What: fmt.Sprintf("the output is inside this plugin, so %s calls each command and skill $PLUGIN:NAME", c.Host.Title),
				Why:  "It puts a manifest's name before every skill below it. This report and the converted text say $NAME.",
				Fix:  "Type the longer names, or convert into a project outside the plugin with -o, or use ceconv install.",
			}}
		}
	}
	return nil
}
