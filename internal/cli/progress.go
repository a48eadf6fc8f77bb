package cli

import (
	"fmt"
	"sync"
	"time"
)

// A progress is a line on the terminal that shows a slow step is still at work. It
// appears only after a second, and anything else that is printed ends it.
type progress struct {
	out printer // straight to the terminal

	mu    sync.Mutex
	text  string // empty while there is no step
	since time.Time
	timer *time.Timer
	drawn bool
}

// showProgress gives the app a progress line, which does nothing off a terminal.
func (a *app) showProgress() {
	a.progress = &progress{out: *a.stderr}
	a.stdout.progress, a.stderr.progress = a.progress, a.progress
}

// show names the step that is at work.
func (p *progress) show(text string) {
	if p == nil || !p.out.terminal {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.text = clip(text, 64); p.timer == nil {
		p.since, p.timer = time.Now(), time.AfterFunc(time.Second, p.draw)
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.out.printf("\r%s", dim(fmt.Sprintf("%-72s", fmt.Sprintf("%s (%.0f s)", p.text, time.Since(p.since).Seconds()))))
		p.drawn = true
		p.timer.Reset(time.Second / 4)
	}
}

func (p *progress) end() {
	if p == nil || !p.out.terminal {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.drawn {
		p.out.printf("\r%72s\r", "")
	}
	p.timer, p.drawn = nil, false
}
