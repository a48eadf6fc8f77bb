//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestAnInterruptedFetchLeavesNoFolder(t *testing.T) {
	binary := testenv.Binary(t)
	testenv.SetHome(t)
	bin, temp := t.TempDir(), t.TempDir()
	check(t, os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\nkill -TERM $PPID\nexec sleep 60\n"), 0o755))
	cmd := exec.Command(binary, "convert", "file:///repository", "-o", t.TempDir())
	cmd.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+temp)
	out, _ := cmd.CombinedOutput()
	if left, _ := os.ReadDir(temp); cmd.ProcessState.ExitCode() != exitFailed || len(left) > 0 {
		t.Errorf("%v, leaving %v:\n%s", cmd.ProcessState, left, out)
	}
}
