package bridge

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/hooklog"
)

// An entry is a run that is to go into the hook log.
type entry struct {
	Run     hooklog.Run
	Private []string // the variables that come from the user's store

	added   []string // to the runtime's own environment, for the handler
	failure error
	ran     bool // log it even if it has nothing to say
}

func (r *Runner) entry(p *Plugin, command string, in *hook.Input) *entry {
	e := &entry{Run: hooklog.Start(r.dialect.Host, command, in), Private: p.Private}
	e.Run.Plugin, e.Run.Folder = p.Plugin, p.Dir
	return e
}

// logged serves a job, and logs it if it ran, failed or had something to say.
func (r *Runner) logged(ctx context.Context, j Job, in hook.Input) hook.Result {
	j.entry = r.entry(j.Plugin, j.String(), &in)
	j.entry.Run.Event = j.Event
	result := r.serve(ctx, j, in)
	j.entry.end(result)
	return result
}

// fail notes why a job gave no answer. A job that is not logged has no entry.
func (e *entry) fail(err error) {
	if e != nil {
		e.failure = err
	}
}

func (e *entry) end(result hook.Result) {
	if !e.ran && e.failure == nil && result.Decision == hook.Pass && result.Context == "" && result.UpdatedInput == nil {
		return
	}
	dir, _ := layout.StateHome() // with no home there is no log
	e.Run.End(dir, result, e.failure, func() []string {
		vars := append(os.Environ(), e.added...)
		for _, pair := range e.added {
			if name, value, _ := strings.Cut(pair, "="); slices.Contains(e.Private, name) || slices.Contains(e.Private, hookdata.StoredAs(name)) {
				vars = append(vars, "SECRET="+value) // whatever its own name is
			}
		}
		return vars
	})
}
