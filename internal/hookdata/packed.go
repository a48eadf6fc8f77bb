package hookdata

import "strings"

// Packed is the part of [Data] that only a plugin in a native package has.
type Packed struct {
	// Main names the plugin that has the skills and roles, if the hooks are in a
	// companion beside it.
	Main string `json:"main,omitempty"`

	// Digest stands for the plugin's files. If it is set, the hooks run from a copy
	// of them, because the host would take a file that a script writes for an edit.
	Digest string `json:"digest,omitempty"`
}

// PackageRoot stands, in a package, for the folder that a host installs a plugin in.
const PackageRoot = "CECONV_PLUGIN_FOLDER"

// PackedWord is the word of the hook that a companion adds. It tells the model that
// the hooks are on, and gives a subagent its role.
const PackedWord = "introduce"

// HooksAreOn is what that hook says. The plugin's skills look for it.
func HooksAreOn(plugin string) string { return "The hooks of the plugin " + plugin + " are on." }

// SkillsFile holds, in the main plugin, the [Name] of each of its skills.
const SkillsFile = "skills.json"

// RuntimeDir is the folder, in a packed plugin's root, that has a folder for each platform.
const RuntimeDir = "runtime"

// Platforms returns the platforms that a package covers.
func Platforms() []string {
	return []string{"darwin-amd64", "darwin-arm64", "linux-amd64", "linux-arm64", "windows-amd64", "windows-arm64"}
}

// RuntimeFile returns the path of the whole program, or of the small build, in a
// folder of runtimes. The small one has another name, so that no script takes it for ceconv.
func RuntimeFile(platform string, whole bool) string {
	name := platform + "/ceconv"
	if !whole {
		name += "-hooks"
	}
	if strings.HasPrefix(platform, "windows") {
		name += ".exe"
	}
	return name
}
