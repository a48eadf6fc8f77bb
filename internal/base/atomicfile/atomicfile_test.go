package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	name, temp := filepath.Join(dir, "a"), filepath.Join(dir, "temp")
	if err := os.WriteFile(temp, []byte("left by a killed run"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Write(Disk{}, name, strings.NewReader("old"), Options{Mode: 0o600, Temp: temp}); err != nil {
		t.Fatal(err)
	}
	full := errors.New("disk full")
	err := Write(Disk{}, name, strings.NewReader("new"), Options{Mode: 0o600, Finish: func(*os.File) error { return full }})
	data, _ := os.ReadFile(name)
	entries, _ := os.ReadDir(dir)
	if !errors.Is(err, full) || string(data) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %q, %d files", err, data, len(entries))
	}
}
