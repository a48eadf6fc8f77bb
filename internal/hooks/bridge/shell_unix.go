//go:build unix

package bridge

// shellProgram returns the program to start for "sh" or "bash".
func shellProgram(name string) string {
	if name == "sh" {
		return "/bin/sh"
	}
	return name
}
