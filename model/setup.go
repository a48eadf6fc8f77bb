package model

import (
	"io/fs"
	"slices"
)

// A Setup is what a .claude folder has that no plugin can: instructions,
// permission rules, variables and enabled plugins.
type Setup struct {
	Instructions []Instruction `json:"instructions,omitempty"` // in the order in which the model gets them

	Deny  []Permission `json:"deny,omitempty"`
	Ask   []Permission `json:"ask,omitempty"`
	Allow []Permission `json:"allow,omitempty"` // only the user's own set-up has any

	Env     []Variable      `json:"env,omitempty"` // without Claude Code's own
	Plugins []EnabledPlugin `json:"plugins,omitempty"`

	// Inherited holds the user's own variables, in a project's set-up.
	Inherited []Variable `json:"-"`

	// Style is the setting "outputStyle", for [Plugin.ChooseStyle] in the enabled plugins.
	Style string `json:"outputStyle,omitempty"`

	// Behind names the settings that mean nothing outside Claude Code, or that
	// must not leave it.
	Behind []Extra `json:"behind,omitempty"`

	// Personal is the part of a project's set-up that only this user has: what
	// is in local files, in files that git ignores, and outside the project.
	Personal *Plugin `json:"-"`

	// SkillsOff holds the names of the folder's skills that its settings switch off altogether.
	SkillsOff []string `json:"-"`

	// Unshared names those files of a project's hooks and servers that git ignores.
	Unshared []string `json:"-"`

	// Switches applies the settings about hooks, inline commands and servers to the enabled plugins. It may be nil.
	Switches Switches `json:"-"`

	// Off, in a personal part, is what its user has switched off in the project, by plugin.
	Off map[string]Off `json:"-"`

	// Within, if it is not empty, is the absolute path of the only folder in which
	// the plugin applies. Servers then holds its servers, which the plugin's own
	// entries start through the hook runtime.
	Within  string       `json:"-"`
	Servers []*MCPServer `json:"-"`
}

// Switches are Claude Code's settings about what of a plugin may run.
type Switches interface {
	// Of returns what they switch off of a plugin.
	Of(p *Plugin) Off
}

// Off is what Claude Code's settings switch off of a plugin.
type Off struct {
	Hooks, Inline, Style bool

	URLs         []string // of HTTP hooks
	Instructions []string // by [Instruction.File]

	// Parts lists what the model may not use, unless that is AllParts.
	Parts    []Ref
	AllParts bool
}

// Covers reports whether a part is off.
func (o Off) Covers(part Ref) bool { return o.AllParts || slices.Contains(o.Parts, part) }

// An Instruction is the text of a CLAUDE.md, of a rule, or of a file that one imports.
type Instruction struct {
	At Pos `json:"at"`

	// File is its path from the project, or else its absolute path.
	File string `json:"-"`

	// Text has no header and no comments. An import stays as written, and is an
	// instruction of its own.
	Text string `json:"-"`

	Mode fs.FileMode `json:"-"` // the file's permission bits, or 0 if they are not known

	// Folder is the folder of the project that it is about, or "" for all of it.
	// The model gets it on working in that folder.
	Folder string `json:"folder,omitempty"`

	// Paths, if it is not empty, holds it back until the model reads a file that
	// one of these gitignore patterns matches, from Folder.
	Paths []string `json:"paths,omitempty"`

	// Unapproved is the import or the link by which it leaves the project, if the
	// user has not approved that in Claude Code.
	Unapproved string `json:"unapproved,omitempty"`
}

// A Permission is one rule, such as "Bash(git push:*)".
type Permission struct {
	Rule string `json:"rule"`
	At   Pos    `json:"at"`
}

// A Variable is one member of "env". Its value is literal.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"-"`
	At    Pos    `json:"at"`
}

// An EnabledPlugin is one member of "enabledPlugins" that is switched on.
type EnabledPlugin struct {
	Name        string `json:"name"`
	Marketplace string `json:"marketplace"`
	At          Pos    `json:"at"`

	// Source is the marketplace's "source" object in "extraKnownMarketplaces", if it is there.
	Source map[string]any `json:"-"`

	// Options holds the values for its userConfig in the same settings file.
	Options map[string]string `json:"-"`
}

// Is reports whether both name the same plugin.
func (e EnabledPlugin) Is(other EnabledPlugin) bool {
	return e.Name == other.Name && e.Marketplace == other.Marketplace
}
