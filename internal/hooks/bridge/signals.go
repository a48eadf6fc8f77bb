package bridge

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/ceconv/ceconv/internal/base/procgroup"
)

// catching is held until the host's signals are caught.
var catching sync.RWMutex

// untilSignal returns a context that ends when the host signals this process.
// Catching signals starts threads and takes half a millisecond, so it is done
// while the event is read. The process ends with the call, so they are never released.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	catching.Lock()
	go func() {
		defer catching.Unlock()
		signalled, _ := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		context.AfterFunc(signalled, cancel)
	}()
	// Before its first child, Go starts a process to see what the kernel can do.
	go os.FindProcess(os.Getpid()) //nolint:errcheck // it only gets that done meanwhile
	return ctx
}

// ownGroup gives a script a process group of its own. The host's signal misses
// that group, so the script may only start once we would pass the signal on.
func ownGroup() *syscall.SysProcAttr {
	catching.RLock()
	defer catching.RUnlock()
	return procgroup.Own()
}
