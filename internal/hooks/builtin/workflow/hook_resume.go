package workflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// maxLine keeps a summary within what hosts pass on from a hook.
const maxLine = 600

// ResumeHook returns the hook that tells a session where the work stands.
func ResumeHook() hook.Builtin {
	return hook.Builtin{
		Name: "resume", Events: []string{hook.SessionStart},
		Doc: "Tells the model the active workflow's last finished step and its next, after compaction too.",
		Run: resume,
	}
}

func resume(c hook.Call) hook.Result {
	var results []hook.Result
	for _, r := range load(active(c)) {
		if r.err != nil {
			results = append(results, tell("resume: "+Explain(r.err)))
			continue
		}
		if c.Source == "compact" && !r.isAnothers(c) && slices.Contains(slices.Collect(maps.Values(r.Checkpoints)), state.Shown) {
			if s, err := r.Note(func(s *state.State) { s.Continue(state.Compacted) }); err == nil {
				r.State = s
			}
		}
		results = append(results, hook.Result{Context: r.summary(c)})
	}
	return hook.Combine(results...)
}

func (r run) summary(c hook.Call) string {
	status := r.examine(r.State).status(time.Now())
	lines := []string{
		fmt.Sprintf("Saved workflow: feature %s, plan %s, phase %s.", r.Slug, r.PlanFile, r.Phase),
		fmt.Sprintf("Last completed step: %s. Next: %s.", status.LastStep, status.NextStep),
	}
	add := func(label string, values ...string) {
		if text := strings.Join(values, "; "); text != "" {
			lines = append(lines, label+": "+strings.TrimSuffix(text, ".")+".")
		}
	}
	add("Branch", r.Branch)
	add("Mode", string(r.Mode))
	add("Scope", string(r.Scope))
	add("Remaining gates", r.RemainingGates.String())
	add("Override reason", r.Override)
	add("Blocked", r.Failures()...)
	add("Waiting for the user", r.Paused)
	var tasks []string
	for _, id := range slices.Sorted(maps.Keys(r.Tasks)) {
		tasks = append(tasks, id+" "+r.Tasks[id].Status)
	}
	add("Tasks", tasks...)
	for _, warning := range status.Warnings {
		add("Warning", warning.What)
	}
	if r.isAnothers(c) {
		lines = append(lines, "Take it up only if the user wants that. "+r.ownership(c))
	} else if r.Mode.Autonomous() {
		lines = append(lines, "The run is autonomous: go on without asking, and once every gate has passed, end with "+r.promise()+".")
	}
	lines = append(lines, r.command("show")+" has the details.")
	for i, line := range lines {
		if line = state.OneLine(line); len(line) > maxLine {
			line = strings.ToValidUTF8(line[:maxLine], "") + "..."
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}
