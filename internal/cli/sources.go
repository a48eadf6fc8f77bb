package cli

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ceconv/ceconv/internal/deploy/source"
)

// sourceFlags choose within a source.
type sourceFlags struct {
	plugins []string
	branch  string
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.plugins, "plugin", nil, "only the marketplace's plugin of this `name`")
	cmd.Flags().StringVar(&f.branch, "branch", "", "the branch, tag or commit to fetch, as a `ref`")
}

// open reads every source. One that cannot be read at all stops the command.
func (f *sourceFlags) open(ctx context.Context, o *source.Opener, sources []string) (*source.Loaded, error) {
	if len(sources) > 1 && len(f.plugins) > 0 {
		return nil, usagef("--plugin chooses within one SOURCE; for several, write each as NAME@MARKETPLACE")
	}
	all := &source.Loaded{}
	for _, text := range sources {
		loaded, err := o.Open(ctx, source.Request{Source: text, Ref: f.branch, Plugins: f.plugins})
		if err != nil {
			return nil, err
		}
		all.Add(loaded)
	}
	return all, nil
}

// interruptible lets a fetch that the user interrupts end as an error, so that
// its temporary folder is removed. Catching signals starts two threads, so it
// waits for the first fetch.
func interruptible(o *source.Opener) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	release := cancel
	o.BeforeFetch = sync.OnceFunc(func() {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed pipe must not end the run either
		var signalled context.Context
		signalled, release = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		context.AfterFunc(signalled, cancel)
	})
	return ctx, func() { release() }
}

func (a *app) newOpener() *source.Opener {
	o := &source.Opener{}
	if a.stderr.terminal {
		o.Progress = func(repository string) { a.stderr.printf("%s\n", dim("Fetching "+repository+" ...")) }
	}
	return o
}
