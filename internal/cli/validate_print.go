package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ceconv/ceconv/model"
)

func (v *validation) print() error {
	switch v.format {
	case "json":
		return v.printJSON(v.jsonAnswer())
	case "sarif":
		return v.printJSON(v.sarif())
	case "github":
		v.printAnnotations()
	default:
		v.printFindings()
	}
	v.printChanges()
	v.printTotals()
	return nil
}

// printFindings gives the advice once for a run of findings that share it.
func (v *validation) printFindings() {
	out := v.stdout
	for i, f := range v.findings {
		out.headline(f.Diagnostic)
		if f.Excerpt != "" {
			out.printf("  %s %s\n", dim(strconv.Itoa(f.Line)+" |"), clip(f.Excerpt, 160))
		}
		if i+1 < len(v.findings) {
			if next := v.findings[i+1]; next.File == f.File && next.Why == f.Why && next.Fix == f.Fix {
				continue
			}
		}
		out.advice(f.Diagnostic)
		out.printf("\n")
	}
}

func diffOf(c ceconv.Repair) string {
	name := filepath.ToSlash(c.File)
	diff := udiff.Unified("a/"+name, "b/"+name, c.Old, c.New)
	if c.OldMode != c.NewMode {
		diff = fmt.Sprintf("diff --git a/%s b/%[1]s\nold mode 100%o\nnew mode 100%o\n", name, c.OldMode, c.NewMode) + diff
	}
	return diff
}

func (v *validation) printChanges() {
	for _, c := range v.changes {
		if v.dryRun {
			v.stdout.lines("", diffOf(c))
		} else {
			v.stdout.printf("%s %s\n", green("Fixed"), c.File)
		}
	}
	if len(v.changes) > 0 {
		v.stdout.printf("\n")
	}
}

func (v *validation) printTotals() {
	var totals []string
	for _, severity := range []model.Severity{model.Error, model.Warning, model.Note} {
		if n := v.count(severity); n > 0 {
			totals = append(totals, count(n, string(severity)))
		}
	}
	if totals == nil {
		totals = []string{"no faults found"}
	}
	v.stdout.printf("Checked %s: %s.", count(v.checked, "plugin"), strings.Join(totals, ", "))
	fixable := len(slices.DeleteFunc(slices.Clone(v.findings), func(f ceconv.Finding) bool { return !f.Fixable }))
	if v.dryRun {
		v.stdout.printf(" --fix would change %s.", count(len(v.changes), "file"))
	} else if fixable > 0 {
		v.stdout.printf(" --fix repairs %s.", count(fixable, "finding"))
	}
	v.stdout.printf("\n")
}

func (v *validation) jsonAnswer() any {
	type change struct {
		File    string `json:"file"`
		Diff    string `json:"diff"`
		Applied bool   `json:"applied"`
	}
	var diagnostics []model.Diagnostic
	for _, f := range v.findings {
		diagnostics = append(diagnostics, f.Diagnostic)
	}
	changes := []change{}
	for _, c := range v.changes {
		changes = append(changes, change{c.File, diffOf(c), !v.dryRun})
	}
	return struct {
		envelope
		Checked int      `json:"checked"`
		Fixes   []change `json:"fixes"`
	}{newEnvelope(diagnostics), v.checked, changes}
}

// printAnnotations writes GitHub Actions' workflow commands.
func (v *validation) printAnnotations() {
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, f := range v.findings {
		place, level := "", string(f.Severity)
		if f.Severity == model.Note {
			level = "notice"
		}
		if f.File != "" {
			place = "file=" + property.Replace(filepath.ToSlash(f.File)) + ","
		}
		if f.Line > 0 {
			place += "line=" + strconv.Itoa(f.Line) + ","
		}
		v.stdout.printf("::%s %stitle=%s::%s\n", level, place, property.Replace(f.Rule), message.Replace(explained(f)))
	}
}

func explained(f ceconv.Finding) string { return f.What + "\nWhy: " + f.Why + "\nFix: " + f.Fix }
