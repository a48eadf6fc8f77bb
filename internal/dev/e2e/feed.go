package e2e

import (
	"slices"
	"sync"
	"time"
)

// patience bounds every wait. It is generous because only a failure meets it.
const patience = 4 * time.Minute

// feed is a growing list that one side adds to and the other waits on.
type feed[T any] struct {
	mu      sync.Mutex
	items   []T
	closed  bool
	changed chan struct{} // closed at the next change, if anyone waits
}

func (f *feed[T]) add(item T) { f.change(func() { f.items = append(f.items, item) }) }

func (f *feed[T]) close() { f.change(func() { f.closed = true }) }

func (f *feed[T]) change(apply func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	apply()
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

func (f *feed[T]) since(from int) []T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.items[from:])
}

func (f *feed[T]) len() int { return len(f.since(0)) }

// await returns the first item that matches, starting at an index. It gives up
// when the feed closes or patience runs out.
func (f *feed[T]) await(from int, match func(T) bool) (item T, ok bool) {
	timeout := time.After(patience)
	for {
		f.mu.Lock()
		if f.changed == nil {
			f.changed = make(chan struct{})
		}
		items, closed, changed := f.items[from:], f.closed, f.changed
		f.mu.Unlock()
		if i := slices.IndexFunc(items, match); i >= 0 {
			return items[i], true
		}
		if closed {
			return item, false
		}
		from += len(items)
		select {
		case <-changed:
		case <-timeout:
			return item, false
		}
	}
}
