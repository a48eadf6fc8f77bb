package install

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/parallel"
)

// A file is one path: who wants it, who has a record of it, and what is there.
type file struct {
	path   string
	wants  []*want
	claims []claim
	disk   diskFile

	action Action
	mode   fs.FileMode // to create it with
}

// A want is a file of a bundle.
type want struct {
	emit.File
	record *Record
	hash   string
	size   int64
	data   []byte // a copied file's content, if it was kept for writing
}

// A claim is a file of a record.
type claim struct {
	OwnedFile
	plugin string
}

type diskFile struct {
	exists bool
	mode   fs.FileMode
	size   int64
	hash   string // of a regular file
	hashLF string // of a text file with CRLF line ends, as it is with LF
}

// holds reports whether the file has that content. Git on Windows checks out
// text with other line ends, and that is no edit.
func (f diskFile) holds(hash string) bool {
	return f.hash != "" && (hash == f.hash || f.hashLF != "" && hash == f.hashLF)
}

const (
	bufferSize = 128 << 10 // a larger file is streamed
	maxKept    = 16 << 20  // of copied files, between plan and apply
)

// A prober hashes what is wanted and what is on disk, reading each file once.
type prober struct {
	*Destination
	settled bool // see [tree.settled]
	pool    parallel.Pool
	buffers sync.Pool
	kept    atomic.Int64
}

// probe fills in the hashes of a tree, and what is on disk.
func (d *Destination) probe(t *tree) error {
	p := &prober{Destination: d, settled: t.settled(), pool: parallel.NewPool()}
	p.buffers.New = func() any { return new([2][bufferSize]byte) }
	root, err := os.OpenRoot(d.Root)
	if err == nil {
		defer root.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return readFailed(d.Root, err)
	}
	return p.folder(root, t.folders["."])
}

// folder probes dir and all below it. The handle is nil if dir is not there.
func (p *prober) folder(handle *os.Root, dir *folder) error {
	dir.onDisk = handle != nil
	mayHave, err := p.list(handle)
	if err != nil {
		return readFailed(p.abs(dir.path), err)
	}
	return p.pool.Each(len(dir.subs)+len(dir.files), func(i int) error {
		if i >= len(dir.subs) {
			f := dir.files[i-len(dir.subs)]
			return p.file(handle, f, mayHave(path.Base(f.path)))
		}
		sub := dir.subs[i]
		if !mayHave(path.Base(sub.path)) {
			return p.folder(nil, sub)
		}
		inner, err := p.enter(handle, sub)
		if err != nil {
			return readFailed(p.abs(sub.path), err)
		} else if inner != nil {
			defer inner.Close()
		}
		return p.folder(inner, sub)
	})
}

// list returns a test for the names that are worth a look-up in a folder. Unlike
// a look-up it minds case on every disk, so that a file whose name changes only
// in case is removed and made anew. In a settled tree no name changes, and not
// listing its folders makes a run that changes nothing about 5% quicker.
func (p *prober) list(handle *os.Root) (func(name string) bool, error) {
	if handle == nil || p.settled {
		return func(string) bool { return handle != nil }, nil
	}
	f, err := handle.OpenFile(".", os.O_RDONLY|noWait, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.Readdirnames(0)
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return func(name string) bool { return set[name] }, err
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// enter opens a folder, or returns nil if there is none of that name.
func (p *prober) enter(parent *os.Root, dir *folder) (*os.Root, error) {
	info, err := parent.Lstat(path.Base(dir.path))
	if err != nil {
		return nil, unlessMissing(err)
	}
	dir.linked = p.followsLink(dir.path, info.Mode())
	if dir.obstacle = !info.IsDir() && !dir.linked; dir.obstacle {
		return nil, nil
	}
	return p.openFolder(parent, dir)
}

func (p *prober) file(handle *os.Root, f *file, exists bool) error {
	buffers := p.buffers.Get().(*[2][bufferSize]byte)
	defer p.buffers.Put(buffers)
	var wanted []byte // the last want's content, if it is small
	for _, w := range f.wants {
		var err error
		if wanted, err = w.read(buffers[0][:]); err != nil {
			return sourceFailed(w.Source, err)
		}
	}
	if exists {
		if err := f.readDisk(handle, buffers[1][:], wanted); err != nil {
			return readFailed(p.abs(f.path), err)
		}
	}
	if len(f.wants) > 0 && wanted != nil {
		w := f.wants[0]
		if !w.inMemory() && len(f.wants) == 1 && !f.disk.holds(w.hash) && p.kept.Add(w.size) <= maxKept {
			w.data = bytes.Clone(wanted)
		}
	}
	return nil
}

func (w *want) inMemory() bool { return w.FS == nil || w.Content != "" }

// read sets the hash and size, and returns the content if it is in memory or
// fits the buffer.
func (w *want) read(buffer []byte) ([]byte, error) {
	if w.inMemory() {
		data := unsafe.Slice(unsafe.StringData(w.Content), len(w.Content)) // never written
		w.hash, w.size = hashBytes(data), int64(len(data))
		return data, nil
	}
	r, err := w.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	n, err := io.ReadFull(r, buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		w.hash, w.size = hashBytes(buffer[:n]), int64(n)
		return buffer[:n], nil
	} else if err != nil {
		return nil, err
	}
	w.hash, w.size, err = hashStream(io.MultiReader(bytes.NewReader(buffer), r))
	return nil, err
}

func (f *file) readDisk(handle *os.Root, buffer, wanted []byte) error {
	name := path.Base(f.path)
	info, err := handle.Lstat(name)
	if err != nil {
		return unlessMissing(err)
	}
	f.disk = diskFile{exists: true, mode: info.Mode(), size: info.Size()}
	if !info.Mode().IsRegular() {
		return nil
	}
	r, err := handle.OpenFile(name, os.O_RDONLY|noWait, 0)
	if err != nil {
		return err
	}
	defer r.Close()
	if info.Size() >= int64(len(buffer)) {
		f.disk.hash, _, err = hashStream(r)
		return err
	}
	data := buffer[:info.Size()]
	if _, err := io.ReadFull(r, data); err != nil {
		return err
	}
	if wanted != nil && bytes.Equal(data, wanted) {
		f.disk.hash = f.wants[len(f.wants)-1].hash
		return nil
	}
	f.disk.hash = hashBytes(data)
	if crlf := []byte("\r\n"); bytes.Contains(data, crlf) && bytes.IndexByte(data, 0) < 0 {
		f.disk.hashLF = hashBytes(bytes.ReplaceAll(data, crlf, crlf[1:]))
	}
	return nil
}
