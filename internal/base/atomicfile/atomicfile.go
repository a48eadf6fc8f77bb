// Package atomicfile puts a file in place whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A Folder is where the names of a [Write] start: an [os.Root], or [Disk].
type Folder interface {
	OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error)
	Rename(from, to string) error
	Remove(name string) error
}

// Disk is the [Folder] that takes any path.
type Disk struct{}

// OpenFile is [os.OpenFile].
func (Disk) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, mode)
}

// Rename is [os.Rename].
func (Disk) Rename(from, to string) error { return os.Rename(from, to) }

// Remove is [os.Remove].
func (Disk) Remove(name string) error { return os.Remove(name) }

// Options say how a file is written.
type Options struct {
	Mode fs.FileMode // before the umask

	// Temp is the name to prepare the file under, for a caller that holds a lock
	// and wants a killed run's leftover reused. Otherwise it is a random one.
	Temp string

	// Finish, if not nil, sees the complete file before it takes its name.
	Finish func(*os.File) error
}

// Write replaces the named file with content.
func Write(dir Folder, name string, content io.Reader, o Options) error {
	if o.Temp == "" {
		o.Temp = filepath.Join(filepath.Dir(name), ".ceconv-"+rand.Text())
	}
	// O_NONBLOCK spares Go four system calls.
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL | syscall.O_NONBLOCK
	f, err := dir.OpenFile(o.Temp, flags, o.Mode)
	if errors.Is(err, fs.ErrExist) && dir.Remove(o.Temp) == nil {
		f, err = dir.OpenFile(o.Temp, flags, o.Mode)
	}
	if err != nil {
		return err
	}
	if _, err = io.Copy(f, content); err == nil && o.Finish != nil {
		err = o.Finish(f)
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = dir.Rename(o.Temp, name)
	}
	if err != nil {
		_ = dir.Remove(o.Temp)
	}
	return err
}
