// Package config reads ceconv.toml: the user's own, and the project's.
//
// A cloned repository is not trusted, so a struct tag says what a project's
// file may do with each key:
//
//	(none)           anything: its list adds to the user's, its value replaces theirs
//	project:"never"  nothing; the key loosens a guard or opts in to something
//	project:"true"   set the boolean to true, which is the stricter value
package config

import (
	"path/filepath"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/model"
)

// Name is the file's name, in [layout.Homes.Config] and in a project.
const Name = "ceconv.toml"

// version is the newest format that this program reads.
const version = 1

// Config is the settings in force. Its zero value is the defaults. Each section
// is declared in a file of its own.
type Config struct {
	Version int `toml:"version"`

	BashGuard     BashGuard     `toml:"bash-guard"`
	SecretGuard   SecretGuard   `toml:"secret-guard"`
	DeletionGuard DeletionGuard `toml:"deletion-guard"`
	LinkCheck     LinkCheck     `toml:"link-check"`
	Permitter     Permitter     `toml:"permitter"`
	Validate      Validate      `toml:"validate"`

	Router Router `toml:"router"`
	Format Format `toml:"format"`
	Learn  Learn  `toml:"learn"`
}

// UserFile returns the path of the user's own file, or "" if they have no home.
func UserFile() string { return UserFileIn(env.Process()) }

// UserFileIn is [UserFile] for the user whose surroundings are e.
func UserFileIn(e env.Env) string {
	dir, err := layout.In(e).Config()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, Name)
}

// ProjectFile returns the path of the nearest file in dir or above it, without
// leaving dir's repository. It is "" if there is none.
func ProjectFile(dir string) string {
	start, err := filepath.Abs(dir)
	if dir == "" || err != nil {
		return ""
	}
	for dir := range worktree.Upward(start) {
		if file := filepath.Join(dir, Name); ondisk.Taken(file) {
			return file
		}
	}
	return ""
}

// Load returns the settings in force in the project at dir, and the faults in
// their files. The settings are usable whatever the faults: an unknown key costs
// that key, and a file that cannot be read costs that file.
func Load(dir string) (Config, []model.Diagnostic) { return LoadIn(env.Process(), dir) }

// LoadIn is [Load] for the user whose surroundings are e.
func LoadIn(e env.Env, dir string) (Config, []model.Diagnostic) {
	userFile := UserFileIn(e)
	user := read(userFile, true)
	projectFile := ProjectFile(dir)
	if projectFile == "" || projectFile == userFile {
		return user.Config, user.faults
	}
	project := read(projectFile, false)
	project.addTo(&user.Config, userFile)
	return user.Config, append(user.faults, project.faults...)
}
