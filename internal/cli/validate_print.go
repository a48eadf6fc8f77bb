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
		if v.known > 0 {
			totals = []string{"no new faults found"}
		}
	}
	v.stdout.printf("Checked %s: %s.", count(v.checked, "plugin"), strings.Join(totals, ", "))
	fixable := len(slices.DeleteFunc(slices.Clone(v.findings), func(f ceconv.Finding) bool { return !f.Fixable }))
	if v.dryRun {
		v.stdout.printf(" --fix would change %s.", count(len(v.changes), "file"))
	} else if fixable > 0 {
		v.stdout.printf(" --fix repairs %s.", count(fixable, "finding"))
	}
	v.stdout.printf("\n")
	switch {
	case v.updateBaseline && v.baselineUsed:
		v.stdout.printf("Recorded %s in %s.\n", count(v.known, "finding"), v.baseline)
	case v.gone > 0:
		v.stdout.printf("The baseline hides %s, and lists %d more that did not occur; --update-baseline takes those out.\n", count(v.known, "known finding"), v.gone)
	case v.baselineUsed:
		v.stdout.printf("The baseline hides %s.\n", count(v.known, "known finding"))
	}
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
		Known   int      `json:"known,omitempty"`
		Fixes   []change `json:"fixes"`
	}{newEnvelope(diagnostics), v.checked, v.known, changes}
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
