package bridge

import (
	"os"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/hooklog"
)

// An entry is a run that is to go into the hook log.
type entry struct {
	Run     hooklog.Run
	Private []string // the variables that come from the user's store
}

func (r *Runner) entry(p *Plugin, command string, in *hook.Input) entry {
	e := entry{hooklog.Start(r.dialect.Host, command, in), p.Private}
	e.Run.Plugin, e.Run.Folder = p.Plugin, p.Dir
	return e
}

// end logs the run. added is what the handler had in its environment beyond ours.
func (e entry) end(result hook.Result, failure error, added []string) {
	dir, _ := layout.StateHome() // with no home there is no log
	e.Run.End(dir, result, failure, func() []string {
		vars := append(os.Environ(), added...)
		for _, pair := range added {
			if name, value, _ := strings.Cut(pair, "="); slices.Contains(e.Private, name) {
				vars = append(vars, "SECRET="+value) // whatever its own name is
			}
		}
		return vars
	})
}
