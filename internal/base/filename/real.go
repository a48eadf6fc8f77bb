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

// Same reports whether two paths lead to one place, which need not exist.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA != nil && errB != nil {
		return filepath.Base(a) == filepath.Base(b) && Real(a) == Real(b)
	}
	return errA == nil && errB == nil && os.SameFile(first, second)
}
