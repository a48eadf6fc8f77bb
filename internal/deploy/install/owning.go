package install

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/layout"
)

// mayOwnFile reports whether a record may own the file at a path from the root.
func (d *Destination) mayOwnFile(name string) bool {
	top, rest, ok := strings.Cut(name, "/")
	if !ok || !fs.ValidPath(name) || !filepath.IsLocal(name) || filepath.ToSlash(name) != name || strings.Contains(name, "\x00") {
		return false
	}
	folded := filename.Fold(name)
	if path.Base(folded) == tempName || strings.Contains(folded+"/", "/.git/") {
		return false
	}
	if top == layout.Own {
		return strings.Count(rest, "/") != 1 || path.Base(folded) != path.Base(layout.Record("_"))
	}
	return slices.Contains(d.Host.Layout.Owned, top) && rest[0] != '.' // a host keeps its own files in such folders
}

// mayOwnEntry reports whether a record may own the entry.
func (d *Destination) mayOwnEntry(e OwnedEntry) bool {
	kind := d.configKind(e.File)
	if kind.Merge == emit.MergeAny {
		return len(e.Key) > 0
	}
	if kind.Name == "" || e.Append != (kind.Merge == emit.MergeHooks) {
		return false
	}
	if kind.Merge == emit.MergeLines {
		return len(e.Key) == 1
	}
	table := tableOf(kind, e.Key)
	return table.Owned && (len(e.Key) == cmp.Or(table.Depth, 2) || len(e.Key) == 3 && table.Rules)
}

// configKind returns what the host says of the named config file, or zero.
func (d *Destination) configKind(name string) emit.Config {
	if i := slices.IndexFunc(d.Host.Layout.Configs, func(c emit.Config) bool { return c.Name == name }); i >= 0 {
		return d.Host.Layout.Configs[i]
	}
	if name == gitignore.File { // any root may need one
		return emit.Config{Name: name, Merge: emit.MergeLines}
	}
	return emit.Config{}
}

// tableOf returns what the host says of the table that holds key, or zero.
func tableOf(kind emit.Config, key []string) emit.Table {
	if i := slices.IndexFunc(kind.Tables, func(t emit.Table) bool { return len(key) > 0 && t.Name == key[0] }); i >= 0 {
		return kind.Tables[i]
	}
	return emit.Table{}
}
