package procgroup

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Own starts a process in a group of its own, with no window.
func Own() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
}

// Kill ends a process and those below it.
func Kill(p *os.Process) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
}
