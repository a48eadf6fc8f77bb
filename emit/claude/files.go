package claude

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
)

const (
	manifestFile    = ".claude-plugin/plugin.json"
	marketplaceFile = ".claude-plugin/marketplace.json"
	hooksFile       = "hooks/hooks.json"
	serversFile     = ".mcp.json"
	skillFile       = "SKILL.md"
)

// files returns the copy, sorted by path.
func (s selection) files() []emit.File {
	var files []emit.File
	left, limited := s.leftOut(), s.limited()
	if s.needsManifest() {
		left[manifestFile] = true
		files = append(files, emit.File{Path: s.folder() + "/" + manifestFile, Content: s.manifest()})
	}
	for _, f := range s.Files {
		if !isLeftOut(left, f.Path) {
			files = append(files, emit.File{Path: s.folder() + "/" + f.Path, Executable: f.Executable, Content: limited[f.Path], FS: s.FS, Source: f.Source})
		}
	}
	slices.SortFunc(files, func(a, b emit.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// isLeftOut takes the verdict on name or else on the nearest folder that has one.
func isLeftOut(left map[string]bool, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if verdict, ok := left[name]; ok {
			return verdict
		}
	}
	return false
}

// leftOut maps files and folders to whether they stay behind. Scripts and other
// files always come along, as any component may need them.
func (s selection) leftOut() map[string]bool {
	left := map[string]bool{marketplaceFile: true}
	if !s.needsManifest() {
		return left
	}
	for _, f := range s.Files {
		// Entries that share one folder each pick their own skills from it.
		if dir := path.Dir(f.Path); path.Base(f.Path) == skillFile && path.Dir(dir) == "skills" {
			left[dir] = true
		}
	}
	for _, c := range components(s.all) {
		left[c.Path] = true
	}
	for _, skill := range s.all.Skills {
		left[skill.Dir] = true
	}
	for _, c := range components(s.Plugin) {
		left[c.Path] = false
	}
	for _, skill := range s.Skills {
		left[skill.Dir] = false
	}
	left[hooksFile], left[serversFile] = s.Limited, s.Limited // the manifest has what is left of them
	if s.partial {
		for _, name := range []string{hooksFile, serversFile, ".lsp.json", "settings.json", "output-styles", "monitors", "workflows"} {
			left[name] = true
		}
	}
	return left
}
