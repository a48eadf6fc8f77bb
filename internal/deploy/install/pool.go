package install

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// A pool bounds the goroutines of nested calls to each.
type pool chan struct{}

func newPool() pool { return make(pool, 2*runtime.GOMAXPROCS(0)-1) }

// each calls work for 0 to n-1, on as many goroutines as the pool can spare,
// and returns the first error.
func (p pool) each(n int, work func(i int) error) error {
	var (
		next    atomic.Int64
		failed  atomic.Bool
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
				for step() {
				}
				<-p
			})
		default:
		}
	}
	helpers.Wait()
	return cmp.Or(errs...)
}
