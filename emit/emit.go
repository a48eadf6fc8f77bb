// Package emit defines what it means to convert a plugin for a host.
//
// A [Target] is pure: a plugin and [Options] go in, a [Bundle] comes out, and
// nothing is printed or written. The same input gives the same output. The
// targets are in the packages opencode, codex, pi and claude.
package emit

import "github.com/ceconv/ceconv/model"

// A Target converts plugins for one host.
type Target interface {
	// Name is the host's name on the command line, such as "opencode".
	Name() string

	// Items returns the [Bundle.Items] that Emit would, and costs little. To
	// convert several plugins for one place, add the items of each to
	// [Options.Names] in turn; they can then be emitted in any order, and
	// their references to one another resolve.
	Items(*model.Plugin, Options) []Item

	// Emit converts the plugin. What it cannot carry is in the diagnostics.
	Emit(*model.Plugin, Options) *Bundle
}

// Options are the choices that all targets share. The zero value converts a
// whole plugin for an empty project.
type Options struct {
	// UserRoot is the absolute path of the host's root in the user's own
	// config. If it is empty the output is for a project, and holds no
	// absolute path.
	UserRoot string

	// Names holds what the destination already has. It may be nil.
	Names *Names

	// Prefix qualifies every name with the plugin's, free or not.
	Prefix bool

	// Only limits the output to these components, if it is not empty.
	Only []model.Ref

	// Models maps a Claude model, such as "haiku", to one of the host's.
	// A model that is not mapped is not pinned.
	Models map[string]string

	// Settings holds values for the plugin's [model.Setting] keys.
	Settings map[string]string

	// Private lists variables whose values are secrets. The installer stores those
	// for the user alone, and the output must get them at run time. A setting's
	// variable is CLAUDE_PLUGIN_OPTION_<KEY>.
	Private []string

	// ServersOff names, as the host does, a project's servers that the output must keep
	// from starting in [model.Setup.Within]. See [Host.SwitchesServers].
	ServersOff []string

	// CarriesCeconv says that the output is a package with the whole program in it,
	// which the model's commands must be able to run.
	CarriesCeconv bool
}
