package source

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/ceconv/ceconv/parser"
)

// machine returns where the settings are that apply to every project here.
func (o *Opener) machine() parser.Machine {
	home, err := o.claudeHome()
	if err != nil {
		return parser.Machine{} // with no home, the user has no settings
	}
	root := filepath.VolumeName(home) + string(filepath.Separator)
	managed := "etc/claude-code"
	switch runtime.GOOS {
	case "darwin":
		managed = "Library/Application Support/ClaudeCode"
	case "windows":
		managed = "Program Files/ClaudeCode"
	}
	return parser.Machine{FS: os.DirFS(root), Home: subfolder(root, o.Env.Home), User: subfolder(root, home), Managed: managed + "/managed-settings.json"}
}
