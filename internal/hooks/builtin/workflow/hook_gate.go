package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/ship"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// GateHook returns the hook that holds back unreviewed work.
func GateHook() hook.Builtin {
	return hook.Builtin{
		Name: "workflow-gate", Events: []string{hook.PreToolUse, hook.UserPromptSubmit}, Matcher: "Bash|Skill",
		Doc: "Blocks push, merge and pull requests while the active workflow's code review remains.",
		Run: gate,
	}
}

func gate(c hook.Call) hook.Result {
	files, isPrompt := active(c), c.Event == hook.UserPromptSubmit
	if len(files) == 0 || isPrompt && !IsUsersPrompt(c) {
		return hook.Result{}
	}
	action := shippingAction(c)
	if action == "" && !isPrompt && !slices.ContainsFunc(files, isUnowned) {
		return hook.Result{} // most tool calls end here, without asking git anything
	}
	var results []hook.Result
	for _, r := range load(files) {
		if action != "" {
			results = append(results, r.judgeShipping(action))
		}
		if r.err == nil {
			r.claim(c)
		}
		if isPrompt {
			results = append(results, r.onPrompt(c)...)
		}
	}
	return hook.Combine(results...)
}

func isUnowned(file state.File) bool {
	s, err := file.Load()
	return err == nil && s.Session == ""
}

func shippingAction(c hook.Call) string {
	if c.Event == hook.UserPromptSubmit {
		return ship.InPrompt(c.Prompt)
	}
	switch args, _ := c.Args(); c.ToolName {
	case "Bash":
		return ship.InCommand(args.Command)
	case "Skill":
		return ship.InName(args.Skill)
	}
	return ""
}

func (r run) judgeShipping(action string) hook.Result {
	if r.err != nil {
		return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
			"workflow-gate blocked `%s`, because it cannot tell whether the review is done. %s", action, Explain(r.err))}
	}
	holds := strings.Join(r.Holds(), " and ")
	switch {
	case holds == "":
		return hook.Result{}
	case r.Override != "":
		return tell(fmt.Sprintf("workflow-gate lets `%s` through for %s although %s. Override reason: %s",
			action, r.file.Slug, holds, state.OneLine(r.Override)))
	}
	fix := "Review the code, then run " + r.command("list-remove", "remaining_gates", state.ReviewGate)
	if len(r.Blockers) > 0 {
		fix = "Remedy the failure and run its check again; " + r.command("show") + " has the details"
	}
	return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
		"workflow-gate blocked `%s`: for feature %s, %s.\nWhy: Work ships only once it is verified and reviewed. Commits are allowed.\n"+
			"Fix: %s. If the user wants to ship regardless, run %s.",
		action, r.file.Slug, holds, fix, r.command("set", "override_reason", "THEIR REASON"))}
}

// onPrompt warns of state that looks left over, and ends a pause: the user has
// answered.
func (r run) onPrompt(c hook.Call) []hook.Result {
	if r.err != nil {
		return []hook.Result{tell("workflow-gate: " + Explain(r.err))}
	}
	var results []hook.Result
	if r.isAnothers(c) {
		results = append(results, tell("workflow-gate: "+r.ownership(c)))
	} else if (r.Paused != "" || r.StopTries > 0) && !strings.HasPrefix(c.Prompt, "/compact") {
		if _, err := r.file.Note(func(s *state.State) { s.Continue(state.Skipped) }); err != nil {
			results = append(results, hook.Result{Message: "workflow-gate: " + Explain(err)})
		}
	}
	if len(r.RemainingGates) == 0 {
		results = append(results, tell(fmt.Sprintf(
			"workflow-gate: Feature %s is active but has no remaining gates, so none is enforced. If it is done, run %s; if not, run %s.",
			r.file.Slug, r.command("finish"), r.command("list-set", append([]string{"remaining_gates"}, state.FirstGates()...)...))))
	}
	return results
}

func (r run) ownership(c hook.Call) string {
	return fmt.Sprintf("Feature %s belongs to another session (%s). To continue it here, run %s; if it was abandoned, run %s.",
		r.file.Slug, state.OneLine(r.Session), r.command("set", "session_id", c.SessionID), r.command("finish"))
}
