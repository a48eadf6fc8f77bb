// Package layout says where ceconv keeps its own files. Users commit these
// paths and glue depends on them, so they do not change.
package layout

import (
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
)

// Own is ceconv's folder in a host's root.
const Own = "ceconv"

// Plugin returns a plugin's folder, from a host's root.
func Plugin(name string) string { return Own + "/" + filename.Stem(name) }

// Record returns the path of a plugin's install record, from a host's root.
func Record(name string) string { return Plugin(name) + "/record.json" }

// Files returns what ${CLAUDE_PLUGIN_ROOT} stands for, from a host's root. The
// folder is named after the plugin, since scripts import it by that name.
func Files(name string) string { return Plugin(name) + "/root/" + filename.Stem(name) }

// Data returns what ${CLAUDE_PLUGIN_DATA} stands for, from [DataHome].
func Data(name string) string { return "data/" + filename.Stem(name) }

// Bin is the folder of the hook runtime, from [DataHome].
const Bin = "bin"

// ShellDataHome is [DataHome] for a POSIX shell, to go inside double quotes.
const ShellDataHome = "${XDG_DATA_HOME:-$HOME/.local/share}/" + Own

// Homes finds ceconv's own folders for one user.
type Homes struct{ env env.Env }

// In returns the folders as they are in e.
func In(e env.Env) Homes { return Homes{e} }

// Data returns the folder of the hook runtime and of plugins' data.
func (h Homes) Data() (string, error) { return h.env.Folder("XDG_DATA_HOME", ".local/share", Own) }

// State returns the folder of locks and backups.
func (h Homes) State() (string, error) { return h.env.Folder("XDG_STATE_HOME", ".local/state", Own) }

// Config returns the folder of the user's own ceconv.toml.
func (h Homes) Config() (string, error) { return h.env.Folder("XDG_CONFIG_HOME", ".config", Own) }

// DataHome is [Homes.Data] for a hook, which has only its process to go by.
func DataHome() (string, error) { return In(env.Process()).Data() }

// StateHome is [Homes.State] for a hook.
func StateHome() (string, error) { return In(env.Process()).State() }
