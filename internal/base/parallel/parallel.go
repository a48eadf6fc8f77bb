// Package parallel spreads a loop over all processors.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for 0 to n-1, and returns when all are done.
func Each(n int, do func(i int)) {
	_ = make(Pool, runtime.GOMAXPROCS(0)-1).Each(n, func(i int) error { do(i); return nil })
}

// A Pool bounds the goroutines of nested loops.
type Pool chan struct{}

// NewPool returns a pool for work that waits for the disk.
func NewPool() Pool { return make(Pool, 2*runtime.GOMAXPROCS(0)-1) }

// Each calls work for 0 to n-1, on as many goroutines as the pool can spare,
// and returns the first error. A goroutine takes many turns, since each new one
// must grow its stack again. A panic is raised in the caller, who can recover.
func (p Pool) Each(n int, work func(i int) error) error {
	var (
		next    atomic.Int64
		failed  atomic.Bool
		crash   atomic.Pointer[any]
		helpers sync.WaitGroup
		errs    = make([]error, n)
	)
	step := func() bool {
		i := int(next.Add(1)) - 1
		if i >= n || failed.Load() {
			return false
		}
		if errs[i] = work(i); errs[i] != nil {
			failed.Store(true)
		}
		return true
	}
	for more := true; more; more = step() {
		if int(next.Load()) >= n-1 {
			continue
		}
		select {
		case p <- struct{}{}:
			helpers.Go(func() {
				defer func() {
					if cause := recover(); cause != nil {
						crash.Store(new(cause))
						failed.Store(true)
					}
					<-p
				}()
				for step() {
				}
			})
		default:
		}
	}
	helpers.Wait()
	if cause := crash.Load(); cause != nil {
		panic(*cause)
	}
	return cmp.Or(errs...)
}
