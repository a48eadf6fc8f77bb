package source

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const temporaryPrefix = "ceconv-fetch-"

// temporaryFolder returns a new, empty folder that lasts until [Opener.Close].
// All of one opener's are in one locked folder, so that a later run can tell
// what a killed one left behind.
func (o *Opener) temporaryFolder() (string, error) {
	if o.lock == nil {
		parent := cmp.Or(o.Env.Get("TMPDIR"), os.TempDir())
		removeAbandoned(parent)
		dir, err := os.MkdirTemp(parent, temporaryPrefix)
		if err != nil {
			return "", err
		}
		o.lock = lockIn(dir)
		_ = o.lock.Lock() // where locks fail, they fail for removeAbandoned too
	}
	return os.MkdirTemp(filepath.Dir(o.lock.Path()), "")
}

func lockIn(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "lock")) }

func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent) // making a folder there reports the cause
	for _, e := range entries {
		if !e.IsDir() || !strings.HasPrefix(e.Name(), temporaryPrefix) {
			continue
		}
		dir := filepath.Join(parent, e.Name())
		if held, _ := os.ReadDir(dir); len(held) < 2 { // no clone yet, so its run may be about to lock it
			continue
		}
		lock := lockIn(dir)
		if free, _ := lock.TryLock(); free {
			remove(lock)
		}
	}
}

func remove(lock *flock.Flock) {
	lock.Close() // Windows cannot delete an open file
	os.RemoveAll(filepath.Dir(lock.Path()))
}

// Close deletes what was fetched.
func (o *Opener) Close() {
	if o.lock != nil {
		remove(o.lock)
	}
	o.checkouts, o.remotes, o.lock = nil, nil, nil
}
