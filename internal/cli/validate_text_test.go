package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/internal/validate"
	"github.com/ceconv/ceconv/model"
)

func TestTextOfALargeMarketplaceIsShort(t *testing.T) {
	for _, rules := range [][]string{validate.Names()[:3], validate.Names()} {
		var out strings.Builder
		v := &validation{app: &app{stdout: newPrinter(&out)}, checked: 140}
		for i := range 140 * 20 {
			d := model.Diagnostic{
				Rule: rules[i%len(rules)], Severity: model.Warning, Pos: model.Pos{File: fmt.Sprint("p", i/20), Line: i + 1},
				What: fmt.Sprint("cause ", i%1000), Why: "W", Fix: "F",
			}
			if i == 2000 {
				d.Severity = model.Error
			}
			v.findings = append(v.findings, ceconv.Finding{Diagnostic: d, Excerpt: "E"})
		}
		if err := v.print(); err != nil {
			t.Fatal(err)
		}
		text := out.String()
		if n := strings.Count(text, "\n"); n > maxReportLines || !strings.HasPrefix(text, "p100:2001: error:") || !strings.Contains(text, "--all") {
			t.Errorf("%d rules give %d lines:\n%.500s", len(rules), n, text)
		}
		for _, rule := range rules {
			if !strings.Contains(text, "\n"+rule+" ") {
				t.Errorf("the summary lacks %s", rule)
			}
		}
		out.Reset()
		v.all = true
		if v.printFindings(); strings.Count(out.String(), " | E\n") != len(v.findings) {
			t.Errorf("--all leaves findings out")
		}
	}
}
