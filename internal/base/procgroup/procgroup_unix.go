//go:build unix

package procgroup

import (
	"os"
	"syscall"
)

// Own starts a process in a session, and so a group, of its own.
func Own() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// Kill ends a process that was started with [Own], and its group.
func Kill(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }
