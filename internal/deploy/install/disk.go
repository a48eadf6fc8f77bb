package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/ceconv/ceconv/internal/base/atomicfile"
	"github.com/ceconv/ceconv/internal/base/filename"
)

// noWait keeps a pipe from hanging an open, and spares Go four system calls.
const noWait = syscall.O_NONBLOCK

// maxParsed is the size of the largest file of the user's that is parsed.
const maxParsed = 4 << 20

// readFile reads a regular file of at most limit bytes.
func readFile(name string, limit int64) ([]byte, error) {
	f, err := os.OpenFile(name, os.O_RDONLY|noWait, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, limit))
	return data.Bytes(), err
}

// replaceFile puts a file in place whole or not at all. Only one run may write
// it at a time. finish sees the new file before it takes the name.
func (d *Destination) replaceFile(name string, content io.Reader, mode fs.FileMode, finish func(*os.File) error) error {
	return atomicfile.Write(attempts{d, atomicfile.Disk{}}, name, content, atomicfile.Options{
		Mode: mode, Temp: tempBeside(name), Finish: finish,
	})
}

// attempts makes each change to a folder through [Destination.attempt].
type attempts struct {
	*Destination
	dir atomicfile.Folder
}

func (a attempts) OpenFile(name string, flag int, mode fs.FileMode) (f *os.File, err error) {
	err = a.attempt(func() (err error) {
		f, err = a.dir.OpenFile(name, flag, mode)
		return err
	})
	return f, err
}

func (a attempts) Rename(from, to string) error {
	return a.attempt(func() error { return a.dir.Rename(from, to) })
}

func (a attempts) Remove(name string) error {
	return a.attempt(func() error { return a.dir.Remove(name) })
}

// tempName is the file in which a folder's next replacement is prepared.
const tempName = ".ceconv.tmp"

func tempBeside(name string) string {
	return filepath.Join(filepath.Dir(name), "."+filepath.Base(name)+tempName)
}

// isReadOnly goes by the mode too, which says what the user meant even where
// they could write anyway, as root can.
func isReadOnly(name string) bool {
	info, err := os.Stat(name)
	return err == nil && (info.Mode()&0o222 == 0 && (runtime.GOOS != "windows" || !info.IsDir()) || !mayWrite(name))
}

// within reports whether name is dir or lies under it, and by what path.
func within(dir, name string) (string, bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// inProject reports whether a resolved path is one of the project's own files.
func (d *Destination) inProject(resolved string) bool {
	rel, ok := within(filename.Real(d.Project), resolved)
	return ok && rel != "." && !slices.Contains(strings.Split(filename.Fold(rel), "/"), ".git")
}
