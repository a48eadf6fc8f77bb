// Package install is the one writer of converted plugins. Convert, install,
// update, uninstall, a dry run and a drift check are all one [Plan], made from
// what is wanted, what the records say and what is on disk.
//
// [Open] a destination, give its [Destination.Names] to the emitter, make a
// [Destination.Plan] of the bundles, and [Plan.Apply] it. Errors are
// [model.Diagnostic] values.
package install

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/ondisk"
)

// Options say where and how to install.
type Options struct {
	Env  env.Env
	Host emit.Host
	Root string // the host's root, absolute; it need not exist

	// Project is the folder that Root belongs to, or empty if Root is in the
	// user's own config. Links in a project are not trusted.
	Project string

	// UserRoot is the host's root in the user's own config. If it is set, a
	// plan for a project warns of names that are in both.
	UserRoot string

	// Sources are the folders being converted. Force never replaces them, and
	// where the host also scans one for skills, those names are not taken.
	Sources []string

	// Force replaces edited and foreign files, after a backup.
	Force bool

	// ReadOnly takes no lock and writes nothing. Plans cannot be applied.
	ReadOnly bool

	// Waiting, if not nil, is called before waiting for another run to end.
	Waiting func()
}

// A Destination is a host's root, locked and with its records read. It serves one applied plan.
type Destination struct {
	Options

	// Shared lists the files that another host's install of the same plugins has in
	// a folder of both hosts. Their names are not taken. Set it before any other call.
	Shared []string

	state string // the start of the paths of its lock and its journal
	lock  *flock.Flock

	records     map[string]*Record // by plugin, with what a killed run left
	stored      map[string]*Record // as they are on disk
	interrupted map[string]bool    // the plugins in a killed run's journal
	configs     map[string]*config
	own         []ownItem // filled by scan
	scanned     bool
	sources     func() []string // Sources, with links resolved

	// fault, which tests set, is asked before each change to the disk.
	fault func() error
}

// Open locks a destination and reads its records. A caller that opens several
// at once must do so in a fixed order.
func Open(ctx context.Context, to Options) (*Destination, error) {
	d := &Destination{Options: to, configs: map[string]*config{}}
	d.sources = sync.OnceValue(func() (resolved []string) {
		for _, source := range to.Sources {
			resolved = append(resolved, filename.Real(source))
		}
		return resolved
	})
	acquire := func() (err error) {
		if !d.ReadOnly {
			d.lock, err = lockFile(ctx, d.state+".lock", d.Waiting)
		}
		return err
	}
	for _, step := range []func() error{ctx.Err, d.locate, acquire, d.readRecords, d.readJournal} {
		if err := step(); err != nil {
			d.Close()
			return nil, err
		}
	}
	return d, nil
}

// Close releases the lock.
func (d *Destination) Close() error {
	if d.lock == nil {
		return nil
	}
	return d.lock.Unlock()
}

// Records returns what is installed, sorted by name.
func (d *Destination) Records() []*Record {
	records := make([]*Record, 0, len(d.records))
	for _, name := range slices.Sorted(maps.Keys(d.records)) {
		records = append(records, d.records[name])
	}
	return records
}

// Record returns the named plugin's record, or nil.
func (d *Destination) Record(plugin string) *Record { return d.records[plugin] }

func (d *Destination) locate() error {
	resolved := filename.Real(d.Root)
	if d.Project != "" && ondisk.IsLink(d.Root) && !d.inProject(resolved) {
		return linkRefused(d.Root)
	}
	home, err := layout.In(d.Env).State()
	d.state = filepath.Join(home, "locks", digest([]byte(resolved))[:16])
	return err
}

func lockFile(ctx context.Context, path string, waiting func()) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, stateFailed(path, err)
	}
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		if waiting != nil {
			waiting()
		}
		if _, err = lock.TryLockContext(ctx, 10*time.Millisecond); ctx.Err() != nil {
			return nil, errors.Join(ctx.Err(), lock.Close())
		}
	}
	if err != nil {
		return nil, stateFailed(path, err)
	}
	return lock, nil
}

// abs returns the full name of a path from the root.
func (d *Destination) abs(path string) string { return filepath.Join(d.Root, filepath.FromSlash(path)) }

// attempt makes one change to the disk.
func (d *Destination) attempt(change func() error) error {
	if d.fault != nil {
		if err := d.fault(); err != nil {
			return err
		}
	}
	return change()
}
