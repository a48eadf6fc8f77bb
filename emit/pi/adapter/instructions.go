package adapter

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// loads returns the files of instructions that Pi gives the model by itself: one
// from its root in the user's config, and one from each folder up to the disk's top.
func loads(folders []string, _ string) (files []string) {
	home, _ := os.UserHomeDir() // with no home, there is no such file
	dirs := []string{cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), filepath.Join(home, ".pi", "agent"))}
	for dir := folders[0]; !slices.Contains(dirs[1:], dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	for _, dir := range dirs {
		for _, name := range []string{"AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"} {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
				files = append(files, filepath.Join(dir, name))
				break
			}
		}
	}
	return files
}
