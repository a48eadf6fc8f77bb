package install

import (
	"path/filepath"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/model"
)

// A Place is one host's root.
type Place struct {
	Host    *emit.Host
	Root    string // absolute
	Project string // the folder that holds Root, or "" if the host loads Root from any folder
}

// UserPlace returns a host's place in the user's own config.
func UserPlace(e env.Env, h *emit.Host) (Place, error) {
	user := h.Layout.User
	root, err := e.Folder(user.Variable, user.Default, user.Below)
	return Place{Host: h, Root: root}, err
}

// ProjectPlace returns a host's place in a project.
func ProjectPlace(e env.Env, h *emit.Host, dir string) Place {
	root := filepath.Join(dir, h.Layout.Project)
	if IsUserRoot(e, h, root) { // the project is the home folder
		return Place{Host: h, Root: root}
	}
	return Place{Host: h, Root: root, Project: dir}
}

// IsUserRoot reports whether a folder is the root of a host's [UserPlace].
func IsUserRoot(e env.Env, h *emit.Host, dir string) bool {
	user, err := UserPlace(e, h)
	return err == nil && filename.Same(user.Root, dir)
}

// RecordPos returns where a plugin's record is, or would be.
func (p Place) RecordPos(plugin string) model.Pos {
	return model.Pos{File: filepath.Join(p.Root, layout.Record(plugin))}
}

// Resolved returns the place with no link in its project's path.
func (p Place) Resolved() Place {
	if p.Project != "" {
		p.Project = filename.Real(p.Project)
	}
	return p
}

// Relative returns an absolute path as seen from the project of a resolved place, if there is one.
func (p Place) Relative(path string) string {
	if p.Project == "" || !filepath.IsAbs(path) {
		return path
	}
	rel, err := filepath.Rel(p.Project, path)
	if err != nil {
		return path // on another drive
	}
	return filepath.ToSlash(rel)
}
