//go:build unix

package bridge

import (
	"os"
	"syscall"
)

const posixShell = "/bin/sh"

// ownGroup starts a process in a session, and so a group, of its own.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }
