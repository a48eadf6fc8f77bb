package bridge

import (
	"fmt"
	"os"
	"strconv"

	"github.com/ceconv/ceconv/internal/claude/hook"
)

const (
	usualCap = 8
	envCap   = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP" // 0 means that there is no cap
)

// CapStops lets a turn end once hooks have kept it going too many times in a
// row. As in Claude Code, a tool call starts the count again. by says whose
// count it is, in a host that runs each handler by itself.
func (r *Runner) CapStops(result hook.Result, in *hook.Input, by ...string) hook.Result {
	if !isStop(in.Event) || result.Decision != hook.Deny || r.Background {
		return result
	}
	limit, err := strconv.Atoi(os.Getenv(envCap))
	if err != nil {
		limit = usualCap
	}
	path, calls := r.State.Path("stops", append([]string{in.AgentID}, by...)...), r.calls[in.AgentID]
	var blocks, callsThen int
	text, _ := os.ReadFile(path)
	if _, err := fmt.Sscan(string(text), &blocks, &callsThen); err != nil || !in.StopHookActive || callsThen != calls {
		blocks = 0
	}
	var why string
	switch {
	case limit > 0 && blocks >= limit:
		why = fmt.Sprintf("A %s hook kept the turn going %d times in a row without a tool call, so the turn ends here, as it would in Claude Code. "+
			"To allow more, set %s to a higher number before you start the session.", in.Event, limit, envCap)
	case !r.State.Write(path, fmt.Append(nil, blocks+1, calls)) && in.StopHookActive:
		why = fmt.Sprintf("A %s hook asked for another round, but the turn ends here: ceconv cannot write to %s, so it cannot count the rounds.", in.Event, r.State)
	default:
		return result
	}
	return hook.Combine(hook.Result{Message: result.Message}, hook.Result{Message: why})
}

func isStop(event string) bool { return event == hook.Stop || event == hook.SubagentStop }
