package adapter

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var instructions = []string{"AGENTS.md", "CLAUDE.md"}

// loads returns the files of instructions that OpenCode gives the model by itself.
// It falls back on Claude Code's only where it finds none of its own.
func loads(folders []string, read string) []string {
	names := instructions
	isSet := func(name string) bool {
		return slices.Contains([]string{"1", "true"}, strings.ToLower(os.Getenv(name)))
	}
	home, _ := os.UserHomeDir() // with no home, there is no such file
	own := []string{filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "opencode", names[0])}
	if isSet("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT") || isSet("OPENCODE_DISABLE_CLAUDE_CODE") {
		names = names[:1]
	} else {
		own = append(own, filepath.Join(home, ".claude", "CLAUDE.md"))
	}
	files := first(own)
	for _, name := range names {
		before := len(files)
		for _, dir := range folders {
			files = append(files, first([]string{filepath.Join(dir, name)})...)
		}
		if len(files) > before {
			break
		}
	}
	// The read tool adds one file from each folder between the session's and the file.
	for dir := filepath.Dir(read); read != "" && strings.HasPrefix(dir, folders[0]+string(filepath.Separator)); dir = filepath.Dir(dir) {
		var paths []string
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
		files = append(files, first(paths)...)
	}
	return files
}

// first returns the first of the paths that exists, if any does.
func first(paths []string) []string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return []string{path}
		}
	}
	return nil
}
