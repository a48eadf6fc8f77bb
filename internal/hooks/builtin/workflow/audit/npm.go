package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
)

const (
	npmTimeout = 90 * time.Second
	maxNamed   = 8 // packages in a finding
)

type npmReport struct {
	Message         string
	Error           *struct{ Code, Summary string }
	Vulnerabilities map[string]struct{ Severity string }
	Metadata        struct {
		Vulnerabilities *struct{ Low, Moderate, High, Critical *int }
	}
}

// npmAudit goes by what npm prints: it exits 1 both for findings and for failures.
func npmAudit(dir string) Check {
	ctx, cancel := context.WithTimeout(context.Background(), npmTimeout)
	defer cancel()
	cmd := safegit.Command(ctx, dir, "npm", "audit", "--json")
	cmd.WaitDelay = time.Second
	out, runErr := cmd.Output()

	var r npmReport
	err := json.Unmarshal(out, &r)
	skipped := func(cause string) Check {
		cause, _, _ = strings.Cut(cause, "\n")
		return Check{"npm audit", Skipped, "it could not run: " + cause}
	}
	counts := r.Metadata.Vulnerabilities
	switch {
	case err != nil:
		return skipped(cmp.Or(ctx.Err(), runErr, err).Error())
	case r.Error != nil:
		return skipped(cmp.Or(r.Error.Summary, r.Message, r.Error.Code, "npm gave no reason"))
	case counts == nil || counts.High == nil && counts.Critical == nil && counts.Moderate == nil:
		return skipped(cmp.Or(r.Message, "its answer has no counts"))
	}

	count := func(n *int) int { return *cmp.Or(n, new(0)) }
	check := Check{"npm audit", Pass, fmt.Sprintf("%d critical, %d high, %d moderate, %d low",
		count(counts.Critical), count(counts.High), count(counts.Moderate), count(counts.Low))}
	if count(counts.Critical)+count(counts.High) > 0 {
		check.Result = Fail
		check.Detail += r.worst()
	} else if count(counts.Moderate) > 0 {
		check.Result = Warn
	}
	return check
}

// worst names the first few packages with a high or critical finding.
func (r npmReport) worst() string {
	var names []string
	for name, v := range r.Vulnerabilities {
		if v.Severity == "high" || v.Severity == "critical" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return ", in " + strings.Join(names[:min(len(names), maxNamed)], ", ")
}
