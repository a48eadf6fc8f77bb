package cli

import (
	"bufio"
	"context"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/internal/base/env"
)

// openLibrary gives the app a converter for this process, and returns what ends it.
func (a *app) openLibrary() (end func()) {
	a.showProgress()
	e := env.Process()
	self, _ := os.Executable() // without it, a plan says that the runtime is missing
	ctx, cancel := context.WithCancel(context.Background())
	release := cancel

	// A run that is interrupted after a fetch must end as an error, so that the
	// clone is removed. Catching signals starts two threads, so it waits for one.
	a.catchSignals = sync.OnceFunc(func() {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed pipe must not end the run either
		var signalled context.Context
		signalled, release = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
		context.AfterFunc(signalled, cancel)
	})
	a.ctx, a.lib = ctx, ceconv.New(ceconv.Config{
		Env: e.Vars, Home: e.Home, Dir: e.Dir, Runtime: self, RuntimeVersion: version(), Interactive: a.stderr.terminal,
		Fetching: func(repository string) {
			a.catchSignals()
			a.stderr.printf("%s\n", dim("Fetching "+repository+" ..."))
		},
		Progress: func(line string) {
			// At any other time git may ask for a password, which a progress line would erase.
			if strings.HasSuffix(line, ", done.") || strings.HasPrefix(line, "Total ") {
				a.progress.end()
			} else {
				a.progress.show(line)
			}
		},
		Locked: func(p ceconv.Place) {
			a.stderr.printf("Waiting for another ceconv to finish with %s ...\n", displayPath(p.Root))
		},
	})
	return func() {
		a.progress.end()
		a.lib.Close()
		release()
	}
}

// confirm asks a question on the terminal. No answer is a no.
func (a *app) confirm(question string) bool {
	a.stderr.printf("%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(a.stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-a.ctx.Done():
		return false
	}
}
