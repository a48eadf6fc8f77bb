package source

import (
	"os"
	"path/filepath"

	"github.com/ceconv/ceconv/internal/base/worktree"
)

// claudeHome returns the folder of the user's own Claude Code config.
func (o *Opener) claudeHome() (string, error) { return o.Env.Folder("CLAUDE_CONFIG_DIR", ".claude") }

func exists(elem ...string) bool {
	_, err := os.Stat(filepath.Join(elem...))
	return err == nil
}

func isDir(elem ...string) bool {
	info, err := os.Stat(filepath.Join(elem...))
	return err == nil && info.IsDir()
}

func isRepository(dir string) bool { return worktree.IsTop(dir) || isBare(dir) }

// repositoryOf returns the root of the repository that holds dir, which may be a bare one, or "".
func repositoryOf(dir string) string {
	for dir := range worktree.Upward(dir) {
		if isRepository(dir) {
			return dir
		}
	}
	return ""
}

func isBare(dir string) bool { return exists(dir, "HEAD") && isDir(dir, "objects") }

func isMarketplace(dir string) bool { return exists(dir, ".claude-plugin", "marketplace.json") }

// enclosingMarketplace returns the nearest marketplace at or above dir within
// its repository, or dir if there is none.
func enclosingMarketplace(dir string) string {
	for up := dir; ; up = filepath.Dir(up) {
		if isMarketplace(up) {
			return up
		}
		if isRepository(up) || up == filepath.Dir(up) {
			return dir
		}
	}
}

// List returns the names of the folders in dir that have a plugin's manifest or
// components, sorted.
func List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, e := range entries {
		for _, sign := range []string{".claude-plugin/plugin.json", "agents", "commands", "skills", "SKILL.md", "hooks/hooks.json", ".mcp.json"} {
			if exists(dir, e.Name(), sign) {
				names = append(names, e.Name())
				break
			}
		}
	}
	return names, err
}
