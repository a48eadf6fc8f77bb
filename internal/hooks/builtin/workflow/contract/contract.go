// Package contract reads what passes between a session and its agents: the
// context that an agent requires, and the result contract that it reports.
package contract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/mdline"
)

// The results that mean something to the workflow.
const (
	Pass = "PASS"
	Warn = "WARN"
	Fail = "FAIL"

	Skipped = "SKIPPED"
)

const versionKey = "CONTRACT_VERSION"

// A Contract is the block of fields that ends an agent's report.
type Contract struct {
	Version     string
	Status      string
	Task        string
	Feature     string // the slug that it is about, or "none" for other code
	Critical    string // how many findings block
	GateResult  string
	GateCommand string
	Audit       string
	AuditDetail string
}

// Promised reports whether an agent's definition gives it a contract to fill in.
func Promised(definition string) bool { return strings.Contains(definition, versionKey) }

// Read returns the contract in a report, and whether it has one. Of two values
// for a field the later counts, since a report may quote an earlier one.
func Read(report string) (Contract, bool) {
	lines := mdline.Split(report)
	var c Contract
	for _, line := range lines {
		switch key, value, _ := mdline.Field(line.Text); key {
		case versionKey:
			if c.Version != "" {
				c = Contract{}
			}
			c.Version = word(value)
		case "STATUS":
			c.Status = word(value)
		case "FEATURE":
			c.Feature = text(value)
		case "CRITICAL_ISSUES":
			c.Critical = word(cmp.Or(value, "?")) // a list of findings may follow, which is no count
		case "TASK":
			c.Task = text(value)
		case "PHASE_GATE_RESULT":
			c.GateResult = word(value)
		case "PHASE_GATE_CMD":
			c.GateCommand = text(value)
		case "DEPENDENCY_AUDIT":
			c.Audit = word(value)
		case "DEPENDENCY_AUDIT_DETAIL":
			c.AuditDetail = text(value)
		}
	}
	return c, c.Version != "" || c.GateResult != "" || c.Audit != ""
}

// word returns the first word of a value, in capitals. A template's list of
// choices that was left as it was is returned whole, and so is none of them.
func word(value string) string {
	fields := strings.Fields(value)
	for i, field := range fields {
		if strings.Contains(field, "|") || i+1 < len(fields) && fields[i+1] == "|" {
			return value
		}
		if field = strings.Trim(field, "\"'`*[],.;:✅❌"); field != "" {
			return strings.ToUpper(field)
		}
	}
	return ""
}

func text(value string) string {
	value = strings.TrimSuffix(value, ",")
	if unquoted, err := strconv.Unquote(value); err == nil {
		value = unquoted
	} else if len(value) > 1 && value[0] == value[len(value)-1] && strings.ContainsAny(value[:1], `"'`) {
		value = value[1 : len(value)-1]
	}
	if value = mdline.Code(value); strings.EqualFold(value, "N/A") {
		return ""
	}
	return value
}

// Faults says what is wrong with the form of an agent's contract.
func (c Contract) Faults(agent string) []string {
	var faults []string
	check := func(key, value string, allowed ...string) {
		if !slices.Contains(allowed, value) {
			faults = append(faults, key+" is "+strconv.Quote(value)+", not one of "+strings.Join(allowed, ", "))
		}
	}
	check(versionKey, c.Version, "2.3", "2.4")
	if c.Status == "" || strings.Contains(c.Status, "|") {
		faults = append(faults, "STATUS needs one value")
	} else if c.role(agent) != "" && !slice.Among(c.Status, verdicts) {
		check("STATUS", c.Status, "APPROVE", "CHANGES", Pass, Fail)
	}
	if _, ok := c.critical(); !ok {
		faults = append(faults, "CRITICAL_ISSUES needs a number")
	}
	if c.GateResult != "" {
		check("PHASE_GATE_RESULT", c.GateResult, Pass, Fail, "N/A")
	}
	if c.Audit != "" {
		check("DEPENDENCY_AUDIT", c.Audit, Pass, Warn, Fail, Skipped, "N/A", "LOCK_FILE_PRESENT", "LOCK_FILE_MISSING", "SUSPICIOUS_SCRIPT")
	}
	return faults
}
