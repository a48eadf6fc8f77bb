package emit

import (
	"encoding/json"
	"io/fs"

	"github.com/ceconv/ceconv/model"
)

// A Host is a program that plugins are converted for: some data, and a function
// that makes its [Target]. Nothing outside a host's own package asks which host
// it has.
type Host struct {
	Name  string // on the command line, such as "opencode"
	Title string // in messages, such as "OpenCode"

	// InAll makes it one of the hosts that "all" stands for.
	InAll bool

	// Verbatim is set if it gets the plugin's own files, unconverted. Nothing can
	// then supply [Options.Private], so a file with a secret is kept out of git.
	Verbatim bool

	// SwitchesServers is set if glue in the user's config can keep a project's server
	// from starting. Otherwise the server's own entry has to ask the runtime.
	SwitchesServers bool

	Layout  Layout
	Options []Option

	// Differences lists all that it cannot do as Claude Code does.
	Differences []Difference

	// Health lets "ceconv doctor" check what only this host knows.
	Health Health

	// New returns the target that writes loose files into the host's root.
	New func(Settings) (Target, error)

	// Package, if it is not nil, returns the target that makes the host's native package.
	Package func(Settings) (Packer, error)

	// Gains, if it is not nil, returns what a bundle allows beyond the version of
	// the plugin that is installed in a root, and that [Bundle.Effects] do not
	// show, such as an agent's new tools. An update asks the user about these.
	Gains func(installed fs.FS, p *model.Plugin, b *Bundle) []Effect

	// HideSkills, if it is not nil, changes a bundle so that only this host loads
	// its skills. It is called when the plugin is also converted for a host that
	// has this one's skills among its [Layout.OtherSkills].
	HideSkills func(*Bundle)
}

// An Option is a choice that only one host has. It becomes a flag, and is kept
// in the install record so that an update makes the same choice.
type Option struct {
	Name  string // of the flag, such as "agent-mode"
	Usage string

	// Values lists what it takes, the default first. An option with no values
	// is a switch, which is "true" or absent in [Settings].
	Values []string

	// Key is its key in an install record.
	Key string

	// Boolean records the second of two Values as true.
	Boolean bool
}

// Settings holds the value of each [Option] that is not at its default, by name.
type Settings map[string]string

// A Layout says where a host keeps things. Its paths have slashes, and start
// from the host's root unless a field says otherwise.
type Layout struct {
	// Project is the root's name in a project, such as ".opencode".
	Project string

	// User finds the root in the user's own config.
	User UserRoot

	// Variable makes the host load a root from any folder.
	Variable string

	// Flag, if it is not empty, is a flag that names such a root: "codex-home".
	Flag string

	// Owned lists the folders in which a plugin may own files.
	Owned []string

	// Packaged lists the folders, from a package's top, in which the package has files beside its own folder.
	Packaged []string

	// Components lists the folders in which the user's own items are. Their
	// names are taken.
	Components []Folder

	// OtherSkills lists further folders that the host scans for skills, from the
	// project or the home folder.
	OtherSkills []string

	// PrefixesSkills is set if a plugin's manifest above the root renames the
	// skills in it.
	PrefixesSkills bool

	// Glue lists the folders in which a plugin's files serve its hooks.
	Glue []string

	// Ignores lists the lines of the .gitignore that the host writes in its root, if
	// there is none.
	Ignores []string

	Configs []Config
}

// A UserRoot is the folder that Variable names, or else Default in the home
// folder. If Below is not empty, the root is that folder inside it.
type UserRoot struct{ Variable, Default, Below string }

// A Folder holds components of one kind, one in each file with the ending Ext.
// A skill is a folder instead.
type Folder struct {
	Kind      model.Kind
	Path, Ext string
}

// A Config is a file of the user's that [Entry] values are merged into. The
// ending of its name gives the format: .json, .toml, or else lines.
type Config struct {
	Name string

	// Alias is another name that the host reads the same file under.
	Alias string

	// InProject is set if the host also reads it from the project's own folder.
	InProject bool

	Merge  Merge
	Tables []Table

	// Schema is the "$schema" that a new file gets, where the host would add it
	// by itself and so change a committed file.
	Schema string

	// OnlyKeys, if it is not empty, says that the host ignores the whole file
	// unless it is plain JSON with no other keys at its top.
	OnlyKeys []string

	// Filler is a hook group that does nothing. With [MergeHooks], it takes the
	// place of a removed group so that later ones do not move.
	Filler json.RawMessage

	// Review says how the user reviews the hooks in the file, if the host skips one
	// that is new or changed until then: "with /hooks".
	Review string

	// InMainCheckout is set if, in a linked git worktree, the host reads the file of
	// the main checkout instead.
	InMainCheckout bool
}

// A Merge is a way to add entries to a config file.
type Merge int

// The ways to merge.
const (
	MergeValues Merge = iota // one value for each key in a table
	MergeHooks               // hook groups, appended to the lists in a table
	MergeLines               // a set of lines, as in .gitignore
	MergeAny                 // values and elements of lists at any key, as in a package's manifest
)

// A Table is one of the keys at the top of a [Config].
type Table struct {
	Name string

	// Owned lets a plugin own entries in it.
	Owned bool

	// Depth is how many keys lead to such an entry, the table's own included, if
	// that is not two.
	Depth int

	// Declares is the kind of item that its keys name, if any.
	Declares model.Kind

	// HostKeys lists the keys that the host itself adds to an entry. They are no
	// edit of the user's, and an update keeps them.
	HostKeys []string

	// Rules marks permission rules of which the last match wins. They may lie one
	// level deeper, and none is added that could outrank a denial of the user's.
	Rules bool
}
