package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

type dirFS interface {
	fs.ReadDirFS
	fs.ReadLinkFS
	fs.StatFS
}

// A disk is [os.DirFS], but opens files without waiting. That keeps a pipe from
// hanging a run, and spares Go four system calls for each file.
type disk struct {
	dirFS
	root string
}

func newDisk(root string) disk { return disk{os.DirFS(root).(dirFS), root} }

func (d disk) Open(name string) (fs.File, error) {
	if local, err := filepath.Localize(name); err == nil {
		if f, err := os.OpenFile(filepath.Join(d.root, local), os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			return f, nil
		}
	}
	return d.dirFS.Open(name) // for its error, which holds no absolute path
}
