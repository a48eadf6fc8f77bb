package e2e

import (
	"os"
	"os/exec"
	"syscall"
)

// restartIsolated replaces this process with itself in a new network
// namespace. It returns only if that cannot be had.
func restartIsolated() {
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		return
	}
	const script = `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"`
	for _, args := range [][]string{
		{"--net", "sh", "-c", script, "sh"},
		// Without root, a user namespace gives the right to make the other one.
		// Codex's sandbox needs the user's own id and no capabilities left over.
		{"--net", "--map-current-user", "--keep-caps", "sh", "-c", script, "sh", "setpriv", "--inh-caps=-all", "--ambient-caps=-all"},
	} {
		if exec.Command(unshare, append(args, "true")...).Run() != nil {
			continue
		}
		// The binary is built later, when its modules can no longer be fetched.
		_ = exec.Command("go", "list", "-deps", "github.com/ceconv/ceconv/cmd/ceconv").Run()
		_ = syscall.Exec(unshare, append(append([]string{unshare}, args...), os.Args...), os.Environ())
	}
}

// ownGroup also ends the client if the test binary dies without cleaning up.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func killGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
