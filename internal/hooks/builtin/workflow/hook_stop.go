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
		if r.Mode.Autonomous() && r.Paused == "" {
			results = append(results, r.judgeStop(c))
		}
	}
	return hook.Combine(results...)
}

func (r run) judgeStop(c hook.Call) hook.Result {
	open := r.unmet()
	if len(open) == 0 {
		if r.isPromised(c.LastAssistantMessage) {
			return hook.Result{}
		}
		open = []string{"Every gate has passed, but the completion promise is missing."}
	}
	s, err := r.file.Note(func(s *state.State) {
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
			r.file.Slug, maxTries, list, r.command("set", "mode", string(state.Interactive)))}
	}
	return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
		"stop-gate: feature %s is not complete (try %d of %d):%sKeep working. Once all gates have passed, end your message with %s.",
		r.file.Slug, s.StopTries, maxTries, list, r.promise())}
}

// unmet says what is left to do. It goes by recorded results, and runs nothing.
func (r run) unmet() []string {
	var open []string
	gates, err := gateStatuses(r.file.Project, r.State)
	if err != nil {
		open = append(open, Explain(err))
	}
	named := map[string]bool{}
	for _, g := range gates {
		var fault string
		switch g.Result {
		case GatePass:
			continue
		case GateFail:
			fault = "failed; mend the cause"
		case GateStale:
			fault = "passed, but files have changed since"
		case GateNotRun:
			fault = "has not been run"
		}
		named[g.Command] = true
		open = append(open, fmt.Sprintf("A gate command %s. Run %s.", fault, r.command("gate", append([]string{"--"}, g.Words()...)...)))
	}
	for _, b := range r.Blockers {
		if !named[b.Detail] {
			open = append(open, "Not remedied: "+b.String()+".")
		}
	}
	if len(r.RemainingGates) > 0 {
		open = append(open, fmt.Sprintf("Remaining gates: %s. Do each, then clear it, as with %s.",
			r.RemainingGates, r.command("list-remove", "remaining_gates", r.RemainingGates[0])))
	}
	return open
}

func (r run) promise() string { return "<promise>" + cmp.Or(r.Promise, "DONE") + "</promise>" }

func (r run) isPromised(message string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return strings.Contains(squeeze(message), squeeze(r.promise()))
}
