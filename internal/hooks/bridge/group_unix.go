//go:build unix

package bridge

import (
	"os"
	"syscall"
)

// shellProgram returns the program to start for "sh" or "bash".
func shellProgram(name string) string {
	if name == "sh" {
		return "/bin/sh"
	}
	return name
}

// ownGroup starts a process in a session, and so a group, of its own.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }
