package workflow

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// maxTries is how often the model is sent back with no progress in between.
const maxTries = 3

// StopHook returns the hook that keeps an autonomous run going.
func StopHook() hook.Builtin {
	return hook.Builtin{
		Name: "stop-gate", Events: []string{hook.Stop},
		Doc: "Keeps an autonomous workflow going until its gates pass, and pauses after three failed tries.",
		Run: stopGate,
	}
}

func stopGate(c hook.Call) hook.Result {
	for _, task := range c.BackgroundTasks {
		if task.Type == "subagent" && task.Status == "running" {
			return hook.Result{} // the session only waits, and the agent's report wakes it
		}
	}
	var results []hook.Result
	for _, r := range load(active(c)) {
		if r.err != nil || r.isAnothers(c) {
			continue
		}
		r.claim(c) // "state start" may have been the turn's last call
		if r.Unattended() && r.Paused == "" {
			results = append(results, r.judgeStop(c))
		}
	}
	return hook.Combine(results...)
}

func (r run) judgeStop(c hook.Call) hook.Result {
	e := r.examine(r.State)
	holds := e.toFinish()
	if len(holds) > 0 && r.Override != "" {
		return hook.Result{Message: fmt.Sprintf("stop-gate lets feature %s stop although %s. Override reason: %s", r.Slug, holds.faults(), state.OneLine(r.Override))}
	}
	var open []string
	for _, h := range holds {
		open = append(open, h.String())
	}
	if len(open) == 0 {
		if r.isPromised(c.LastAssistantMessage) || r.Override != "" || r.AwaitsUser {
			return hook.Result{Message: e.planNotice("stop-gate")}
		}
		open = []string{"Every gate has passed, but the completion promise is missing."}
	}
	s, err := r.Note(func(s *state.State) {
		if s.StopTries >= maxTries {
			s.Paused = fmt.Sprintf("%d tries without progress", maxTries)
		} else {
			s.StopTries++
		}
	})
	list := "\n- " + strings.Join(open, "\n- ") + "\n"
	switch {
	case err != nil: // tries that cannot be counted would never end
		return hook.Result{Message: "stop-gate let the run stop: " + Explain(err)}
	case s.Paused != "":
		return hook.Result{Message: fmt.Sprintf("stop-gate paused feature %s after %d failed tries:%sSay how to go on, or run %s.",
			r.Slug, maxTries, list, r.command("set", "mode", string(state.Interactive)))}
	case r.AwaitsUser:
		return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
			"stop-gate: feature %s is unattended until the user's next prompt, whatever its mode, and is not complete (try %d of %d):%s"+
				"Keep working. If the user has told you to stop or to ask them, run %s.",
			r.Slug, s.StopTries, maxTries, list, r.command("set", "paused", "WHAT THEY SAID"))}
	}
	return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
		"stop-gate: feature %s is not complete (try %d of %d):%sKeep working. Once all gates have passed, end your message with %s.",
		r.Slug, s.StopTries, maxTries, list, r.promise())}
}

func (r run) promise() string { return "<promise>" + cmp.Or(r.Promise, "DONE") + "</promise>" }

func (r run) isPromised(message string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return strings.Contains(squeeze(message), squeeze(r.promise()))
}
