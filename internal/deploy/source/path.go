package source

import (
	"os"
	"path/filepath"
	"strings"
)

// ClaudeHome returns the folder of the user's own Claude Code config.
func ClaudeHome() (string, error) { return HomeFolder("CLAUDE_CONFIG_DIR", ".claude") }

// HomeFolder returns the folder that variable names, or else the one called
// fallback in the user's home.
func HomeFolder(variable, fallback string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(dir)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, fallback), nil
}

// ExpandHome replaces a leading "~", which shells leave alone in --flag=~/dir.
func ExpandHome(name string) string {
	rest, ok := strings.CutPrefix(name, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return name
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return name
	}
	return home + rest
}

func exists(elem ...string) bool {
	_, err := os.Stat(filepath.Join(elem...))
	return err == nil
}

func isDir(elem ...string) bool {
	info, err := os.Stat(filepath.Join(elem...))
	return err == nil && info.IsDir()
}

// isRepository is false for the empty .git folders that sandboxes leave behind.
func isRepository(dir string) bool {
	return exists(dir, ".git", "HEAD") || exists(dir, ".git") && !isDir(dir, ".git") || isBare(dir)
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
