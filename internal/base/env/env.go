// Package env holds a program's surroundings as a value, so that the library
// can take them from its caller and not from the process.
package env

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// An Env is the variables, the home folder and the working folder of one run.
type Env struct {
	Vars []string // as "NAME=value"; of two with one name, the last counts
	Home string   // empty if there is none
	Dir  string   // absolute; relative paths start here
}

// Process returns the surroundings of the running program.
func Process() Env {
	home, _ := os.UserHomeDir() // what needs a home says so, through [Env.Folder]
	dir, _ := os.Getwd()        // a deleted folder has no relative paths to resolve
	return Env{Vars: os.Environ(), Home: home, Dir: dir}
}

// Get returns a variable's value, or "" if it is not set.
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e.Vars) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// Abs returns name as an absolute path. It also replaces a leading "~", which
// shells leave alone in --flag=~/dir.
func (e Env) Abs(name string) string {
	if rest, ok := strings.CutPrefix(name, "~"); ok && e.Home != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		name = e.Home + rest
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(e.Dir, name)
}

// Folder returns the folder that variable names, or else fallback in the home
// folder, followed by elem.
func (e Env) Folder(variable, fallback string, elem ...string) (string, error) {
	dir := e.Get(variable)
	switch {
	case dir != "":
		dir = e.Abs(dir)
	case e.Home == "":
		return "", errors.New("the home folder is not known; set HOME or " + variable)
	default:
		dir = filepath.Join(e.Home, fallback)
	}
	return filepath.Join(dir, filepath.Join(elem...)), nil
}

// Program returns the path of a program in an absolute folder of PATH, or "".
func (e Env) Program(name string) string {
	if runtime.GOOS == "windows" && filepath.Ext(name) == "" {
		for ext := range strings.SplitSeq(e.Get("PATHEXT"), ";") {
			if path := e.program(name + strings.ToLower(ext)); path != "" {
				return path
			}
		}
		name += ".exe"
	}
	return e.program(name)
}

func (e Env) program(name string) string {
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if path := filepath.Join(dir, name); filepath.IsAbs(dir) && Runnable(path) {
			return path
		}
	}
	return ""
}

// Runnable reports whether path is a program.
func Runnable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0 && (runtime.GOOS == "windows" || info.Mode()&0o111 != 0)
}
