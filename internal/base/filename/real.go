package filename

import (
	"os"
	"path/filepath"
)

// Real returns an absolute path without links, as far as it exists.
func Real(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if _, err := os.Stat(name); err == nil { // one call, where resolving takes one for each folder
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			return resolved
		}
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(Real(parent), filepath.Base(name))
	}
	return name
}
