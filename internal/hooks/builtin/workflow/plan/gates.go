package plan

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/mdline"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// A Gate is a command that proves a phase of a plan complete.
type Gate struct {
	Command string `json:"command"`
	Phase   string `json:"phase,omitempty"` // the heading that it stands under
}

func isGateLabel(label string) bool {
	return strings.TrimSuffix(strings.ToLower(label), "s") == "gate command"
}

func findGates(text string) []Gate {
	var gates []Gate
	lines, phase := mdline.Split(text), ""
	for i, line := range lines {
		label, value, _ := mdline.Field(line.Text)
		if cells, isRow := strings.CutPrefix(line.Text, "|"); isRow {
			label, value, _ = strings.Cut(strings.TrimSuffix(cells, "|"), "|")
			if label, value = strings.Trim(label, "*_: "), strings.ReplaceAll(value, `\|`, "|"); !strings.Contains(value, "`") {
				continue // the table's heading
			}
		}
		if line.Block != 0 || !isGateLabel(label) {
			if line.Level > 0 {
				phase = line.Text
			}
			continue
		}
		commands := commandsIn(value)
		if value == "" {
			commands = commandsBelow(lines[i+1:])
		}
		for _, command := range commands {
			if !isAbsent(command) && !slices.ContainsFunc(gates, func(g Gate) bool { return g.Command == command }) {
				gates = append(gates, Gate{command, phase})
			}
		}
	}
	return gates
}

func isAbsent(command string) bool {
	first, _, _ := strings.Cut(strings.ToLower(command), " ")
	return strings.Trim(command, "_*-–— ") == "" || slices.Contains([]string{"n/a", "none"}, strings.Trim(first, "_*.,:;"))
}

// commandsIn returns the commands in a label's value: its first code span, and
// those that only "and" or a comma joins to that. With no span it is the command.
func commandsIn(value string) []string {
	if !strings.Contains(value, "`") || isAbsent(value) {
		return []string{value}
	}
	var commands []string
	for i := strings.IndexByte(value, '`'); i >= 0; i = strings.IndexByte(value, '`') {
		joint := strings.Trim(value[:i], " ,;")
		if len(commands) > 0 && !slices.Contains([]string{"", "and", "then", "and then", "&&"}, joint) {
			break
		}
		var command string
		command, value = mdline.CutCode(value[i:])
		commands = append(commands, command)
	}
	return commands
}

// commandsBelow returns the code block, or the lines or items of code, that lines start with.
func commandsBelow(lines []mdline.Line) []string {
	for len(lines) > 0 && lines[0].Text == "" {
		lines = lines[1:]
	}
	var found []string
	if len(lines) > 0 && lines[0].Block != 0 {
		for i := 0; i < len(lines) && lines[i].Block == lines[0].Block; i++ {
			found = append(found, lines[i].Text)
		}
		return []string{strings.TrimSpace(strings.Join(found, "\n"))}
	}
	for i, line := range lines {
		item := mdline.Unlist(line.Text)
		if line.Block != 0 || !strings.HasPrefix(item, "`") || i > 0 && item == line.Text {
			break
		}
		found = append(found, commandsIn(item)...)
	}
	return found
}

// Words returns the words that stand for the gate after "ceconv state gate --".
// A command that needs a shell goes to sh whole, or the caller's shell would
// take its operators for its own.
func (g Gate) Words() []string {
	script := []string{"sh", "-c", g.Command}
	file, err := syntax.NewParser().Parse(strings.NewReader(g.Command), "")
	if err != nil || len(file.Stmts) != 1 {
		return script
	}
	stmt := file.Stmts[0]
	if _, simple := stmt.Cmd.(*syntax.CallExpr); !simple || stmt.Negated || stmt.Background || len(stmt.Redirs) > 0 {
		return script
	}
	line, err := shell.Parse(g.Command, shell.Env{})
	if err != nil || len(line.Commands) != 1 || len(line.Commands[0].Words) == 0 {
		return script
	}
	var words []string
	for _, assign := range line.Commands[0].Assigns {
		if !assign.Value.Known() {
			return script
		}
		words = append(words, assign.Name+"="+assign.Value.Text)
	}
	for _, word := range line.Commands[0].Words {
		if !word.Known() || word.Glob {
			return script
		}
		words = append(words, word.Text)
	}
	return words
}

// Invocation returns the arguments of ceconv that run the gate, for a shell.
func (g Gate) Invocation(flags ...string) string {
	return shell.Join(slices.Concat([]string{"state", "gate"}, flags, []string{"--"}, g.Words())...)
}

// Match returns the gate that the words on a command line stand for, and the
// words to run. Its advice spells each gate with flags.
func Match(gates []Gate, words []string, flags ...string) (Gate, []string, error) {
	var known []string
	for _, g := range gates {
		own := g.Words()
		switch {
		case slices.Equal(words, own), slices.Equal(words, []string{g.Command}):
			return g, own, nil
		case slices.Equal(words, []string{"sh", "-c", g.Command}), slices.Equal(words, []string{"bash", "-c", g.Command}):
			return g, words, nil
		}
		known = append(known, "`ceconv "+g.Invocation(flags...)+"`")
	}
	fix := "Run one of the plan's: " + strings.Join(known, ", ") + "."
	if len(gates) == 0 {
		fix = "Give the phase a line such as **Gate Command:** `go test ./...` in the plan."
	}
	return Gate{}, nil, model.Diagnostic{
		Rule: "state-gate", Severity: model.Error,
		What: fmt.Sprintf("`%s` is not a gate command of the plan", shell.Join(words...)),
		Why:  "Only the check that the plan names can pass its gate. Nothing was run.",
		Fix:  fix,
	}
}

// Canonical returns the plan's own spelling of a command that an agent reports,
// perhaps with "ceconv state gate --" before it. Any other comes back as it is.
func Canonical(gates []Gate, reported string) string {
	command := reported
	if before, after, ok := strings.Cut(reported, " -- "); ok && strings.Contains(before, "state gate") {
		command = after
	}
	for _, words := range [][]string{{command}, Gate{Command: command}.Words()} {
		if g, _, err := Match(gates, words); err == nil {
			return g.Command
		}
	}
	return reported
}
