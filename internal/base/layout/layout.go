// Package layout says where ceconv keeps its own files. Users commit these
// paths and glue depends on them, so they do not change.
package layout

import (
	"os"
	"path/filepath"

	"github.com/ceconv/ceconv/internal/base/filename"
)

// Own is ceconv's folder in a host's root.
const Own = "ceconv"

// Plugin returns a plugin's folder, from a host's root.
func Plugin(name string) string { return Own + "/" + filename.Stem(name) }

// Record returns the path of a plugin's install record, from a host's root.
func Record(name string) string { return Plugin(name) + "/record.json" }

// Files returns what ${CLAUDE_PLUGIN_ROOT} stands for, from a host's root.
func Files(name string) string { return Plugin(name) + "/files" }

// Data returns what ${CLAUDE_PLUGIN_DATA} stands for, from [DataHome].
func Data(name string) string { return "data/" + filename.Stem(name) }

// Bin is the folder of the hook runtime, from [DataHome].
const Bin = "bin"

// ShellDataHome is [DataHome] for a POSIX shell, to go inside double quotes.
const ShellDataHome = "${XDG_DATA_HOME:-$HOME/.local/share}/" + Own

// DataHome returns the folder of the hook runtime and of plugins' data.
func DataHome() (string, error) { return XDG("XDG_DATA_HOME", ".local/share", Own) }

// StateHome returns the folder of locks and backups.
func StateHome() (string, error) { return XDG("XDG_STATE_HOME", ".local/state", Own) }

// ConfigHome returns the folder of the user's own ceconv.toml.
func ConfigHome() (string, error) { return XDG("XDG_CONFIG_HOME", ".config", Own) }

// XDG returns a program's folder under the one that variable names, or else
// under fallback in the user's home.
func XDG(variable, fallback, program string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(filepath.Join(dir, program))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, fallback, program), nil
}
