package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/ceconv/ceconv/internal/base/atomicfile"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/model"
)

const (
	maxFileSize = 4 << 20
	lockTimeout = 20 * time.Second

	// scratchFile is named so that the rule which hides state files from git
	// hides it too, should a killed run leave it behind.
	scratchFile = ".~ceconv" + localSuffix
)

// Read returns a regular file inside the project.
func (p Project) Read(name string) ([]byte, error) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	switch info, err := root.Stat(name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileSize:
		return nil, errors.New("it is over the limit of 4 MiB")
	}
	return root.ReadFile(name)
}

// Locked runs change while no other ceconv changes the project's files.
func (p Project) Locked(change func() error) error {
	// The lock is on the folder itself. It leaves no file behind, and is the
	// same lock inside a sandbox and outside it. Windows can lock only files.
	lock := flock.New(p.Root, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		lock = flock.New(filepath.Join(os.TempDir(), "ceconv-"+filename.Hash(filename.Fold(p.Root))+".lock"))
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 3*time.Millisecond); err != nil {
		return model.Diagnostic{
			Rule: "state-lock", Severity: model.Error,
			What: fmt.Sprintf("cannot lock %s: %v", p.Root, err),
			Why:  "Writers take turns, so that no update is lost.",
			Fix:  "Wait for the other ceconv process to end, then try again.",
		}
	}
	defer lock.Close()
	return change()
}

// Replace gives a file new content in one step, and keeps its mode. The caller
// holds the lock.
func (p Project) Replace(name string, content []byte) error {
	if err := p.replace(name, content); err != nil {
		return model.Diagnostic{
			Rule: "state-write", Severity: model.Error, Pos: model.Pos{File: p.Path(name)},
			What: "cannot write the file: " + err.Error(),
			Why:  "Progress is saved in the project's root. The file is as it was.",
			Fix:  "Make the folder writable. In a sandbox, start the host in the project's root, with write access to it.",
		}
	}
	return nil
}

func (p Project) replace(name string, content []byte) error {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	mode := fs.FileMode(0o644)
	if info, err := root.Lstat(name); err == nil {
		if !info.Mode().IsRegular() {
			return errors.New("it is not a regular file")
		}
		mode = info.Mode().Perm()
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(root, name, bytes.NewReader(content), atomicfile.Options{Mode: mode, Temp: scratchFile, Finish: (*os.File).Sync})
}
