package contract

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// Verdict returns what the contract says about the code as a whole, if it comes
// from a reviewer or a verifier. A failure counts even if the contract is
// malformed; a pass then does not.
func (c Contract) Verdict(agent string) (state.Verdict, bool) {
	v := state.Verdict{Agent: agent, Role: c.role(agent), Detail: "STATUS: " + c.Status}
	critical, _ := c.critical()
	if critical > 0 {
		v.Detail += ", CRITICAL_ISSUES: " + c.Critical
	}
	if critical > 0 || slice.Among(c.Status, objections+" FAIL FAILED") {
		return v, v.Role != ""
	}
	v.Passed, v.Detail = true, ""
	return v, v.Role != "" && len(c.Faults()) == 0 && slice.Among(c.Status, approvals+" PASS PASSED CLEAN")
}

// The statuses that only a reviewer gives.
const (
	approvals  = "APPROVE APPROVED LGTM"
	objections = "CHANGES CHANGES_REQUESTED REQUEST_CHANGES REJECT REJECTED"
)

// role goes by the name first, because some plugins give all their agents the same fields.
func (c Contract) role(agent string) state.Role {
	named := func(stems string) bool {
		return slices.ContainsFunc(strings.Fields(stems), func(stem string) bool { return strings.Contains(strings.ToLower(agent), stem) })
	}
	switch {
	case named("review hunter auditor"):
		return state.Reviewer
	case named("verif validator tester"):
		return state.Verifier
	case c.Task == "" && c.GateResult == "" && slice.Among(c.Status, approvals+" "+objections):
		return state.Reviewer
	}
	return ""
}

// critical returns the number of findings that block, and whether the field gives one.
func (c Contract) critical() (int, bool) {
	n, err := strconv.Atoi(c.Critical)
	return n, err == nil || c.Critical == "" || slice.Among(c.Critical, "NONE N/A")
}
