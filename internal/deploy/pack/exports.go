package pack

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/slice"
)

// importPaths returns the "exports" under which others import a package's files as they did without
// any. A first export closes every other path, and Node no longer adds an ending or index.js to one.
func importPaths(dir fs.FS, manifest map[string]any) [][2]string {
	exists := func(name string) bool { info, err := fs.Stat(dir, name); return err == nil && !info.IsDir() }
	main, _ := manifest["main"].(string)
	if main == "" && !exists("index.js") { // it is no library
		return [][2]string{{"./*", "./*"}}
	}
	main = path.Clean(cmp.Or(main, "index.js"))
	files := []string{main, main + ".js", main + ".json", path.Join(main, "index.js")}
	switch i := slices.IndexFunc(files, exists); {
	case i >= 0:
		main = files[i]
	case path.Ext(main) != "": // from here on, it has yet to be built
	case strings.Contains(main, "/"):
		main = files[1]
	default:
		main = files[3]
	}
	paths := [][2]string{{".", "./" + main}, {"./*", "./*"}}
	if manifest["type"] == "module" || manifest["private"] == true {
		return paths
	}
	// A build is not listed, since a clone without it must give the same list.
	ignored := gitignore.New(func(at string) string {
		text, _ := fs.ReadFile(dir, path.Join(at, gitignore.File))
		return string(text)
	})
	_ = fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		short, isScript := strings.CutSuffix(name, ".js")
		switch {
		case err != nil || name == ".":
		case entry.Name()[0] == '.' || name == layout.Own || slice.Among(entry.Name(), "node_modules test tests") || ignored.Ignores(name, entry.IsDir()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
			if exists(name+"/index.js") && !exists(name+".js") && !ignored.Ignores(name+"/index.js", false) {
				paths = append(paths, [2]string{"./" + name, "./" + name + "/index.js"})
			}
		case isScript && !exists(short) && name != "index.js":
			paths = append(paths, [2]string{"./" + short, "./" + name})
		}
		return nil //nolint:nilerr // a folder that cannot be read has nothing to import
	})
	return paths
}
