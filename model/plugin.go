package model

import (
	"io/fs"
	"slices"
)

// A Source is all that one folder holds: a plugin, or a marketplace of them.
type Source struct {
	Marketplace *Marketplace // nil for a lone plugin
	Plugins     []*Plugin
	Diagnostics []Diagnostic // what the parser found, in every plugin
}

// A Marketplace is a catalogue of plugins.
type Marketplace struct {
	Name    string  `json:"name"`
	At      Pos     `json:"at"`
	Entries []Entry `json:"entries"`
	Fields  Fields  `json:"-"`
}

// An Entry is one plugin in a marketplace.
type Entry struct {
	Name   string         `json:"name"`
	At     Pos            `json:"at"`
	Dir    string         `json:"dir,omitempty"`    // its folder in the source, if it is local
	Remote map[string]any `json:"remote,omitempty"` // its "source" object, if it is not
	Fields Fields         `json:"-"`
}

// A Plugin is what Claude Code loads from one plugin folder.
type Plugin struct {
	Name        string `json:"name"`
	Version     string `json:"version,omitempty"`
	Description string `json:"description,omitempty"`
	Dir         string `json:"dir"` // its folder in FS
	At          Pos    `json:"at"`  // its manifest, else its marketplace entry, else Dir

	// Loose marks a .claude folder read as a plugin: its names have no prefix.
	Loose bool `json:"loose,omitempty"`

	// Off marks a plugin that Claude Code's settings switch off. It has no parts,
	// so converting it takes away what an earlier conversion wrote.
	Off bool `json:"off,omitempty"`

	// Limited is set if Claude Code's settings switch off some of the hooks or servers in its files.
	Limited bool `json:"-"`

	// Shared, if it is not nil, is a project's plugin as it is without one user's own
	// settings. That is what a team commits. [Setup.Off] says what the user loses of it.
	Shared *Plugin `json:"-"`

	Agents     []*Agent     `json:"agents"`
	Commands   []*Prompt    `json:"commands"`
	Skills     []*Prompt    `json:"skills"`
	Hooks      []*Hook      `json:"hooks"`
	MCPServers []*MCPServer `json:"mcpServers"`
	Settings   []Setting    `json:"userConfig,omitempty"`
	Workflows  []Workflow   `json:"workflows,omitempty"`
	Extras     []Extra      `json:"extras,omitempty"`

	LanguageServers []*LanguageServer `json:"languageServers,omitempty"`
	OutputStyles    []OutputStyle     `json:"outputStyles,omitempty"`

	// Setup is set for a .claude folder.
	Setup *Setup `json:"setup,omitempty"`

	Manifest Fields `json:"-"`
	Entry    *Entry `json:"-"` // its marketplace entry, or nil
	Files    []File `json:"-"` // every file under Dir, components included, sorted by Path
	FS       fs.FS  `json:"-"` // the source, from which files are opened
}

// A File is one file of a plugin. A symbolic link appears as what it points to.
type File struct {
	Path       string // from the plugin's folder, with slashes
	Source     string // the name to open in the plugin's FS
	Size       int64
	Executable bool
	Mode       fs.FileMode // its permission bits, or 0 if they are not known

	// Text is the whole content of a Markdown file beside a skill, else nil.
	Text *Text
}

// A Setting is a value that the plugin asks of its user, in "userConfig".
type Setting struct {
	Key         string  `json:"key"`
	At          Pos     `json:"at"`
	Description string  `json:"description,omitempty"`
	Default     *string `json:"default,omitempty"`
	Required    bool    `json:"required,omitempty"`
	Sensitive   bool    `json:"sensitive,omitempty"`
}

// A Workflow is a script that Claude Code offers as a command, and runs with its
// Workflow tool. No other host can run one, so it is among the Extras too.
type Workflow struct {
	Name string `json:"name"` // of the command, without the plugin's prefix
	At   Pos    `json:"at"`
	Path string `json:"-"` // the script's [File.Path]
}

// An Extra is a part that Claude Code loads beside components, hooks and servers.
type Extra struct {
	Kind string `json:"kind"` // in words, such as "language server" or "output style"
	Name string `json:"name"`
	At   Pos    `json:"at"`
}

// AllHooks returns the plugin's own hooks, and then those in the frontmatter of its
// agents, commands and skills.
func (p *Plugin) AllHooks() []*Hook {
	hooks := slices.Clone(p.Hooks)
	for _, a := range p.Agents {
		hooks = append(hooks, a.Hooks...)
	}
	for _, c := range slices.Concat(p.Commands, p.Skills) {
		hooks = append(hooks, c.Hooks...)
	}
	return hooks
}
