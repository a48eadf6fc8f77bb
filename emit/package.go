package emit

import (
	"encoding/json"

	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// PackageRoot is the [Options.UserRoot] of a plugin that is being packed. It
// stands for a folder that is not known until a host has installed the package.
const PackageRoot = hookdata.PackageRoot

// A Packer is the target that makes a host's native package. Each plugin is
// emitted as for the user's own config, with every name prefixed and [PackageRoot]
// as the root. The bundles are then assembled. Like any target, it is pure.
type Packer interface {
	Target
	Assemble(Release) *Package
}

// A Release is what one package is made of.
type Release struct {
	Name    string // of the marketplace or the one plugin, in a form that npm accepts
	Plugins []Packed

	// Dir is the host's own folder in the output, such as "ceconv/codex".
	Dir string

	// URL is where git finds the output. It is only for [Package.Install].
	URL string

	// Manifest is the author's own part of the output's package.json, or nil.
	Manifest map[string]any
}

// Packed is one plugin of a release, and what the packer emitted for it.
type Packed struct {
	*model.Plugin
	Bundle *Bundle

	// Variables names, by userConfig key, the variable in which a user gives its value.
	Variables map[string]string

	// CallsCeconv is set if the plugin's own hooks, scripts or text run ceconv.
	CallsCeconv bool
}

// A Package is what a host installs with its own command. Its paths have slashes
// and start from the output folder, which all hosts share.
type Package struct {
	// Files lie in [Release.Dir], or in a folder of [Layout.Packaged].
	Files []File

	// Entries are merged into the output's [PackageManifest]. If there are any,
	// it also gets a name and a version, and lists [Release.Dir] among its files.
	Entries []Entry

	// Runtimes are the folders that get the hook runtime.
	Runtimes []Runtime

	// Reviewed lists the folders in which any change makes the host skip a plugin's
	// hooks until each user has reviewed them again.
	Reviewed []string

	// Install holds the lines that a user types, for the author's README.
	Install []string

	Diagnostics []model.Diagnostic
}

// PackageManifest is the one file that the hosts' packages share with each other
// and with the author.
const PackageManifest = "package.json"

// Set adds an entry for a key of the [PackageManifest]. The value is JSON.
func (p *Package) Set(value json.RawMessage, key ...string) {
	p.Entries = append(p.Entries, Entry{File: PackageManifest, Key: key, Value: value})
}

// A Runtime is a folder that gets a program for each platform, as
// Dir/linux-amd64/ceconv-hooks or, for the whole program, Dir/linux-amd64/ceconv.
type Runtime struct {
	Dir   string
	Whole bool // the small build will not do
}
