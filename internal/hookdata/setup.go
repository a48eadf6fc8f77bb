package hookdata

import (
	"path/filepath"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/private"
)

// The handlers that are built into the runtime. They do what a .claude folder's
// instructions and settings do in Claude Code.
const (
	BuiltinInstructions = "instructions"
	BuiltinPermissions  = "permissions"
	BuiltinEnv          = "env"
)

// SetupFile is the name of a [Setup], beside the [DataFile] of a plugin that was
// made from a .claude folder.
const SetupFile = "setup.json"

// PersonalVerb has "ceconv hook server" start one of Setup.Servers, and InheritVerb
// a project's server with the variables in [Inherited].
const (
	PersonalVerb = "personal"
	InheritVerb  = "inherit"
)

// Inherited is the private value that holds, as a JSON object, the variables that
// one user adds to a project's servers.
const Inherited = "CECONV_INHERITED"

// ServerOff returns the key in [Inherited] that keeps a server from starting. It is no variable's name.
func ServerOff(server string) string { return "-" + filename.Hash(server) }

// InheritScript starts a server through the runtime or, for a teammate who has
// none, as it is. It has no ${, which a host would expand.
const InheritScript = `d=$XDG_DATA_HOME; [ "$d" ] || d=$HOME/.local/share; c=$d/` + layout.Own + "/" + layout.Bin + `/ceconv; ` +
	`[ -x "$c" ] && exec "$c" hook ` + private.LaunchWord + " " + private.LaunchVersion + ` "$@"; shift 3; exec "$@"`

// StoredAs returns the name under which the private store holds a variable's value.
func StoredAs(variable string) string { return private.Variable("env_" + variable) }

// A Setup is what the built-in handlers must know.
type Setup struct {
	Version int `json:"version"`

	Instructions []Instruction     `json:"instructions,omitempty"`
	Deny         []string          `json:"deny,omitempty"`
	Ask          []string          `json:"ask,omitempty"`
	Env          map[string]string `json:"env,omitempty"`

	// Secrets lists further variables, whose values are in the private store.
	Secrets []string `json:"secrets,omitempty"`

	// Prompted holds those of Ask for which the host has a rule of its own, with
	// the words that the host looks for at the start of a command.
	Prompted map[string][]string `json:"prompted,omitempty"`

	// Within is the only folder in which the plugin applies, if it is not empty.
	Within  string            `json:"within,omitempty"`
	Servers map[string]Server `json:"servers,omitempty"`

	// Off holds what the user has switched off in that folder, by plugin.
	Off map[string]Off `json:"off,omitempty"`
}

// Off is what the runtime leaves out of a project's plugin for one user.
type Off struct {
	Hooks        bool     `json:"hooks,omitempty"`
	Inline       bool     `json:"inline,omitempty"`
	Style        bool     `json:"style,omitempty"`
	URLs         []string `json:"urls,omitempty"`         // of HTTP hooks
	Instructions []string `json:"instructions,omitempty"` // by their sources
}

// An Instruction is a text for the model, and when it is due.
type Instruction struct {
	Source string   `json:"source"` // the original, from the project or else absolute
	Text   string   `json:"text"`   // the file that holds the text, in the plugin's folder
	Folder string   `json:"folder,omitempty"`
	Paths  []string `json:"paths,omitempty"`
}

// A Server is an MCP server that the runtime starts. "${NAME}" expands in its values.
type Server struct {
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// The names under which the two kinds of .claude folder are installed.
const (
	UserSetup    = "user"
	ProjectSetup = "project"
)

// PersonalName returns the name of the plugin, in the user's own config, that
// holds the personal part of a set-up for one project.
func PersonalName(setup, project string) string {
	if setup == ProjectSetup {
		setup = "local"
	}
	return setup + "-" + filename.Stem(filepath.Base(project)) + "-" + filename.Hash(filepath.ToSlash(project))
}
