package parser

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/ceconv/ceconv/model"
)

// A source is a file system in which links are resolved by hand, so that none
// is followed out of it, whatever the file system itself would allow.
type source struct {
	fsys fs.FS
	root string // its absolute path, or ""

	listings sync.Map // folder → func() ([]item, error)
}

// A linkError says why a name is refused.
type linkError string

func (e linkError) Error() string { return string(e) }

const (
	errOutside linkError = "it is a symbolic link that leaves the source"
	errLoop    linkError = "it is a symbolic link loop"
	errPrivate linkError = "it is a symbolic link to private data"
	errBroken  linkError = "it is a symbolic link to nothing"
	errSpecial linkError = "it is a pipe, socket or device"
)

const maxLinks = 40 // in one name, as on Linux

// resolve returns the name, free of links, of what name leads to from the
// folder dir, which holds no link itself.
func (s *source) resolve(dir, name string) (string, fs.FileInfo, error) {
	todo := strings.Split(name, "/")
	var info fs.FileInfo
	for links := 0; len(todo) > 0; {
		next := path.Join(dir, todo[0])
		todo = todo[1:]
		if !fs.ValidPath(next) {
			return "", nil, errOutside
		}
		var err error
		if info, err = fs.Lstat(s.fsys, next); err != nil {
			return "", nil, err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			dir = next
			continue
		}
		if links++; links > maxLinks {
			return "", nil, errLoop
		}
		target, err := fs.ReadLink(s.fsys, next)
		if err != nil {
			return "", nil, err
		}
		if filepath.IsAbs(target) || path.IsAbs(target) {
			if target, err = filepath.Rel(s.root, target); err != nil {
				return "", nil, errOutside
			}
			dir = "."
		}
		todo = append(strings.Split(filepath.ToSlash(target), "/"), todo...)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return "", nil, errSpecial
	}
	return dir, info, nil
}

// exists reports whether there is anything at name, even something refused.
func (s *source) exists(name string) bool {
	_, _, err := s.resolve(".", name)
	_, refused := errors.AsType[linkError](err)
	return err == nil || refused || errors.Is(err, fs.ErrPermission)
}

// An item is one name in a folder.
type item struct {
	name   string
	source string // where it really is
	info   fs.FileInfo
	link   bool
	err    error
}

// list returns what a folder holds. It asks the file system once, however many
// links or marketplace entries lead there.
func (s *source) list(dir string) ([]item, error) {
	list, _ := s.listings.LoadOrStore(dir, sync.OnceValues(func() ([]item, error) {
		entries, err := fs.ReadDir(s.fsys, dir)
		if len(entries) > maxFiles {
			return nil, errTooMany
		}
		items := make([]item, len(entries))
		for i, e := range entries {
			items[i] = s.item(dir, e)
		}
		return items, err
	}))
	return list.(func() ([]item, error))()
}

func (s *source) item(dir string, e fs.DirEntry) item {
	it := item{name: e.Name(), source: join(dir, e.Name())}
	switch mode := e.Type(); {
	case mode.IsDir(): // needs no info
	case mode.IsRegular():
		it.info, it.err = e.Info()
	case mode&fs.ModeSymlink != 0:
		it.link = true
		it.source, it.info, it.err = s.resolve(dir, e.Name())
		if errors.Is(it.err, fs.ErrNotExist) {
			it.err = errBroken
		}
	default:
		it.err = errSpecial
	}
	return it
}

// join is [path.Join] for names that are already clean.
func join(dir, name string) string {
	switch {
	case dir == ".":
		return name
	case name == ".":
		return dir
	}
	return dir + "/" + name
}

// read returns the content of f. Diagnostics call it name.
func (s *source) read(name string, f *model.File) (string, error) {
	if f.Size > maxFileSize {
		return "", overLimit.at(model.Pos{File: name}, "the file is larger than the limit of 4 MiB for a parsed file")
	}
	file, err := s.fsys.Open(f.Source)
	if err != nil {
		return "", cannotRead(name, err)
	}
	defer file.Close()
	data := make([]byte, f.Size)
	if _, err := io.ReadFull(file, data); err != nil {
		return "", cannotRead(name, err)
	}
	return unsafe.String(unsafe.SliceData(data), len(data)), nil // data is never written again
}

// open finds the file called name without a walk.
func (s *source) open(name string) (*model.File, error) {
	resolved, info, err := s.resolve(".", name)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	return &model.File{Source: resolved, Size: info.Size()}, nil
}
