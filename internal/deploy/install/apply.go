package install

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/ceconv/ceconv/internal/base/atomicfile"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/parallel"
)

// Apply carries out the plan. If it fails or is killed, every file of the
// user's is whole, and the same request finishes the job. Once it has begun to
// write, it runs to the end whatever ctx says.
func (p *Plan) Apply(ctx context.Context) error {
	if p.dest.ReadOnly {
		return errors.New("the destination was opened read-only")
	}
	if err := cmp.Or(ctx.Err(), p.refusal()); err != nil {
		return err
	}
	if err := p.installRuntime(ctx); err != nil {
		return err
	}
	if err := p.writeStores(); err != nil {
		return err
	}
	if !slices.ContainsFunc(p.Plugins, func(pp PluginPlan) bool { return pp.Changed || p.dest.interrupted[pp.Name] }) {
		return p.removeStores()
	}
	// A config entry must not name a script that is not there, so entries go
	// in after the files and come out before them.
	first, second := p.applyFiles, p.applyConfigs
	if len(p.request.Install) == 0 {
		first, second = second, first
	}
	for _, step := range []func() error{
		p.sweep, p.backUp, p.beginJournal, p.makeRoot, first, second, p.removeStores, p.applyRecords, p.endJournal,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) makeRoot() error {
	return writeFailed(p.dest.Root, p.dest.attempt(func() error { return os.MkdirAll(p.dest.Root, 0o777) }))
}

func (p *Plan) applyConfigs() error {
	for _, c := range p.edits {
		if c.action != Unchanged {
			if err := p.writeConfig(c); err != nil {
				return writeFailed(c.path, err)
			}
		}
	}
	return nil
}

func (p *Plan) applyFiles() error { return p.applyTree(p.tree) }

func (p *Plan) applyRecords() error {
	for name, dir := range p.records.folders {
		dir.linked = p.tree.folders[name].linked
	}
	if err := p.applyTree(p.records); err != nil {
		return err
	}
	if len(p.request.Install) == 0 && p.made["."] && !ondisk.IsLink(p.dest.Root) {
		return writeFailed(p.dest.Root, p.dest.attempt(func() error {
			_ = os.Remove(p.dest.Root) // refused unless it is empty
			return nil
		}))
	}
	return nil
}

func (p *Plan) applyTree(t *tree) error {
	top := t.folders["."]
	if top.survey(); !top.writes && !top.removes {
		return nil
	}
	root, err := os.OpenRoot(p.dest.Root)
	if err != nil {
		return writeFailed(p.dest.Root, err)
	}
	defer root.Close()
	w := writer{p, parallel.NewPool()}
	if err := w.remove(root, top); err != nil {
		return err
	}
	return w.write(root, top)
}

// survey works out which folders have anything to do.
func (dir *folder) survey() {
	for _, f := range dir.files {
		dir.writes = dir.writes || f.action == Create || f.action == Update
		dir.removes = dir.removes || f.action == Remove
	}
	for _, sub := range dir.subs {
		sub.survey()
		dir.writes, dir.removes = dir.writes || sub.writes, dir.removes || sub.removes
	}
}

// A writer applies a tree. The files of one folder are written in turn, since
// the disk would make them wait for one another anyway.
type writer struct {
	*Plan
	pool parallel.Pool
}

// remove deletes files, and the folders of ceconv's making that this empties.
func (w writer) remove(handle *os.Root, dir *folder) error {
	for _, f := range dir.files {
		if f.action == Remove {
			err := w.dest.attempt(func() error { return handle.Remove(path.Base(f.path)) })
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return writeFailed(w.dest.abs(f.path), err)
			}
		}
	}
	return w.pool.Each(len(dir.subs), func(i int) error {
		sub := dir.subs[i]
		if !sub.removes || sub.obstacle || w.isEvicted(sub.path) {
			return nil
		}
		inner, err := w.dest.openFolder(handle, sub)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return writeFailed(w.dest.abs(sub.path), err)
		}
		err = w.remove(inner, sub)
		inner.Close()
		if err != nil || sub.writes || sub.linked || !w.made[sub.path] {
			return err
		}
		return writeFailed(w.dest.abs(sub.path), w.dest.attempt(func() error {
			_ = handle.Remove(path.Base(sub.path)) // refused unless it is empty
			return nil
		}))
	})
}

func (w writer) write(handle *os.Root, dir *folder) error {
	return w.pool.Each(1+len(dir.subs), func(i int) error {
		if i == 0 {
			return w.writeFiles(handle, dir)
		}
		sub := dir.subs[i-1]
		if !sub.writes {
			return nil
		}
		err := w.dest.attempt(func() error { return handle.Mkdir(path.Base(sub.path), 0o777) })
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return writeFailed(w.dest.abs(sub.path), err)
		}
		inner, err := w.dest.openFolder(handle, sub)
		if err != nil {
			return writeFailed(w.dest.abs(sub.path), err)
		}
		defer inner.Close()
		return w.write(inner, sub)
	})
}

func (w writer) writeFiles(handle *os.Root, dir *folder) error {
	for _, f := range dir.files {
		if f.action == Create || f.action == Update {
			if err := w.writeFile(handle, f); err != nil {
				return writeFailed(w.dest.abs(f.path), err)
			}
		}
	}
	return nil
}

// writeFile makes a small new file under its own name, which saves a rename:
// the journal tells the next run of one that a kill cut short.
func (w writer) writeFile(handle *os.Root, f *file) error {
	name, dir, mode := path.Base(f.path), attempts{w.dest, handle}, f.mode
	if f.action == Update && f.disk.exists { // keep who may read and write it
		mode = f.disk.mode.Perm() &^ 0o111
		mode |= f.mode & (mode >> 2) & 0o111
	}
	mode &^= f.wants[0].Umask
	fill := func(out *os.File) error { return w.dest.attempt(func() error { return f.wants[0].writeTo(out) }) }
	if !f.inPlace() {
		return atomicfile.Write(dir, name, strings.NewReader(""), atomicfile.Options{Mode: mode, Temp: tempName, Finish: fill})
	}
	out, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|noWait, mode)
	if err != nil {
		return err
	}
	if err = cmp.Or(fill(out), out.Close()); err != nil {
		_ = dir.Remove(name)
	}
	return err
}

func (f *file) inPlace() bool { return f.action == Create && f.wants[0].size < bufferSize }

func (w *want) writeTo(out *os.File) error {
	if w.inMemory() {
		_, err := out.WriteString(w.Content)
		return err
	}
	if w.data != nil {
		_, err := out.Write(w.data)
		return err
	}
	in, err := w.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	sum := xxhash.New()
	buffer := make([]byte, min(w.size+bytes.MinRead, bufferSize))
	if _, err := io.CopyBuffer(io.MultiWriter(out, sum), io.LimitReader(in, w.size+1), buffer); err != nil {
		return err
	}
	if hashText(sum.Sum64()) != w.hash {
		return errors.New("its source changed during this run")
	}
	return nil
}
