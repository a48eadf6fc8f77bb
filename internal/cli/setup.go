package cli

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/model"
)

// waiting lists what the run leaves out until the user accepts it.
func (s *summary) waiting(run *ceconv.Plan) {
	if len(run.Waiting) > 0 && !run.MustAccept {
		full := &summary{printer: s.printer, verbose: true, started: s.started}
		full.effects("Not applied, because you haven't accepted them. To accept, run again with --yes:", run.Waiting)
		s.started = true
	}
}

// heldPlugins names the enabled plugins that the run leaves out, or as they are, until the user accepts them.
func heldPlugins(run *ceconv.Plan) (names []string) {
	for _, e := range run.Waiting {
		if e.Kind == "plugin" { // it has yet to be fetched
			e.Plugin, _, _ = strings.Cut(e.Name, "@")
		}
		if e.Plugin != "" && !run.MustAccept {
			names = slice.AppendNew(names, e.Plugin)
		}
	}
	return names
}

// behind ends a report with what a set-up did not bring.
func (s *summary) behind(run *ceconv.Plan) {
	if len(run.Behind) == 0 || s.checking {
		return
	}
	s.paragraph()
	s.printf("%s\n", bold("Stayed behind in Claude Code:"))
	var files []string
	names := map[string][]string{}
	for _, e := range run.Behind {
		file := displayPath(e.At.File)
		if e.Kind == "file" {
			file = "Files"
		}
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
		names[file] = append(names[file], behindName(e))
	}
	for _, file := range files {
		s.wrap("  "+file+": ", "    ", names[file], ", ")
	}
}

func behindName(e model.Extra) string {
	switch e.Kind {
	case "variable":
		return "env." + e.Name
	case "plugin":
		return "the plugin " + e.Name + " (use ceconv install for it)"
	}
	return e.Name
}

// setupParts counts what a set-up has beside components.
func setupParts(instructions, rules int) []string {
	var parts []string
	if instructions > 0 {
		parts = append(parts, count(instructions, "instruction file"))
	}
	if rules > 0 {
		parts = append(parts, count(rules, "deny or ask rule"))
	}
	return parts
}
