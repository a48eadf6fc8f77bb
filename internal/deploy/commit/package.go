package commit

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/layout"
)

// Whole makes git take every file of a package byte for byte, whatever the
// repository's rules and the plugin's own say.
func Whole(b *emit.Bundle) {
	const takeAll = "# Written by ceconv: a package needs all of its files.\n!*\n"
	b.Files = append(b.Files, emit.File{Path: layout.Own + "/" + gitignore.File, Content: takeAll}, emit.File{Path: layout.Own + "/" + attributesFile, Content: asWritten})
	slices.SortFunc(b.Files, func(x, y emit.File) int { return strings.Compare(x.Path, y.Path) })
	own := map[string]int{} // the plugins' own ignore files, by folder
	for i, f := range b.Files {
		switch dir, base := path.Split(f.Path); {
		case f.Source == "":
		case base == attributesFile:
			b.Files[i].Content = f.Text() + "\n" + asWritten
		case base == gitignore.File:
			own[path.Clean(dir)] = i
		}
	}
	for dir, i := range own {
		text := b.Files[i].Text()
		tree := gitignore.New(func(at string) string { return map[string]string{dir: text}[at] })
		if slices.ContainsFunc(b.Files, func(f emit.File) bool { return strings.HasPrefix(f.Path, dir+"/") && tree.Ignores(f.Path, false) }) {
			b.Files[i].Content = text + "\n" + takeAll
		}
	}
}
