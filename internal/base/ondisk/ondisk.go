// Package ondisk answers yes-or-no questions about paths.
package ondisk

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ceconv/ceconv/internal/base/filename"
)

// Exists reports whether a name leads to a file or a folder.
func Exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// IsLink reports whether a name is a symbolic link.
func IsLink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// Within reports whether name is dir or lies under it, as both are spelled.
func Within(dir, name string) bool {
	rel, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(rel)
}

// ReallyWithin is [Within] after following the links in both.
func ReallyWithin(dir, name string) bool { return Within(filename.Real(dir), filename.Real(name)) }

// Taken reports whether anything has a name, even a link that leads nowhere.
func Taken(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
