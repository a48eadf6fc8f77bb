package e2e

import (
	"slices"
	"sync"
	"time"
)

// Patience bounds every wait. It is generous because only a failure meets it.
const Patience = 4 * time.Minute

// Feed is a growing list that one side adds to and the other waits on.
type Feed[T any] struct {
	mu      sync.Mutex
	items   []T
	closed  bool
	changed chan struct{} // closed at the next change, if anyone waits
}

// Add appends an item.
func (f *Feed[T]) Add(item T) { f.change(func() { f.items = append(f.items, item) }) }

// Close ends every wait.
func (f *Feed[T]) Close() { f.change(func() { f.closed = true }) }

func (f *Feed[T]) change(apply func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	apply()
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

// Since returns the items from an index on.
func (f *Feed[T]) Since(from int) []T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.items[from:])
}

// Len returns the number of items so far.
func (f *Feed[T]) Len() int { return len(f.Since(0)) }

// Await returns the first item that matches, starting at an index. It gives up
// when the feed closes or patience runs out.
func (f *Feed[T]) Await(from int, match func(T) bool) (item T, ok bool) {
	timeout := time.After(Patience)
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

// Eventually waits for what a client does in the background, and gives up in
// time for a test in which it never happens.
func Eventually(done func() bool) bool {
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
