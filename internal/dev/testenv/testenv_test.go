package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestBinaryBuildsAfterHomeAndFolderChange(t *testing.T) {
	home := SetHome(t)
	t.Chdir(home.Dir)
	out, err := exec.Command(Binary(t), "--help").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "ceconv") {
		t.Fatalf("ceconv --help: %v\n%s", err, out)
	}
}

func TestCopyIsWritableAndKeepsRunBits(t *testing.T) {
	source := WriteFiles(t, TempDir(t), map[string]string{"bin/run": "#!/bin/sh\n"})
	must(t, os.Chmod(filepath.Join(source, "bin", "run"), 0o555))
	info, err := os.Stat(filepath.Join(Copy(t, source), "bin", "run"))
	must(t, err)
	if info.Mode()&0o700 != 0o700 {
		t.Errorf("the copy has mode %v", info.Mode())
	}
}
