package bridge

import (
	"os"
	"os/exec"
	"path/filepath"
)

// shellProgram returns the program to start for "sh" or "bash". Like Claude Code,
// it takes the bash of Git for Windows, which is seldom on PATH itself.
func shellProgram(name string) string {
	if bash := os.Getenv("CLAUDE_CODE_GIT_BASH_PATH"); bash != "" {
		return bash
	}
	if git, err := exec.LookPath("git"); err == nil {
		if bash, err := exec.LookPath(filepath.Join(git, "..", "..", "bin", "bash.exe")); err == nil {
			return bash
		}
	}
	return name
}
