package install

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// newBackupFolder names a folder for one run's backups.
func (d *Destination) newBackupFolder() string {
	name := time.Now().UTC().Format("20060102-150405.000000") + "-" + d.Host.Name
	return filepath.Join(filepath.Dir(filepath.Dir(d.state)), "backups", name)
}

// protectSources refuses to replace the very files that are being converted, as
// when a host's skills/ is a link to Claude Code's.
func (p *Plan) protectSources() {
	for _, name := range sortedKeys(p.evicted) {
		if file := p.dest.abs(name); p.dest.isSource(file) {
			p.report(sourceInTheWay(file, name))
		}
	}
}

// backUp moves what Force replaces out of the destination, and copies the
// config files in which it overrules the user.
func (p *Plan) backUp() error {
	d := p.dest
	for _, c := range p.edits {
		if !c.backup {
			continue
		}
		to := filepath.Join(p.Backup, filepath.Base(c.path))
		if filepath.Dir(c.path) != d.Root {
			to = filepath.Join(p.Backup, "project", filepath.Base(c.path))
		}
		err := d.attempt(func() error { return os.MkdirAll(filepath.Dir(to), 0o700) })
		if err == nil {
			err = d.replaceFile(to, bytes.NewReader(c.before), 0o600, (*os.File).Sync)
		}
		if err != nil {
			return stateFailed(to, err)
		}
	}
	for _, name := range sortedKeys(p.evicted) {
		if p.isEvicted(path.Dir(name)) {
			continue
		}
		if err := d.attempt(func() error { return d.move(name, filepath.Join(p.Backup, filepath.FromSlash(name))) }); err != nil {
			return writeFailed(d.abs(name), err)
		}
	}
	return nil
}

// move takes a file, a link or a folder from the destination to the backup.
func (d *Destination) move(name, to string) error {
	from := d.abs(name)
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if os.Rename(from, to) != nil { // such as to another disk
		if err := d.copyTree(from, to); err != nil {
			return err
		}
		if err := os.RemoveAll(from); err != nil {
			return err
		}
	}
	// Of commands/workflows/plan.md, the folder goes too if nothing else is in it.
	for dir := path.Dir(name); strings.Contains(dir, "/") && os.Remove(d.abs(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}

func (d *Destination) copyTree(from, to string) error {
	return filepath.WalkDir(from, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(to, name[len(from):])
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case info.IsDir():
			return os.Mkdir(target, 0o700)
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(name)
			if err != nil {
				return err
			}
			return os.Symlink(link, target)
		case !info.Mode().IsRegular():
			return nil // a pipe or a socket holds nothing
		}
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		return d.replaceFile(target, f, info.Mode().Perm(), (*os.File).Sync)
	})
}
