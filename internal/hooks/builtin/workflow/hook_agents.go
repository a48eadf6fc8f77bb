package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/contract"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/installed"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/plan"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// remediation is the field that marks a delegation as the remedy for a failure.
const remediation = "REMEDIATION"

// SpawnHook returns the hook that checks a delegation before it starts.
func SpawnHook() hook.Builtin {
	return hook.Builtin{
		Name: "spawn-check", Events: []string{hook.PreToolUse}, Matcher: "Task|Agent",
		Doc: "Refuses a delegation that lacks the agent's required context, or that skips past a failed gate.",
		Run: spawnCheck,
	}
}

func spawnCheck(c hook.Call) hook.Result {
	if c.ToolName != "Agent" && c.ToolName != "Task" {
		return hook.Result{}
	}
	runs := driven(c)
	if len(runs) == 0 {
		return hook.Result{}
	}
	args, _ := c.Args()
	agent := shortName(args.SubagentType)
	var results []hook.Result
	for _, r := range runs {
		r.examine(r.State) // drops the blockers whose cause is gone
		reported := slices.ContainsFunc(r.Blockers, func(b state.Blocker) bool { return b.Agent != "" && b.Agent == agent })
		if len(r.Blockers) > 0 && r.Override == "" && !reported && len(contract.Missing([]string{remediation}, args.Prompt)) > 0 {
			results = append(results, hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
				"spawn-check refused the delegation: for feature %s, %s.\nWhy: What follows waits until the failure is remedied.\n"+
					"Fix: Mend it and run the check again, or delegate that with a line \"%s: what to mend\" in the prompt.",
				r.Slug, strings.Join(r.Failures(), " and "), remediation)})
		}
	}
	if missing := contract.Missing(contract.Required(definition(c, args.SubagentType)), args.Prompt); len(missing) > 0 {
		results = append(results, hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
			"spawn-check refused the delegation to %s: the prompt lacks %s.\nWhy: The agent's definition requires this context.\n"+
				"Fix: Delegate again with a line such as \"%s: value\" for each. Write N/A for what does not exist.",
			agent, strings.Join(missing, ", "), missing[0])})
	}
	return hook.Combine(results...)
}

func definition(c hook.Call, agent string) string {
	if a := installed.Agent(c, agent); a != nil {
		return a.Body.Content
	}
	return ""
}

// shortName returns an agent's name without its plugin and folders.
func shortName(agent string) string { return agent[strings.LastIndex(agent, ":")+1:] }

// ContractHook returns the hook that reads an agent's result contract.
func ContractHook() hook.Builtin {
	return hook.Builtin{
		Name: "contract-check", Events: []string{hook.SubagentStop},
		Doc: "Records an agent's result contract; a failed gate or audit blocks what follows.",
		Run: contractCheck,
	}
}

func contractCheck(c hook.Call) hook.Result {
	if c.AgentID != "" && c.AgentType == "" {
		return hook.Result{} // the host's own helper: a compaction's summary may quote an old contract
	}
	runs := driven(c)
	if len(runs) == 0 {
		return hook.Result{}
	}
	agent := cmp.Or(shortName(c.AgentType), "agent")
	result, found := contract.Read(c.LastAssistantMessage)
	if !found && !contract.Promised(definition(c, c.AgentType)) {
		return hook.Result{}
	}
	if strings.EqualFold(result.Feature, "none") {
		return hook.Result{} // it looked at other code, such as someone's pull request
	}
	// Unless the report names one, the feature that was touched last is being worked on.
	r := slices.MaxFunc(runs, func(a, b run) int { return a.Updated.Compare(b.Updated.Time) })
	if i := slices.IndexFunc(runs, func(r run) bool { return r.Slug == result.Feature }); i >= 0 {
		r = runs[i]
	}
	var failures []string
	verdict, judges := result.Verdict(agent)
	if _, err := r.Update(func(s *state.State) error {
		e := r.examine(s)
		failures = e.record(agent, result)
		if judges {
			e.recordVerdict(verdict)
		} else if result.Withdraws() {
			s.Verdicts = slices.DeleteFunc(s.Verdicts, func(v state.Verdict) bool { return v.Agent == agent && v.Passed })
		}
		return nil
	}); err != nil {
		return hook.Result{Message: "contract-check recorded nothing: " + Explain(err)}
	}
	var problem, advice string
	switch faults := result.Faults(agent); {
	case len(failures) > 0:
		problem = "reported that " + strings.Join(failures, " and ") + ", which blocks what follows until it is remedied"
		advice = "If the remedy is within your task, make it, run the check again and report the new result. If not, repeat your whole report."
	case !found:
		problem = "gave no result contract"
		advice = "Repeat your whole report, and end it with the contract from your instructions."
	case len(faults) > 0:
		problem = "gave a malformed result contract: " + strings.Join(faults, "; ")
		advice = "Repeat your whole report with the contract corrected."
	case judges && !verdict.Passed: // it is not sent back: it cannot mend the code, only change its word
		return hook.Result{Message: "contract-check: " + verdict.String() + ", which blocks what follows until it passes the code."}
	default:
		return hook.Result{}
	}
	text := "contract-check: " + agent + " " + problem + "."
	if c.StopHookActive { // it has had its second chance
		return hook.Result{Message: text}
	}
	return hook.Result{Decision: hook.Deny, Reason: text + " " + advice}
}

// record saves a contract, and returns the failures that it reports. They
// count even if the contract is malformed; its passes then do not.
func (e *evidence) record(agent string, c contract.Contract) (failures []string) {
	valid, command := len(c.Faults(agent)) == 0, plan.Canonical(e.plan.Gates, c.GateCommand)
	if c.GateResult == contract.Fail {
		b := state.Blocker{Kind: state.PhaseGate, Detail: command, Agent: agent}
		e.Block(b)
		failures = append(failures, b.String())
	} else if c.GateResult == contract.Pass && valid {
		e.Unblock(func(b state.Blocker) bool {
			sameGate := b.Detail == command || b.Detail == "" || b.Agent == agent && (command == "" || !e.isGate(b.Detail))
			return b.Kind == state.PhaseGate && sameGate && judge(plan.Gate{Command: b.Detail}, e.GateRuns, "").Result != GateFail
		})
	}
	// What "state audit" found stays as it recorded it, whatever an agent says.
	isOwnAudit := func(b state.Blocker) bool { return b.Kind == state.DependencyAudit && b.Agent == "" }
	switch {
	case c.Audit == contract.Fail:
		b := state.Blocker{Kind: state.DependencyAudit, Detail: state.OneLine(c.AuditDetail), Agent: agent}
		if !slices.ContainsFunc(e.Blockers, isOwnAudit) {
			e.Block(b)
		}
		failures = append(failures, b.String())
	case (c.Audit == contract.Pass || c.Audit == contract.Warn) && valid:
		e.Unblock(func(b state.Blocker) bool { return b.Kind == state.DependencyAudit && !isOwnAudit(b) })
	case c.Audit == contract.Skipped && valid && e.cannotAudit():
		e.Unblock(func(b state.Blocker) bool { return b.Kind == state.DependencyAudit && b.Agent == agent })
	}

	id := cmp.Or(c.Task, agent)
	task := state.Task{Status: cmp.Or(c.Status, "UNKNOWN"), Commit: e.Tasks[id].Commit, Note: strings.Join(failures, "; ")}
	if !valid && len(failures) == 0 {
		task.Note = "no valid result contract"
	}
	e.SetTask(id, task)
	return failures
}

func (e *evidence) recordVerdict(v state.Verdict) {
	v.Tree, v.At = e.tree(), state.Now()
	if v.Passed && !slices.ContainsFunc(e.Verdicts, func(old state.Verdict) bool { return old.Agent == v.Agent && old.Passed }) {
		e.StopTries = 0 // progress
	}
	e.Judge(v)
}
