// Package private is the stored form of the values that are one user's own, such
// as a sensitive setting. They lie outside every project, in a file that only
// the user can read. Converted output names each as a variable, and a hook or a
// server gets only those that its definition names.
package private

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/claude/toolset"
)

// Version is the version of a [Store]'s file.
const Version = 1

// "ceconv hook LaunchWord LaunchVersion ..." starts a server with its values. Users
// commit that line, so it has a version.
const (
	LaunchWord    = "server"
	LaunchVersion = "1"
)

const settingPrefix = "CLAUDE_PLUGIN_OPTION_"

// Variable returns the variable in which Claude Code hands a setting to a
// plugin's processes.
func Variable(key string) string {
	return settingPrefix + strings.ToUpper(strings.ReplaceAll(toolset.Word(key), "-", "_"))
}

// A Store holds one plugin's values in one host's root.
type Store struct {
	Version int               `json:"version"`
	Root    string            `json:"root"`   // for people, who cannot read it from the file's name
	Values  map[string]string `json:"values"` // by variable

	Path string `json:"-"`
	env  env.Env
	main map[string]string // in a linked worktree, the main checkout's values
}

// Load reads a plugin's store, which is empty if it has no file. On an error it
// is empty too.
//
// The file is found by the root's real path and by nothing that the root holds,
// so a cloned repository cannot ask for the values of another. A linked worktree
// also gets those of its main checkout.
func Load(e env.Env, root, plugin string) (*Store, error) {
	s, err := read(e, root, plugin)
	if main := worktree.InMain(s.Root); main != "" && worktree.IsListed(s.Root) {
		theirs, _ := read(e, main, plugin) // a fault in it is reported there
		s.main = theirs.Values
	}
	return s, err
}

func read(e env.Env, root, plugin string) (*Store, error) {
	s := &Store{Version: Version, Root: filename.Real(root), env: e}
	home, err := layout.In(e).Data()
	if err != nil {
		return s, err
	}
	sum := sha256.Sum256([]byte(s.Root))
	s.Path = filepath.Join(home, "private", hex.EncodeToString(sum[:8])+"-"+filename.Stem(plugin)+".json")
	data, err := os.ReadFile(s.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	var stored Store
	switch err := json.Unmarshal(data, &stored); {
	case stored.Version > Version:
		return s, fmt.Errorf("%s is in format %d, and this ceconv reads up to %d; install a newer ceconv", s.Path, stored.Version, Version)
	case err != nil: // its text would quote the file
		return s, fmt.Errorf("%s is damaged; delete it and set the values again", s.Path)
	}
	s.Values = stored.Values
	return s, nil
}

// Stored returns a variable's value, whatever the environment has.
func (s *Store) Stored(name string) (string, bool) {
	value, ok := s.Values[name]
	if !ok {
		value, ok = s.main[name]
	}
	return value, ok
}

// Get returns a variable's value. A stored setting comes before the environment,
// where another plugin's may have the same name. Any other stored value is a
// default for the environment's.
func (s *Store) Get(name string) (string, bool) {
	stored, ok := s.Stored(name)
	if value := s.env.Get(name); value != "" && (!ok || !strings.HasPrefix(name, settingPrefix)) {
		return value, true
	}
	return stored, ok
}

// Missing is what a host tells its user of a value that is not there.
func Missing(plugin, name string) string {
	return fmt.Sprintf("The plugin %s needs the value %s, which is not set on this machine. "+
		"To see how to set it, run: ceconv status (in a project, with -o .)", plugin, name)
}
